"""Known nodes, answered for again by a stored model.

A stand-in is a new node with the edges of a known one, its original. It reads from its neighbours,
and no node reads from it. So it gets its original's answer until something about it is changed,
and any number of stand-ins can be judged together without swaying each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Ints, Sparse
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.new_nodes import NewEdges


@dataclass(frozen=True, eq=False)
class StandIns:
    originals: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    lost_neighbors: Ints | None = None
    """For each, a node to which it has no edges though its original has, or -1."""
    are_altered: bool = False
    """Whether their features may differ from their originals', and so their nearest nodes too."""
    left_out: Sequence[str] = ()
    """For each, a related table or "table.column" of which nothing is to be read, or ""."""

    def __len__(self) -> int:
        return len(self.originals)

    def rows_in(self, adjacency: Sparse, width: int) -> Sparse:
        """[stand-ins, width]: their edges in a relation."""
        rows = adjacency[self.originals]
        if self.lost_neighbors is not None:
            rows.data[rows.indices == np.repeat(self.lost_neighbors, np.diff(rows.indptr))] = 0
            rows.eliminate_zeros()
        return sparse.csr_array((rows.data, rows.indices, rows.indptr), (len(self), width))

    def edges_among(self, rows: EdgeRows | NewEdges, first: int) -> NewEdges:
        """The rows that touch an original, moved to its stand-ins, which count from `first`."""
        leaving, starts = self._rows_from(rows.sources, rows.targets)
        entering, ends = self._rows_from(rows.targets, rows.sources)
        chosen = np.r_[leaving, entering]
        return NewEdges(
            np.r_[first + starts, rows.sources[entering]],
            np.r_[rows.targets[leaving], first + ends],
            np.ones(len(chosen), np.float32) if rows.weights is None else rows.weights[chosen],
            tuple(column.take(chosen) for column in rows.columns),
        )

    def _rows_from(self, near: Ints, far: Ints) -> tuple[Ints, Ints]:
        """Each row whose `near` end is an original, once for each of its stand-ins; and those."""
        rows = np.flatnonzero(np.isin(near, self.originals))
        ends = near[rows], rows
        shape = int(self.originals.max()) + 1, len(near)
        stand_ins, rows = sparse.csr_array((rows >= 0, ends), shape)[self.originals].nonzero()
        if self.lost_neighbors is None:
            return rows, stand_ins
        kept = far[rows] != self.lost_neighbors[stand_ins]
        return rows[kept], stand_ins[kept]
