"""The dataset that a model was trained on, prepared once, and new nodes joined to it."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphlabel.core.arrays import Bools, Ints, Sparse
from graphlabel.core.data.dataset import View
from graphlabel.core.data.edges import build_adjacency, mean_weight
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.new_nodes import NewEdges, NewNodes, join_edges
from graphlabel.core.data.related import NewRelatedRows
from graphlabel.core.data.task import Task
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.features.joining import joined_points, summed_relations
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.saved.records import BuiltGraph, JoiningRules
from graphlabel.core.saved.stand_ins import StandIns
from graphlabel.core.saved.surroundings import GrownGraph, nearby

# Enough to fill the room that `nearby` has, in a graph of nearest rows.
_HOPS_TO_LOOK_FOR_NEAREST = 12


@dataclass(frozen=True, eq=False)
class Arrivals:
    """New nodes, as the trained model's inputs."""

    count: int
    raw_views: Mapping[str, View]
    views: Mapping[str, View]
    """Normalised."""
    relations: Mapping[str, GrownGraph]
    edges: Mapping[str, NewEdges]
    """As they were sent. A relation with `EdgeRows` has those of the stand-ins too."""
    stand_ins: StandIns
    """The last of the `count` nodes."""
    related: NewRelatedRows = field(default_factory=NewRelatedRows)

    @property
    def strangers(self) -> int:
        """How many of the nodes are really new."""
        return self.count - len(self.stand_ins)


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
        informative[new.strangers :] |= self._anchors[new.stand_ins.originals]
        informative |= grown.to_old @ self._anchors > 0
        return _joined_to(informative, grown.among_new + grown.among_new.T)

    def admit(self, new: NewNodes, stand_ins: StandIns) -> Arrivals:
        """The views of `new` have a row for each new node, and then for each stand-in."""
        nodes, first_stand_in = self.task.nodes, self.task.nodes + len(new.node_ids)
        width, relations = first_stand_in + len(stand_ins), {}
        for name, old in self.task.relations.items():
            added = sparse.csr_array((first_stand_in, width), dtype=np.float32)
            if edges := new.edges.get(name):
                most = np.float64(self.rules.times_the_heaviest_edge * self._heaviest[name])
                weights = np.minimum(edges.weights, most)
                added = build_adjacency(edges.sources, edges.targets, weights, width).matrix
            copied = stand_ins.rows_in(old, width) + stand_ins.rows_in(added, width)
            rows = sparse.vstack([added[nodes:first_stand_in], copied], format="csr")
            relations[name] = GrownGraph(old, rows[:, :nodes], rows[:, nodes:], stand_ins)
        listed = dict(new.edges)
        for name, old_rows in self.task.edge_rows.items() if stand_ins else ():
            listed[name] = stand_ins.edges_among(old_rows, first_stand_in)
            if sent := new.edges.get(name):
                for more in (sent, stand_ins.edges_among(sent, first_stand_in)):
                    listed[name] = join_edges(more, listed[name])
        views = self._normalized(new.views)
        return Arrivals(width - nodes, new.views, views, relations, listed, stand_ins, new.related)

    def joined_graph(self, new: Arrivals) -> GrownGraph:
        if self.built:
            points = joined_points(list(new.views.values()))
            return self.link(self.built, points, self._points, new.stand_ins)
        graphs = new.relations.values()
        to_old = reduce(operator.add, (graph.to_old for graph in graphs))
        among_new = reduce(operator.add, (graph.among_new for graph in graphs))
        return GrownGraph(self.adjacency, to_old, among_new, new.stand_ins)

    def link(self, built: BuiltGraph, new: View, old: View, stand_ins: StandIns) -> GrownGraph:
        """New rows are joined to their nearest old rows only, so none sways another's edges."""
        count, adjacency = new.values.shape[0], built.adjacency()
        strangers, copies = np.split(np.arange(count), [count - len(stand_ins)])
        links = adjacency[stand_ins.originals]
        if stand_ins.are_altered:
            # A small change does not move a row far, so a large graph need not be searched whole.
            near: Ints = np.arange(self.task.nodes)
            if len(near) > self.rules.most_old_nodes:
                around = GrownGraph(adjacency, links, links[:, :0], stand_ins)
                near = nearby([around], _HOPS_TO_LOOK_FOR_NEAREST, self.rules)
            found = built.rule.link(rows_of(new, copies), rows_of(old, near), threads=1)
            links = sparse.csr_array((found.data, near[found.indices], found.indptr), links.shape)
        if len(strangers):
            found = built.rule.link(rows_of(new, strangers), old, threads=1)
            links = sparse.vstack([found, links], format="csr")
        no_edges = sparse.csr_array((count, count), dtype=np.float32)
        return GrownGraph(adjacency, links, no_edges, stand_ins)


def _joined_to(nodes: Bools, adjacency: Sparse) -> Bools:
    # The graph is symmetric, and "strong" spares a transposed copy of it.
    _, components = connected_components(adjacency, connection="strong")
    return np.isin(components, components[nodes])
