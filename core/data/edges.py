"""Edge lists to the undirected, weighted adjacency matrix that every method reads."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphlabel.core.arrays import Bools, Floats, Ints, Sparse
from graphlabel.core.data.columns import EdgeColumn
from graphlabel.core.errors import InvalidInputError

RepeatedEdges = Literal["sum", "max"]

_MOST_SWEEPS = 8


@dataclass(frozen=True, eq=False)
class EdgeRows:
    """A relation's edges as they were sent, with their repeats.

    Self-loops and edges of weight 0 are left out, as they are from the adjacency matrix.
    """

    sources: Ints
    targets: Ints
    weights: Floats | None
    """None if every edge weighs 1."""
    directed: bool
    columns: tuple[EdgeColumn, ...] = ()


def kept_edge_rows(sent: EdgeRows) -> EdgeRows:
    """Without the rows that are no edges, and in the smallest types."""
    sources, targets, weights, columns = sent.sources, sent.targets, sent.weights, sent.columns
    is_edge = sources != targets
    if weights is not None:
        weights = weights.astype(np.float32, copy=False)
        is_edge &= weights > 0
    if not is_edge.all():
        sources, targets = sources[is_edge], targets[is_edge]
        weights = None if weights is None else weights[is_edge]
        columns = tuple(column.take(np.flatnonzero(is_edge)) for column in columns)
    return EdgeRows(
        sources.astype(np.int32, copy=False),
        targets.astype(np.int32, copy=False),
        None if weights is None or (weights == 1).all() else weights,
        sent.directed,
        columns,
    )


@dataclass(frozen=True)
class Adjacency:
    """A symmetric float32 matrix with an empty diagonal, and what it took to get there."""

    matrix: Sparse
    self_loops: int
    zero_weights: int
    repeats: int
    """Rows that repeated an earlier one in the same direction."""
    reciprocal: int
    """Pairs of nodes that were joined in both directions."""
    is_symmetric: bool
    """Whether every pair was joined in both directions, and with the same weight."""

    @property
    def is_partly_reciprocal(self) -> bool:
        """An undirected graph lists each pair once, or each pair twice. This one does neither."""
        return bool(0 < self.reciprocal < self.matrix.nnz // 2)


def build_adjacency(
    sources: Ints,
    targets: Ints,
    weights: Floats | None,
    nodes: int,
    repeated: RepeatedEdges = "sum",
) -> Adjacency:
    """Merge repeats in each direction, then keep the heavier direction of each pair."""
    is_loop = sources == targets
    kept = ~is_loop if weights is None else ~is_loop & (_checked(weights) > 0)
    ends = sources[kept].astype(np.int32, copy=False), targets[kept].astype(np.int32, copy=False)
    if weights is None:
        directed, backward = (_counted(*pair, nodes, repeated) for pair in (ends, ends[::-1]))
    else:
        merge = _add_repeats if repeated == "sum" else _keep_heaviest
        directed = merge(ends, weights[kept].astype(np.float32, copy=False), nodes)
        _checked(directed.data)
        backward = directed.T
    del ends
    matrix = sparse.csr_array(directed.maximum(backward))
    self_loops, edges = int(is_loop.sum()), int(kept.sum())
    return Adjacency(
        matrix,
        self_loops=self_loops,
        zero_weights=len(sources) - self_loops - edges,
        repeats=edges - directed.nnz,
        reciprocal=directed.nnz - matrix.nnz // 2,
        is_symmetric=directed.nnz == matrix.nnz and np.allclose(directed.data, matrix.data, atol=0),
    )


def _checked(weights: Floats) -> Floats:
    usable = (weights >= 0) & (weights <= np.finfo(np.float32).max)
    if not usable.all():
        raise InvalidInputError(
            "invalid_weight",
            f"An edge has the weight {weights[np.argmin(usable)]:g}. "
            "Weights must be finite and not negative.",
        )
    return weights.astype(np.float32, copy=False)


def grouped_by_row(rows: Ints, values: Ints, count: int) -> tuple[Ints, Ints]:
    """The offsets of `count` rows, and each row's values in rising order. None may be negative.

    One sort of packed pairs reads memory in order. Putting each value in its place does not, and
    is several times slower once the rows outgrow the caches.
    """
    pairs = rows.astype(np.int64)
    pairs <<= 32
    pairs |= values
    pairs.sort()
    offsets = pairs.searchsorted(np.arange(count + 1, dtype=np.int64) << 32)
    # SciPy would widen the values to match wider offsets.
    return offsets.astype(np.int32 if len(pairs) < 2**31 else np.int64), pairs.astype(np.int32)


def _counted(sources: Ints, targets: Ints, nodes: int, repeated: RepeatedEdges) -> Sparse:
    """Of edges that each weigh 1."""
    offsets, indices = grouped_by_row(sources, targets, nodes)
    matrix = sparse.csr_array((np.ones(len(indices), np.float32), indices, offsets), (nodes, nodes))
    matrix.sum_duplicates()
    if repeated == "max":
        matrix.data[:] = 1
    return matrix


def _add_repeats(ends: tuple[Ints, Ints], weights: Floats, nodes: int) -> Sparse:
    return sparse.csr_array((weights, ends), shape=(nodes, nodes))


def _keep_heaviest(ends: tuple[Ints, Ints], weights: Floats, nodes: int) -> Sparse:
    heaviest_first = np.argsort(-weights)
    pairs = (ends[0].astype(np.int64) * nodes + ends[1])[heaviest_first]
    chosen = heaviest_first[np.unique(pairs, return_index=True)[1]]
    return _add_repeats((ends[0][chosen], ends[1][chosen]), weights[chosen], nodes)


def unreached_nodes(adjacency: Sparse, starts: Bools) -> tuple[Ints, int]:
    """The nodes without a path to any of `starts`, and how many components they form."""
    # A few sweeps reach most of most graphs, far sooner than a search that goes edge by edge.
    reached = starts
    for _ in range(_MOST_SWEEPS):
        reached = reached | (adjacency @ reached.astype(np.float32) > 0)
        if reached.mean() > 0.9:
            break
    rest = np.flatnonzero(~reached)
    edges = adjacency[rest]
    # In a symmetric matrix, strong components are the components, and need no transpose.
    parts, part_of = connected_components(edges[:, rest], connection="strong")
    is_reached = np.zeros(parts, bool)
    is_reached[part_of[edges @ reached.astype(np.float32) > 0]] = True
    return rest[~is_reached[part_of]], int((~is_reached).sum())


def normalize_adjacency(adjacency: Sparse, *, self_loops: bool) -> Sparse:
    """D^-½ A D^-½, after adding I to A if asked. A node without edges keeps a row of zeros."""
    if self_loops:
        adjacency = adjacency + sparse.eye_array(adjacency.shape[0], dtype=np.float32, format="csr")
    degrees = adjacency @ np.ones(adjacency.shape[0])
    scales = np.divide(1, np.sqrt(degrees), out=np.zeros_like(degrees), where=degrees > 0)
    scales = scales.astype(np.float32)
    weights = adjacency.data * scales[adjacency.indices]
    weights *= np.repeat(scales, np.diff(adjacency.indptr))
    return sparse.csr_array((weights, adjacency.indices, adjacency.indptr), adjacency.shape)


def in_unit(matrix: Sparse, unit: float) -> Sparse:
    """scipy's own division would give float64."""
    values = matrix.data / np.float32(unit)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape, np.float32)


def mean_weight(adjacency: Sparse) -> float:
    """The unit that the weights are in: 1 if there are none."""
    mean = float(adjacency.data.mean(dtype=np.float64)) if adjacency.nnz else 1.0
    # The reciprocal of anything smaller overflows.
    return max(mean, float(np.finfo(np.float32).tiny))
