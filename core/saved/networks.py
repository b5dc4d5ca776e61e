"""Stored networks, run on the surroundings of new nodes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.special import softmax

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.edges import in_unit
from graphlabel.core.data.view_rows import stack_rows
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.inference import infer
from graphlabel.core.engine.networks import build_network
from graphlabel.core.engine.networks.per_view import view_networks
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.model import Answerer, SavedMethod
from graphlabel.core.saved.records import Array, BuiltGraph
from graphlabel.core.saved.surroundings import GrownGraph, nearby
from graphlabel.core.specs.methods import MultiViewSpec
from graphlabel.core.specs.networks import ModelSpec

# Of every architecture that has no `hops`.
_LAYERS = 2


class SavedNetwork(SavedMethod):
    """The mean probabilities of its runs."""

    kind: Literal["network"] = "network"
    model: ModelSpec
    weights: Mapping[str, Array]

    def restore(self, data: TrainingData) -> Answerer:
        def probabilities(new: Arrivals) -> Floats:
            grown = data.joined_graph(new)
            nodes = nearby([grown], getattr(self.model, "hops", _LAYERS), data.rules)
            graph = Graph(_features(data, new, nodes), grown.cut(nodes), ops_for("cpu"))
            network = build_network(self.model, graph, len(data.task.classes))
            mean: Floats = np.exp(infer(network, self.weights, new.count)).mean(0)
            return mean

        return probabilities


def _features(data: TrainingData, new: Arrivals, nodes: Ints) -> Matrix:
    if views := data.views:
        return side_by_side(
            [stack_rows(new.views[name].values, views[name].values[nodes]) for name in views]
        )
    # Each old node was its own feature. A new one has none, and answers as its neighbours do.
    known = np.r_[new.stand_ins.originals, nodes]
    rows = new.strangers + np.arange(len(known))
    shape = new.count + len(nodes), data.task.nodes
    return sparse.csr_array((np.ones(len(known), np.float32), (rows, known)), shape)


class SavedViews(SavedMethod):
    """A network for each view, and a graph for each uploaded view, in the dataset's order."""

    kind: Literal["views"] = "views"
    spec: Annotated[MultiViewSpec, Field(discriminator="method")]
    graphs: Sequence[BuiltGraph]
    weights: Sequence[Mapping[str, Array]]

    def restore(self, data: TrainingData) -> Answerer:
        return lambda new: softmax(self.log_probabilities(data, new).max(0), axis=2).mean(0)

    def log_probabilities(self, data: TrainingData, new: Arrivals) -> Floats:
        """[views, runs, new nodes, classes]."""
        # Only the shape of the labels matters here: a network is built for its classes.
        targets = np.array([len(data.task.classes) - 1])
        sources = self._sources(data, new)
        networks = view_networks(sources, self.spec, targets, targets, ops_for("cpu")).values()
        pairs = zip(networks, self.weights, strict=True)
        return np.stack([infer(network, weights, new.count) for network, weights in pairs])

    def _sources(self, data: TrainingData, new: Arrivals) -> Sources:
        """In the order and under the names that `Sources.of` gave them."""
        views = data.views
        built = dict(zip(views, self.graphs, strict=True))
        linked = {n: data.link(built[n], new.views[n], views[n], new.stand_ins) for n in views}
        # One hop more than the layers, since a union of graphs has degrees of its own.
        nodes = nearby([*linked.values(), *new.relations.values()], _LAYERS + 1, data.rules)
        features = {n: stack_rows(new.views[n].values, views[n].values[nodes]) for n in views}
        edge_rows = None
        if len(views) < 2:
            grown = data.joined_graph(new)
            edge_rows = in_unit(stack_rows(grown.to_old, grown.old[nodes]), data.mean_edge_weight)

        def cut(graphs: Mapping[str, GrownGraph]) -> dict[str, Matrix]:
            return {name: graph.cut(nodes) for name, graph in graphs.items()}

        rules = {name: graph.rule for name, graph in built.items()}
        return Sources.named(features, cut(linked), rules, cut(new.relations), edge_rows)
