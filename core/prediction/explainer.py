"""Why a stored model gives a node of its dataset the answer that it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Bools, Floats
from graphlabel.core.data.dataset import View
from graphlabel.core.data.explanation import Explanation, FeatureRemover
from graphlabel.core.data.tags import split_tags
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.prediction.examples import closest_examples
from graphlabel.core.prediction.occlusion import MOST_AT_ONCE, MatrixRow, weigh_features
from graphlabel.core.prediction.restored import RestoredModel
from graphlabel.core.saved.stand_ins import StandIns


def explain(
    model: RestoredModel,
    node: int,
    label: str | None,
    limit: int,
    removers: Mapping[str, FeatureRemover],
) -> Explanation:
    """A view that has no remover is read as a plain matrix."""
    task = model.data.task
    if not 0 <= node < task.nodes:
        detail = f"There is no row {node}. The rows are 0 to {task.nodes - 1}."
        raise InvalidInputError("unknown_id", detail)
    if label is None:
        label = model.predict(model.without_new_nodes(np.array([node])), novelty=False).labels[0]
    names = split_tags(label, task.separator) if task.separator else [label]
    if unknown := [name for name in names if name not in task.classes]:
        one, many = ("tag", "tags") if task.separator else ("class", "classes")
        detail = (
            f"The model has no {one} {unknown[0]!r}. Its {many} are {list_names(task.classes)}."
        )
        raise InvalidInputError("unknown_label", detail)
    answer = _Answer(model, node, [task.classes.index(name) for name in names])
    rows = {name: removers.get(name) or answer.matrix_row(name) for name in task.views}
    features, has_label = weigh_features(rows, answer.chances_with_rows), answer.nodes_with_label()
    if model.related:
        features += model.related.features(node, answer.chances_without)
        features.sort(key=lambda pair: -pair[1])
    return Explanation(
        label=label,
        examples=closest_examples(model.data, model.describer, node, has_label, limit),
        features=features[:limit],
        neighbors=dict(answer.weigh_neighbors()[:limit]),
        shared_rows=model.related.shared_rows(node, has_label, limit) if model.related else (),
    )


@dataclass(frozen=True, eq=False)
class _Answer:
    model: RestoredModel
    node: int
    targets: Sequence[int]
    """The class, or the tags of a list, which may be none."""

    def nodes_with_label(self) -> Bools:
        """For a list, those with all its tags or, if no other node has all, with the most."""
        task = self.model.data.task
        if task.train_tags is None:
            return np.asarray(task.train == self.targets[0])
        if not self.targets:
            return np.asarray(task.given & (np.diff(task.train_tags.indptr) == 0))
        shared = task.train_tags[:, self.targets].sum(1) * task.given
        shared[self.node] = 0
        return np.asarray(shared >= max(1, shared.max()))

    def chances(self, stand_ins: StandIns, views: Mapping[str, View] | None = None) -> Floats:
        """Without `views`, the stand-ins have the node's own rows."""
        if views is None:
            own = self.model.data.task.views.items()
            views = {name: rows_of(view, stand_ins.originals) for name, view in own}
        judged = self.model.judge(stand_ins, views)
        return np.asarray(judged[:, self.targets].mean(1) if self.targets else 1 - judged.max(1))

    def chances_without(self, left_out: Sequence[str]) -> Floats:
        copies = np.full(len(left_out), self.node)
        return self.chances(StandIns(copies, are_altered=True, left_out=left_out))

    def matrix_row(self, name: str) -> MatrixRow:
        row = rows_of(self.model.data.task.views[name], np.array([self.node]))
        mean = self.model.envelopes[name].scaler.mean
        blank = np.zeros(row.values.shape[1]) if mean is None else mean
        return MatrixRow(name, row, blank.astype(np.float32))

    def chances_with_rows(self, views: Mapping[str, View]) -> Floats:
        count = next(iter(views.values())).values.shape[0]
        stand_ins = StandIns(np.full(count, self.node), are_altered=True)
        return self.chances(stand_ins, self.model.with_vectors(views))

    def weigh_neighbors(self) -> list[tuple[int, float]]:
        """Of a node with many, those with a label are tried, and then the most heavily joined."""
        data = self.model.data
        if not data.task.relations:
            return []
        edges = data.adjacency[self.node : self.node + 1]
        order = np.lexsort((-edges.data, ~data.task.given[edges.indices]))
        tried = edges.indices[order[:MOST_AT_ONCE]]
        if not len(tried):
            return []
        stand_ins = StandIns(np.full(len(tried) + 1, self.node), np.r_[-1, tried])
        chances = self.chances(stand_ins)
        falls = chances[0] - chances[1:]
        return [(int(tried[at]), float(falls[at])) for at in np.argsort(-falls, kind="stable")]
