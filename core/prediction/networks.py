"""Stored networks, run on the surroundings of new nodes."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.edges import in_unit, mean_weight
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.inference import infer
from graphlabel.core.engine.networks import build_network
from graphlabel.core.engine.ops import Ops
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.methods.co_gcn import view_networks
from graphlabel.core.prediction.known import Arrivals, Known, link
from graphlabel.core.prediction.saved_models import SavedNetwork, SavedViews
from graphlabel.core.prediction.surroundings import GrownGraph, nearby, stack_rows

_LAYERS = 2


class RestoredNetwork:
    def __init__(self, saved: SavedNetwork, known: Known, ops: Ops) -> None:
        self._saved, self._known, self._ops = saved, known, ops

    def probabilities(self, new: Arrivals) -> Floats:
        model, grown = self._saved.model, self._known.joined_graph(new)
        nodes = nearby([grown], getattr(model, "hops", _LAYERS))
        graph = Graph(self._features(new, nodes), grown.cut(nodes), self._ops)
        network = build_network(model, graph, len(self._known.task.classes))
        mean: Floats = np.exp(infer(network, self._saved.weights, new.count)).mean(0)
        return mean

    def _features(self, new: Arrivals, nodes: Ints) -> Matrix:
        views = self._known.views
        if views:
            return side_by_side(
                [stack_rows(new.views[n].values, views[n].values[nodes]) for n in views]
            )
        # Each old node was its own feature. A new one has none, and answers as its neighbours do.
        rows = new.count + np.arange(len(nodes))
        shape = new.count + len(nodes), self._known.task.nodes
        return sparse.csr_array((np.ones(len(nodes), np.float32), (rows, nodes)), shape)


class RestoredViews:
    def __init__(self, saved: SavedViews, known: Known, ops: Ops) -> None:
        self._saved, self._known, self._ops = saved, known, ops

    def probabilities(self, new: Arrivals) -> Floats:
        mean: Floats = softmax(self.log_probabilities(new).max(0), axis=2).mean(0)
        return mean

    def log_probabilities(self, new: Arrivals) -> Floats:
        """[views, runs, new nodes, classes]."""
        sources, classes = self._sources(new), len(self._known.task.classes)
        # Only the shape of the labels matters here: a network is built for its classes.
        targets = np.array([classes - 1])
        networks = view_networks(sources, self._saved.spec, targets, targets, self._ops).values()
        pairs = zip(networks, self._saved.weights, strict=True)
        return np.stack([infer(network, weights, new.count) for network, weights in pairs])

    @cached_property
    def _edge_unit(self) -> float:
        return mean_weight(self._known.adjacency)

    def _sources(self, new: Arrivals) -> Sources:
        """In the order and under the names that `Sources.of` gave them."""
        views = self._known.views
        built = dict(zip(views, self._saved.graphs, strict=True))
        linked = {name: link(built[name], new.views[name], views[name]) for name in views}
        # One hop more than the layers, since a union of graphs has degrees of its own.
        nodes = nearby([*linked.values(), *new.relations.values()], _LAYERS + 1)
        features = {n: stack_rows(new.views[n].values, views[n].values[nodes]) for n in views}
        edge_rows = None
        if len(views) < 2:
            grown = self._known.joined_graph(new)
            edge_rows = in_unit(stack_rows(grown.to_old, grown.old[nodes]), self._edge_unit)

        def cut(graphs: Mapping[str, GrownGraph]) -> dict[str, Matrix]:
            return {name: graph.cut(nodes) for name, graph in graphs.items()}

        rules = {name: graph.rule for name, graph in built.items()}
        return Sources.named(features, cut(linked), rules, cut(new.relations), edge_rows)
