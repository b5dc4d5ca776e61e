"""How unlike every labelled node a new one is.

Each measure gives a distance from the labelled nodes, and the same distance for each labelled node
from the others. Novelty is the rank of the first among the second, as in conformal prediction. So
a node that is like the labelled ones exceeds 0.9 one time in ten, whatever the model or the data.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.view_rows import rows_of, stack_rows
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.records import NoveltyRules

_ROWS_AT_ONCE = 256
# Nearer than this, two rows differ by rounding alone.
_SAME = 1e-4


class Describer(Protocol):
    """Gives unit rows, of which those of alike nodes point the same way."""

    def old_rows(self, nodes: Ints) -> Matrix: ...

    def new_rows(self, new: Arrivals) -> Matrix: ...


@dataclass(frozen=True, eq=False)
class OwnRows:
    views: Mapping[str, View]
    encode: Callable[[Mapping[str, View]], Matrix]

    def old_rows(self, nodes: Ints) -> Matrix:
        return self.encode({name: rows_of(view, nodes) for name, view in self.views.items()})

    def new_rows(self, new: Arrivals) -> Matrix:
        return self.encode(new.raw_views)


class Measure(Protocol):
    """NaN stands for a node of which the measure can say nothing."""

    @property
    def among_labeled(self) -> Floats: ...

    def distances(self, new: Arrivals) -> Floats: ...


class Novelty:
    """Nothing is computed until it is first asked for."""

    def __init__(
        self, data: TrainingData, describer: Describer | None, rules: NoveltyRules
    ) -> None:
        task = data.task
        self._is_labeled = task.given if task.given.any() else task.train != UNLABELED
        labeled = _sample(np.flatnonzero(self._is_labeled), rules.most_labeled)
        self._measures: list[Measure] = []
        if not len(labeled):
            return
        if describer:
            self._measures.append(RowDistance(describer, task.nodes, labeled, rules))
        if task.relations:
            self._measures.append(WalkDistance(data, self._is_labeled, labeled, rules))

    def of(self, new: Arrivals) -> Floats:
        """1 for a node of which nothing is known."""
        ranks = np.array([rank(each.distances(new), each.among_labeled) for each in self._measures])
        ranks = ranks.reshape(len(self._measures), new.count)
        novelty: Floats = np.fmax.reduce(ranks, initial=np.nan)
        if len(ranks) > 1:
            joint = rank(ranks.mean(0), self._mean_ranks_of_labeled)
            novelty = np.where(np.isnan(joint), novelty, joint)
        novelty[new.strangers :][self._is_labeled[new.stand_ins.originals]] = 0
        return np.nan_to_num(novelty, nan=1).astype(np.float32)

    @cached_property
    def _mean_ranks_of_labeled(self) -> Floats:
        ranks = [rank(each.among_labeled, each.among_labeled) for each in self._measures]
        means: Floats = np.mean(ranks, axis=0)
        return means


def rank(distances: Floats, usual: Floats) -> Floats:
    """About the share of the `usual` distances that are shorter. It never stops rising."""
    usual = np.sort(usual[np.isfinite(usual)])
    marks, shorter = np.unique(np.r_[0, usual], return_index=True)
    shares = shorter / (len(usual) + 1)
    within = np.interp(distances, marks, shares)
    beyond = 1 - (1 - shares[-1]) * marks[-1] / np.maximum(distances, _SAME)
    return np.where(distances > marks[-1], beyond, within)


class RowDistance:
    """The angle to the nearest labelled rows, once every row is blended with its own nearest.

    Blending moves a row toward the middle of its cluster. An odd member of a known class then comes
    nearer to the labels, and a member of an unknown class does not.
    """

    def __init__(
        self, describer: Describer, nodes: int, labeled: Ints, rules: NoveltyRules
    ) -> None:
        self._describer, self._nodes, self._labeled, self._rules = describer, nodes, labeled, rules

    @cached_property
    def among_labeled(self) -> Floats:
        return self._distances(self._anchors, are_anchors=True)

    def distances(self, new: Arrivals) -> Floats:
        rows, crowd = self._describer.new_rows(new), self._crowd
        rows = _stored_as(crowd, rows)
        if new.strangers > 1:
            # A class that the dataset lacks has no cluster but the one that arrives together.
            some = rows[_sample(np.arange(new.strangers), self._rules.most_rows)]
            crowd = stack_rows(some[_nearest(some, crowd, 1)[1][:, 0] < 1 - _SAME], crowd)
        return self._distances(self._blended(rows, crowd))

    @cached_property
    def _crowd(self) -> Matrix:
        return self._describer.old_rows(_sample(np.arange(self._nodes), self._rules.most_rows))

    @cached_property
    def _anchors(self) -> Matrix:
        rows = self._describer.old_rows(self._labeled)
        return self._blended(_stored_as(self._crowd, rows), self._crowd)

    def _blended(self, rows: Matrix, crowd: Matrix) -> Matrix:
        own = self._rules.own_share
        nearest, cosines = _nearest(rows, crowd, self._rules.blended_rows + 1)
        # A row of the crowd finds itself, and any other has a neighbour to spare.
        is_kept = cosines > 0
        is_kept[np.arange(len(is_kept)), np.where(cosines[:, 0] > 1 - _SAME, 0, -1)] = False
        ends = np.nonzero(is_kept)[0], nearest[is_kept]
        links = sparse.csr_array((is_kept[is_kept], ends), (len(nearest), crowd.shape[0]), "f")
        return unit_rows(own * rows + (1 - own) * (unit_rows(links, order=1) @ crowd))

    def _distances(self, rows: Matrix, are_anchors: bool = False) -> Floats:
        _, cosines = _nearest(rows, self._anchors, self._rules.nearest_labeled + are_anchors)
        gaps = 1 - cosines[:, are_anchors:].astype(np.float64)
        if not gaps.size:
            return np.full(len(gaps), np.nan)
        distances = np.where(gaps[:, 0] < _SAME, 0, gaps.mean(1))
        return np.where(abs(rows).sum(1) > 0, distances, np.nan)


class WalkDistance:
    """How seldom a short random walk from a node meets a label, as a negative logarithm."""

    _GROUPS = 8

    def __init__(
        self, data: TrainingData, is_labeled: Bools, labeled: Ints, rules: NoveltyRules
    ) -> None:
        self._data, self._is_labeled, self._labeled = data, is_labeled, labeled
        self._steps = rules.walk_steps

    @cached_property
    def _walks(self) -> tuple[Floats, Floats]:
        """Each node's count of meetings, its own label included, and `among_labeled`.

        The labels are dealt into groups, so that a labelled node's own group can be left out.
        """
        step, groups = unit_rows(self._data.adjacency, order=1), self._GROUPS
        dealt = np.random.default_rng(0).permutation(np.flatnonzero(self._is_labeled))
        labels = np.zeros((len(self._is_labeled), groups), np.float32)
        labels[dealt, np.arange(len(dealt)) % groups] = 1
        met = labels
        for _ in range(self._steps - 1):
            met = labels + step @ met
        first_step, own = step[self._labeled], labels[self._labeled]
        others = np.maximum(len(dealt) - own @ labels.sum(0), 1)
        of_others = ((first_step @ met) * (1 - own)).sum(1) * len(dealt) / others
        return met.sum(1), self._distances(of_others, first_step)

    @property
    def among_labeled(self) -> Floats:
        return self._walks[1]

    def distances(self, new: Arrivals) -> Floats:
        grown = self._data.joined_graph(new)
        edges = sparse.hstack([grown.among_new, grown.to_old], format="csr")
        step = unit_rows(edges, order=1)
        met = from_old = step[:, new.count :] @ self._walks[0]
        for _ in range(self._steps):
            met = from_old + step[:, : new.count] @ met
        return self._distances(met, step)

    def _distances(self, met: Floats, step: Sparse) -> Floats:
        with np.errstate(divide="ignore"):
            distances = np.maximum(-np.log(met.astype(np.float64) / self._steps), 0)
        return np.where(np.diff(step.indptr) > 0, distances, np.nan)


def _stored_as(model: Matrix, rows: Matrix) -> Matrix:
    return to_dense(rows) if isinstance(model, np.ndarray) else sparse.csr_array(rows)


def _nearest(rows: Matrix, others: Matrix, count: int) -> tuple[Ints, Floats]:
    """For each unit row, the nearest `others` and their cosines, the nearest first."""
    count, found, cosines = min(count, others.shape[0]), [], []
    for start in range(0, rows.shape[0], _ROWS_AT_ONCE):
        block = to_dense(rows[start : start + _ROWS_AT_ONCE] @ others.T)
        best = np.argpartition(block, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(block, best, 1), axis=1)
        found.append(np.take_along_axis(best, order, 1))
        cosines.append(np.take_along_axis(block, found[-1], 1))
    return np.vstack(found), np.vstack(cosines)


def _sample(nodes: Ints, most: int) -> Ints:
    if len(nodes) <= most:
        return nodes
    return np.sort(np.random.default_rng(0).choice(nodes, most, replace=False))
