"""Each node's edges, by relation and by direction, for summing up what lies along them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.columns import CategoryColumn, NumberColumn
from graphlabel.core.data.edges import EdgeRows, grouped_by_row
from graphlabel.core.data.task import Task
from graphlabel.core.saved.arrivals import Arrivals

EdgeColumn = NumberColumn | CategoryColumn


@dataclass(frozen=True, eq=False)
class Side:
    """The edges that leave some nodes, or enter them, or do either in an undirected relation."""

    offsets: Ints
    """Node i's edges are those from `offsets[i]` to `offsets[i + 1]`."""
    neighbors: Ints
    """The node at each edge's far end, among `width` nodes."""
    width: int
    weights: Floats
    columns: Sequence[EdgeColumn] = ()
    mutual: Floats | None = None
    """In a directed relation, each node's count of neighbours that are joined to it both ways."""

    @classmethod
    def of(cls, adjacency: Sparse) -> Self:
        return cls(adjacency.indptr, adjacency.indices, adjacency.shape[1], adjacency.data)

    @cached_property
    def degrees(self) -> Floats:
        return np.diff(self.offsets).astype(np.float32)

    @cached_property
    def links(self) -> Sparse:
        """[nodes, width], with a 1 for each edge."""
        ones = np.ones(len(self.neighbors), np.float32)
        return sparse.csr_array(
            (ones, self.neighbors, self.offsets), (len(self.degrees), self.width)
        )

    def mean_of_neighbors(self, values: Floats) -> Floats:
        means: Floats = self.links @ values / np.maximum(self.degrees, 1)[:, None]
        return means

    def reduce(self, operation: np.ufunc, by_edge: Floats) -> Floats:
        """Each node's sum, least or greatest of its edges' values. Without any, 0."""
        reduced, has_edges = np.zeros(len(self.degrees), np.float32), self.degrees > 0
        reduced[has_edges] = operation.reduceat(by_edge, self.offsets[:-1][has_edges])
        return np.nan_to_num(reduced)


def sides_of(task: Task) -> list[Side]:
    sides = []
    for name, adjacency in task.relations.items():
        rows = task.edge_rows.get(name)
        sides += _from_rows(rows, 0, task.nodes) if rows else [Side.of(adjacency)]
    return sides


def sides_of_new_nodes(task: Task, new: Arrivals) -> tuple[list[Side], Ints]:
    """As `sides_of`, and the old nodes that they reach. Far ends count those, then the new ones."""
    sides = []
    for name, grown in new.relations.items():
        if old_rows := task.edge_rows.get(name):
            rows = _new_rows(new, name, old_rows)
            sides += _from_rows(rows, task.nodes, task.nodes + new.count, len(new.stand_ins))
        else:
            sides.append(Side.of(sparse.hstack([grown.to_old, grown.among_new], format="csr")))
    new_nodes = task.nodes + np.arange(new.count)
    reached = np.unique(np.concatenate([new_nodes, *(side.neighbors for side in sides)]))
    renumbered = [
        replace(side, neighbors=np.searchsorted(reached, side.neighbors), width=len(reached))
        for side in sides
    ]
    return renumbered, reached[: -new.count]


def _new_rows(new: Arrivals, relation: str, old: EdgeRows) -> EdgeRows:
    edges, none = new.edges.get(relation), np.empty(0, np.int32)
    sources, targets = (edges.sources, edges.targets) if edges else (none, none)
    unknown = [
        replace(column, values=np.full(len(sources), np.nan))
        if isinstance(column, NumberColumn)
        else replace(column, codes=np.full(len(sources), -1))
        for column in old.columns
    ]
    columns = edges.columns if edges and edges.columns else tuple(unknown)
    return EdgeRows(sources, targets, edges.weights if edges else None, old.directed, columns)


def _from_rows(rows: EdgeRows, first: int, nodes: int, stand_ins: int = 0) -> list[Side]:
    """The sides of the nodes from `first` on. The last `stand_ins` are nobody's neighbours."""

    def side(near: Ints, far: Ints) -> Side:
        kept = np.flatnonzero((near >= first) & (far < nodes - stand_ins))
        offsets, order = grouped_by_row(near[kept] - first, kept, nodes - first)
        edges = order % max(1, len(rows.sources))
        ones = np.broadcast_to(np.float32(1), len(edges))
        weights = ones if rows.weights is None else rows.weights[edges]
        columns = [_take(column, edges) for column in rows.columns]
        return Side(offsets, far[order], nodes, weights, columns)

    if not rows.directed:
        return [side(np.r_[rows.sources, rows.targets], np.r_[rows.targets, rows.sources])]
    leaving, entering = side(rows.sources, rows.targets), side(rows.targets, rows.sources)
    mutual = np.diff(_joined(leaving).multiply(_joined(entering)).indptr).astype(np.float32)
    return [replace(leaving, mutual=mutual), replace(entering, mutual=mutual)]


def _joined(side: Side) -> Sparse:
    """Each neighbour once and in order, which lets SciPy compare two rows by walking along them."""
    entries = np.ones(len(side.neighbors), bool), side.neighbors, side.offsets
    joined = sparse.csr_array(entries, (len(side.degrees), side.width), copy=True)
    joined.sum_duplicates()
    return joined


def _take(column: EdgeColumn, edges: Ints) -> EdgeColumn:
    if isinstance(column, NumberColumn):
        return replace(column, values=column.values[edges])
    return replace(column, codes=column.codes[edges])
