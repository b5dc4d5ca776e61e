"""The dataset that a model was trained on, prepared once, and new nodes joined to it."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Sparse
from graphlabel.core.dataset import Dataset, View
from graphlabel.core.edges import build_adjacency
from graphlabel.core.inputs import joined_points
from graphlabel.core.new_nodes import NewNodes
from graphlabel.core.normalization import Scaler
from graphlabel.core.prediction.surroundings import GrownGraph
from graphlabel.core.saved_models import BuiltGraph, SavedModel
from graphlabel.core.task import Task


@dataclass(frozen=True, eq=False)
class Arrivals:
    """New nodes, as the trained model's inputs."""

    count: int
    raw_views: Mapping[str, View]
    views: Mapping[str, View]
    """Normalised."""
    relations: Mapping[str, GrownGraph]


class Known:
    def __init__(self, dataset: Dataset, model: SavedModel) -> None:
        self.task = Task.of(dataset)
        self.scalers = {n: Scaler.fit(view, model.normalize) for n, view in dataset.views.items()}
        self._built = model.graph

    @cached_property
    def views(self) -> dict[str, View]:
        return self._normalized(self.task.views)

    def _normalized(self, views: Mapping[str, View]) -> dict[str, View]:
        scalers = self.scalers.items()
        return {name: View(each.apply(views[name]), views[name].missing) for name, each in scalers}

    @cached_property
    def adjacency(self) -> Sparse:
        """The one graph of the methods that take just one."""
        if self._built:
            return self._built.adjacency()
        return reduce(operator.add, self.task.relations.values())

    @cached_property
    def _points(self) -> View:
        return joined_points(list(self.views.values()))

    def admit(self, new: NewNodes) -> Arrivals:
        count, relations = len(new.node_ids), {}
        for name, old in self.task.relations.items():
            nodes = self.task.nodes
            rows = sparse.csr_array((count, nodes + count), dtype=np.float32)
            if edges := new.edges.get(name):
                grown = build_adjacency(edges.sources, edges.targets, edges.weights, nodes + count)
                rows = grown.matrix[nodes:]
            relations[name] = GrownGraph(old, rows[:, :nodes], rows[:, nodes:])
        return Arrivals(count, new.views, self._normalized(new.views), relations)

    def joined_graph(self, new: Arrivals) -> GrownGraph:
        if self._built:
            return link(self._built, joined_points(list(new.views.values())), self._points)
        graphs = new.relations.values()
        to_old = reduce(operator.add, (graph.to_old for graph in graphs))
        among_new = reduce(operator.add, (graph.among_new for graph in graphs))
        return GrownGraph(self.adjacency, to_old, among_new)


def link(built: BuiltGraph, new: View, old: View) -> GrownGraph:
    """New rows are joined to their nearest old rows only, so none sways another's edges."""
    count = new.values.shape[0]
    no_edges = sparse.csr_array((count, count), dtype=np.float32)
    return GrownGraph(built.adjacency(), built.rule.link(new, old, threads=1), no_edges)
