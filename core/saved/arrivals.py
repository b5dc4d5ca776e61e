"""The dataset that a model was trained on, prepared once, and new nodes joined to it."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphlabel.core.arrays import Bools, Sparse
from graphlabel.core.data.dataset import View
from graphlabel.core.data.edges import build_adjacency, mean_weight
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.new_nodes import NewEdges, NewNodes
from graphlabel.core.data.task import Task
from graphlabel.core.features.joining import joined_points, summed_relations
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.saved.records import BuiltGraph, JoiningRules
from graphlabel.core.saved.surroundings import GrownGraph


@dataclass(frozen=True, eq=False)
class Arrivals:
    """New nodes, as the trained model's inputs."""

    count: int
    raw_views: Mapping[str, View]
    views: Mapping[str, View]
    """Normalised."""
    relations: Mapping[str, GrownGraph]
    edges: Mapping[str, NewEdges]
    """As they were sent."""


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The dataset as the model saw it in training."""

    task: Task
    scalers: Mapping[str, Scaler]
    built: BuiltGraph | None
    rules: JoiningRules

    @cached_property
    def _heaviest(self) -> dict[str, float]:
        return {name: float(old.data.max()) for name, old in self.task.relations.items()}

    @cached_property
    def views(self) -> dict[str, View]:
        return self._normalized(self.task.views)

    def _normalized(self, views: Mapping[str, View]) -> dict[str, View]:
        scalers = self.scalers.items()
        return {name: View(each.apply(views[name]), views[name].missing) for name, each in scalers}

    @cached_property
    def adjacency(self) -> Sparse:
        """The one graph of the methods that take just one."""
        if self.built:
            return self.built.adjacency()
        return summed_relations(self.task)

    @cached_property
    def mean_edge_weight(self) -> float:
        return mean_weight(self.adjacency)

    @cached_property
    def _points(self) -> View:
        return joined_points(list(self.views.values()))

    @cached_property
    def _anchors(self) -> Bools:
        """The old nodes that have a path to a label or to features."""
        informative = self.task.train != UNLABELED
        for view in self.task.views.values():
            informative |= view.described()
        return _joined_to(informative, self.adjacency)

    def informed(self, new: Arrivals, edges_describe: bool) -> Bools:
        """The new nodes that have features, or a path to a label or to features."""
        informative = np.zeros(new.count, bool)
        for view in new.raw_views.values():
            informative |= view.described()
        for grown in new.relations.values() if edges_describe else ():
            informative |= np.diff(grown.to_old.indptr) + np.diff(grown.among_new.indptr) > 0
        if informative.all() or not new.relations:
            return informative
        grown = self.joined_graph(new)
        return _joined_to(informative | (grown.to_old @ self._anchors > 0), grown.among_new)

    def admit(self, new: NewNodes) -> Arrivals:
        count, relations = len(new.node_ids), {}
        for name, old in self.task.relations.items():
            nodes = self.task.nodes
            rows = sparse.csr_array((count, nodes + count), dtype=np.float32)
            if edges := new.edges.get(name):
                most = np.float64(self.rules.times_the_heaviest_edge * self._heaviest[name])
                weights = np.minimum(edges.weights, most)
                grown = build_adjacency(edges.sources, edges.targets, weights, nodes + count)
                rows = grown.matrix[nodes:]
            relations[name] = GrownGraph(old, rows[:, :nodes], rows[:, nodes:])
        return Arrivals(count, new.views, self._normalized(new.views), relations, new.edges)

    def joined_graph(self, new: Arrivals) -> GrownGraph:
        if self.built:
            return link(self.built, joined_points(list(new.views.values())), self._points)
        graphs = new.relations.values()
        to_old = reduce(operator.add, (graph.to_old for graph in graphs))
        among_new = reduce(operator.add, (graph.among_new for graph in graphs))
        return GrownGraph(self.adjacency, to_old, among_new)


def _joined_to(nodes: Bools, adjacency: Sparse) -> Bools:
    # The graph is symmetric, and "strong" spares a transposed copy of it.
    _, components = connected_components(adjacency, connection="strong")
    return np.isin(components, components[nodes])


def link(built: BuiltGraph, new: View, old: View) -> GrownGraph:
    """New rows are joined to their nearest old rows only, so none sways another's edges."""
    count = new.values.shape[0]
    no_edges = sparse.csr_array((count, count), dtype=np.float32)
    return GrownGraph(built.adjacency(), built.rule.link(new, old, threads=1), no_edges)
