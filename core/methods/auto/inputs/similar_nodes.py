"""Edges between texts that mean much the same. They say more than shared words, or a few links."""

from typing import Self

import numpy as np

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.data.dataset import View
from graphlabel.core.features.neighbors import build_graph
from graphlabel.core.methods.auto.inputs.spaces import edge_unit
from graphlabel.core.saved.records import BuiltGraph, Record
from graphlabel.core.specs.methods import Auto

# So that a node's nine nearest together count about as much as one uploaded edge.
_SHARE_OF_AN_EDGE = 1 / 8


class SimilarNodes(Record):
    graph: BuiltGraph
    weight: float
    """Of its edges, where they are added to uploaded ones."""

    @classmethod
    def find(cls, points: Floats, edges: Sparse | None, spec: Auto, threads: int) -> Self:
        if spec.metric == "auto":
            spec = spec.model_copy(update={"metric": "cosine"})
        built = build_graph(View(points), spec, threads)
        weight = 1.0
        if edges is not None:
            weight = _SHARE_OF_AN_EDGE * edge_unit(edges) / edge_unit(built.adjacency)
        return cls(graph=BuiltGraph.of(built.adjacency, built.rule), weight=weight)

    def beside(self, edges: Sparse | None) -> Sparse:
        own = self.graph.adjacency()
        return own if edges is None else edges + np.float32(self.weight) * own
