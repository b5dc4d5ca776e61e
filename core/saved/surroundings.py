"""The part of a graph around some new nodes, small enough to compute on at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.saved.records import JoiningRules
from graphlabel.core.saved.stand_ins import StandIns


@dataclass(frozen=True, eq=False)
class GrownGraph:
    old: Sparse
    to_old: Sparse
    """[new nodes, old nodes]."""
    among_new: Sparse
    stand_ins: StandIns = field(default_factory=StandIns)
    """The last of the new nodes. Their edges are in their own rows alone."""

    def cut(self, nodes: Ints) -> Sparse:
        """The adjacency of the new nodes, then these old ones.

        An edge that leaves the part becomes a self-loop. Degrees stay true, and a node at the rim
        stands in for its neighbours beyond it.
        """
        rows, links = self.old[nodes], self.to_old[:, nodes]
        inside = rows[:, nodes]
        if inside.nnz < rows.nnz:
            inside += sparse.diags_array(np.maximum(rows.sum(1) - inside.sum(1), 0), format="csr")
        top = sparse.hstack([self.among_new, links], format="csr")
        back = links[: links.shape[0] - len(self.stand_ins)].T.tocsr()
        back.resize(links.shape[::-1])
        bottom = sparse.hstack([back, inside], format="csr")
        return sparse.vstack([top, bottom], format="csr", dtype=np.float32)


def nearby(graphs: Sequence[GrownGraph], hops: int, rules: JoiningRules) -> Ints:
    """The old nodes within `hops` of the new ones: every neighbour, then the nearest that fit."""
    (new, old), originals = graphs[0].to_old.shape, graphs[0].stand_ins.originals
    # Copies of one node have the same surroundings, so they need no more room than one.
    new -= len(originals) - len(np.unique(originals))
    room = min(rules.most_old_nodes + rules.more_for_each_new_node * new, rules.most_nodes_of_all)
    chosen = np.zeros(old, bool)
    neighbors = [graph.to_old.indices for graph in graphs]
    ring = np.unique(np.concatenate([*neighbors, originals]))
    for _ in range(hops - 1):
        chosen[ring] = True
        room -= len(ring)
        if room <= 0:
            break
        reached = np.zeros(old, bool)
        for graph in graphs:
            reached[graph.old[ring].indices] = True
        ring = np.flatnonzero(reached & ~chosen)
        ring = ring[:: -(-len(ring) // room) or 1]
    chosen[ring] = True
    return np.flatnonzero(chosen)


def settle(adjacency: Sparse, old_values: Floats, rules: JoiningRules) -> Floats:
    """Values for a part's new nodes, drawn from their neighbours'. The old nodes keep theirs."""
    new = adjacency.shape[0] - len(old_values)
    step = normalize_adjacency(adjacency, self_loops=True)[:new]
    from_old, among_new = step[:, new:] @ old_values, step[:, :new]
    values: Floats = from_old
    for _ in range(rules.settling_steps):
        values = from_old + among_new @ values
    return values
