"""From nearest rows to weighted edges."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, density, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.features.neighbors.recall import note_recall
from graphlabel.core.features.neighbors.search import nearest, sampled_recall
from graphlabel.core.features.normalization import is_measured, unit_rows
from graphlabel.core.specs.methods import MethodSpec

Distance = Literal["cosine", "euclidean"]

# From this density on, dense products are the faster ones.
_DENSE_FROM = 0.1
# Rows at a right angle have nothing in common, however few others are nearer.
_RIGHT_ANGLE = 1 - 1e-6
# Beside a self-loop of weight 1, a lighter edge is lost in float32.
_LIGHTEST_EDGE = 1e-8


@dataclass(frozen=True)
class NeighborRule:
    """How a graph was built, with nothing left on "auto". Its fields are plain JSON."""

    neighbors: int
    metric: Distance
    sigma: float
    # The defaults are those of the models that were stored without these two.
    right_angle: float = 1 - 1e-6
    lightest_edge: float = 1e-8

    def link(self, new: View, old: View, threads: int | None = None) -> Sparse:
        """[new rows, old rows]: the edges from each new row to its nearest old ones."""
        return _weigh(_distances(new, old, self, threads), self)


@dataclass(frozen=True, eq=False)
class NeighborGraph:
    rule: NeighborRule
    adjacency: Sparse
    """Symmetric, with an empty diagonal."""


def build_graph(view: View, spec: MethodSpec, threads: int | None = None) -> NeighborGraph:
    """Join each row of a normalised view to its nearest, by edges of exp(-distance / σ²).

    Rows that are missing or all zero say nothing of their node, and get no edges.
    """
    metric = _suitable_metric(view) if spec.metric == "auto" else spec.metric
    rule = NeighborRule(spec.neighbors, metric, 1, _RIGHT_ANGLE, _LIGHTEST_EDGE)
    distances = _distances(None, view, rule, threads)
    rule = replace(
        rule, sigma=_fitted_sigma(distances.data) if spec.sigma == "auto" else spec.sigma
    )
    directed = _weigh(distances, rule)
    adjacency = sparse.csr_array(directed.maximum(directed.T))
    return NeighborGraph(rule, adjacency)


def _suitable_metric(view: View) -> Distance:
    return "euclidean" if is_measured(_informative(view)[1]) else "cosine"


def _fitted_sigma(distances: Floats) -> float:
    """σ² is the longest edge, so no unit matters, and no node in a thin region is cut off."""
    return math.sqrt(distances.max(initial=0)) or 1.0


def _informative(view: View) -> tuple[Ints, Matrix]:
    """The rows that are present and not all zero: their numbers, and their values."""
    usable = view.described()
    rows = np.flatnonzero(usable).astype(np.int32)
    return rows, view.values if usable.all() else view.values[rows]


def _distances(
    new: View | None, old: View, rule: NeighborRule, threads: int | None
) -> sparse.coo_array:
    """From each new row, or without any from each old row, to its nearest old rows."""
    metric, (targets, points) = rule.metric, _informative(old)
    # The values decide, not their storage, so that a file's format cannot change a graph.
    as_searched = to_dense if density(points) >= _DENSE_FROM else sparse.csr_array

    def prepared(values: Matrix) -> Matrix:
        return unit_rows(as_searched(values)) if metric == "cosine" else as_searched(values)

    sources, queries = (targets, None) if new is None else _informative(new)
    queries = None if queries is None else prepared(queries)
    points = prepared(points)
    found, distances = nearest(queries, points, rule.neighbors, threads)
    if new is None:
        note_recall(sampled_recall(points, distances))
    if metric == "cosine":
        distances = distances**2 / 2  # Between unit rows, this is 1 - cos.
    rows, ranks = np.nonzero(distances < (rule.right_angle if metric == "cosine" else np.inf))
    return sparse.coo_array(
        (distances[rows, ranks], (sources[rows], targets[found[rows, ranks]])),
        shape=((new or old).values.shape[0], old.values.shape[0]),
    )


def _weigh(distances: sparse.coo_array, rule: NeighborRule) -> Sparse:
    with np.errstate(over="ignore"):
        weights = np.exp(-distances.data / rule.sigma / rule.sigma).astype(np.float32)
    kept = weights >= rule.lightest_edge
    ends = distances.row[kept], distances.col[kept]
    return sparse.csr_array((weights[kept], ends), shape=distances.shape)
