"""scikit-learn's tree ensembles, as arrays of nodes that every later release can read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.saved.records import Array, Record

_LEAF = -1
_ROWS_AT_ONCE = 20_000


class Trees(Record):
    """All trees' nodes, one tree after another."""

    roots: Array
    columns: Array
    thresholds: Array
    children: Array
    """[nodes, 2]: where a row goes if its value is at most the threshold, and if it is not."""
    values: Array
    """[nodes, classes]: what a leaf adds to a row's total."""

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Floats]) -> Self:
        """From scikit-learn's `tree_` objects, and the values of each one's nodes."""
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
        children = [np.c_[tree.children_left, tree.children_right] for tree in trees]
        moved = [np.where(c == _LEAF, _LEAF, c + r) for c, r in zip(children, roots, strict=True)]
        return cls(
            roots=roots,
            columns=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            thresholds=np.concatenate([tree.threshold for tree in trees]),
            children=np.concatenate(moved).astype(np.int32),
            values=np.concatenate(values).astype(np.float32),
        )

    def totals(self, rows: Floats, find_leaves: Callable[[Floats], Ints] | None = None) -> Floats:
        """[rows, classes]."""
        totals = np.zeros((len(rows), self.values.shape[1]), np.float32)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            for leaves in (find_leaves or self._leaves)(rows[part]):
                totals[part] += self.values[leaves]
        return totals

    def _leaves(self, rows: Floats) -> Ints:
        """[trees, rows]."""
        nodes = np.repeat(self.roots, len(rows))
        moving = np.arange(len(nodes))
        while len(moving := moving[self.children[nodes[moving], 0] != _LEAF]):
            at = nodes[moving]
            goes_right = rows[moving % len(rows), self.columns[at]] > self.thresholds[at]
            nodes[moving] = self.children[at, goes_right.astype(np.intp)]
        return nodes.reshape(len(self.roots), len(rows))


@dataclass(frozen=True, eq=False)
class GrownTrees:
    """The arrays, beside scikit-learn's own trees, which find leaves many times faster."""

    arrays: Trees
    trees: Sequence[Any]

    def totals(self, rows: Floats) -> Floats:
        def find_leaves(part: Floats) -> Ints:
            part = np.ascontiguousarray(part, np.float32)
            leaves: Ints = np.array([tree.apply(part) for tree in self.trees])
            return leaves + self.arrays.roots[:, None]

        return self.arrays.totals(rows, find_leaves)


def from_forest(forest: Any) -> GrownTrees:
    """Totals are probabilities."""
    trees = [each.tree_ for each in forest.estimators_]
    return GrownTrees(Trees.of(trees, [tree.value[:, 0] / len(trees) for tree in trees]), trees)


def from_boosting(boosting: Any) -> GrownTrees:
    """Totals are logits, less those of the classes' shares. Two classes share one tree a round."""
    directions = (
        np.array([[-0.5, 0.5]]) if boosting.n_classes_ == 2 else np.eye(boosting.n_classes_)
    )
    trees = [each.tree_ for each in boosting.estimators_.ravel()]
    values = [
        boosting.learning_rate * tree.value[:, 0] * directions[position % len(directions)]
        for position, tree in enumerate(trees)
    ]
    return GrownTrees(Trees.of(trees, values), trees)
