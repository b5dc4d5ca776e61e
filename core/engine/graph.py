"""A graph as networks read it: only the rows that can reach the nodes being asked about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphlabel.core.arrays import Ints, Matrix, Sparse, count_nonzero, to_dense
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.engine.fixed_matrices import FixedMatrix, propagate
from graphlabel.core.engine.ops import Ops


@dataclass(frozen=True)
class ReceptiveField:
    """Nodes in order of distance, so that each step's output is a prefix of its input."""

    nodes: Ints | None
    """The nodes whose features are read. None is all of them, in their own order."""
    steps: list[FixedMatrix]
    """First to last. The last one's rows are the nodes that were asked about."""
    sizes: list[int]
    """The rows before the first step, and after each."""


def receptive_field(matrix: Sparse, rows: Ints | None, hops: int, ops: Ops) -> ReceptiveField:
    """What `hops` products with a symmetric matrix need, to give just `rows`."""
    if rows is None:
        whole = ops.sparse_matrix(matrix)
        whole.is_symmetric = True
        return ReceptiveField(None, [whole] * hops, [matrix.shape[0]] * (hops + 1))
    nodes, sizes = nodes_by_distance(matrix, rows, hops)
    shapes = list(zip(sizes[1:], sizes, strict=False))
    ordered = matrix[nodes[: sizes[1]]][:, nodes] if hops else matrix
    steps = {shape: ops.sparse_matrix(ordered[: shape[0], : shape[1]]) for shape in set(shapes)}
    for (outputs, inputs), step in steps.items():
        step.is_symmetric = outputs == inputs
    return ReceptiveField(nodes, [steps[shape] for shape in shapes], sizes)


def nodes_by_distance(matrix: Sparse, rows: Ints, hops: int) -> tuple[Ints, list[int]]:
    """`rows`, then their neighbours and so on; and how many lie within hops, hops - 1, … 0."""
    unseen = np.ones(matrix.shape[0], bool)
    rings = [rows]
    for _ in range(hops):
        unseen[rings[-1]] = False
        reached = np.zeros_like(unseen)
        reached[matrix[rings[-1]].indices] = True
        rings.append(np.flatnonzero(reached & unseen))
    sizes = np.cumsum([len(ring) for ring in rings])
    # Steps that are nearly the same size share one matrix, instead of holding a copy each.
    sizes[1:][sizes[1:] > 0.95 * sizes[-1]] = sizes[-1]
    return np.concatenate(rings), sizes[::-1].tolist()


class Graph:
    def __init__(self, features: Matrix, adjacency: Sparse, ops: Ops) -> None:
        self.features = features
        self.adjacency = adjacency
        self.ops = ops
        self._smoothed: dict[int, Matrix] = {}

    @property
    def nodes(self) -> int:
        return int(self.features.shape[0])

    @property
    def dimensions(self) -> int:
        return int(self.features.shape[1])

    @cached_property
    def is_dense(self) -> bool:
        return self.ops.is_dense(self.features)

    @cached_property
    def stored_values(self) -> int:
        """The feature values that a product reads."""
        return self.nodes * self.dimensions if self.is_dense else count_nonzero(self.features)

    @cached_property
    def propagation(self) -> Sparse:
        """Â = D̃^-½ (A + I) D̃^-½."""
        return normalize_adjacency(self.adjacency, self_loops=True)

    def field(self, rows: Ints | None, hops: int) -> ReceptiveField:
        return receptive_field(self.propagation, rows, hops, self.ops)

    def features_of(self, nodes: Ints | None, hops: int = 0) -> FixedMatrix:
        """Rows of Â^hops X. Smoothing fills a sparse matrix in, so it suits dense features."""
        features = self.features if hops == 0 else self._smooth(hops)
        return self.ops.fixed_matrix(features if nodes is None else features[nodes])

    def _smooth(self, hops: int) -> Matrix:
        if hops not in self._smoothed:
            values = self.ops.tensor(to_dense(self.features))[:, None]
            self._smoothed[hops] = (
                propagate(self.field(None, hops).steps, values)[:, 0].cpu().numpy()
            )
        return self._smoothed[hops]
