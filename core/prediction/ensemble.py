"""A stored `auto` model, run on the surroundings of new nodes."""

from collections.abc import Callable
from functools import cache

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.edges import in_unit
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.inference import infer
from graphlabel.core.engine.networks.appnp import APPNPNetwork
from graphlabel.core.engine.ops import Ops
from graphlabel.core.methods.auto.candidates import mass_scores, ridge_scores, spread_seeds
from graphlabel.core.methods.auto.linear import Linear
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.methods.auto.spaces import HOPS, Encoder, Spaces
from graphlabel.core.prediction.known import Arrivals, Known
from graphlabel.core.prediction.networks import RestoredViews
from graphlabel.core.prediction.saved_models import (
    SavedCandidate,
    SavedEnsemble,
    SavedPerceptron,
    SavedRidge,
    SavedSeeds,
    SavedViews,
    Space,
)
from graphlabel.core.prediction.surroundings import nearby, settle, stack_rows


class RestoredEnsemble:
    def __init__(self, saved: SavedEnsemble, known: Known, ops: Ops) -> None:
        self._saved, self._known, self._ops = saved, known, ops
        self._encoder = Encoder(known.scalers)
        self._features = self._encoder.apply(known.task.views) if known.task.views else None

    def probabilities(self, new: Arrivals) -> Floats:
        grown = self._known.joined_graph(new)
        nodes = nearby([grown], HOPS)
        adjacency = in_unit(grown.cut(nodes), self._saved.edge_unit)
        features = None
        if self._features is not None:
            features = stack_rows(self._encoder.apply(new.raw_views), self._features[nodes])

        def positions() -> Floats:
            assert self._saved.positions is not None
            old = self._saved.positions[nodes]
            return np.vstack([settle(adjacency, old), old])

        diffuse, centers = Diffusion(adjacency, self._ops, threads=1), dict(self._saved.centers)
        axes = self._saved.axes
        spaces = Spaces(features, axes, positions, adjacency, diffuse, centers, new.count)
        graphs = cache(lambda space: Graph(spaces[space], adjacency, self._ops))
        logits = self._saved.bias + sum(
            member.weight * self._scores(member.candidate, spaces, graphs, new, nodes)[: new.count]
            for member in self._saved.members
        )
        return softmax(logits).astype(np.float32)

    def _scores(
        self,
        saved: SavedCandidate,
        spaces: Spaces,
        graphs: Callable[[Space], Graph],
        new: Arrivals,
        nodes: Ints,
    ) -> Floats:
        classes = len(self._saved.bias)
        match saved:
            case SavedRidge(propagated=False):
                # A product over all rows would wake BLAS's threads, which stall on a busy machine.
                return Linear(saved.weights, saved.bias)(spaces[saved.space][: new.count])
            case SavedRidge():
                return ridge_scores(saved, spaces[saved.space], spaces)
            case SavedSeeds():
                targets = np.r_[np.full(new.count, UNLABELED), self._known.task.train[nodes]]
                return mass_scores(spread_seeds(targets, classes, spaces) / saved.class_mass)
            case SavedPerceptron():
                network = APPNPNetwork(saved.model, graphs(saved.space), classes)
                runs = infer(network, saved.weights, new.count)
            case SavedViews():
                runs = RestoredViews(saved, self._known, self._ops).log_probabilities(new).sum(0)
        scores: Floats = runs[0]
        return scores
