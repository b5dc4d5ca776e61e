"""Ridge regression onto the labels, in each of the spaces."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.spaces import Space, Spaces
from graphlabel.core.methods.auto.learners.ridge import Linear, ridge
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint

# Each holds a few arrays of [nodes, classes], and two float64 copies of the labelled rows.
_MOST_SOLVED_AT_ONCE = 3
_LARGEST_SYSTEM = 3000


class SavedRidge(SavedCandidate):
    kind: Literal["ridge"] = "ridge"
    space: Space
    propagated: bool
    weights: Array
    bias: Array

    def on(self, values: Matrix, spaces: Spaces) -> Floats:
        scores = Linear(self.weights, self.bias)(values)
        if not self.propagated:
            return scores
        return spaces.diffuse(scores, spaces.geometry.hops, spaces.geometry.teleport)

    def scores(self, vicinity: Vicinity) -> Floats:
        values, count = vicinity.spaces[self.space], vicinity.new.count
        # A product over all rows would wake BLAS's threads, which stall on a busy machine.
        return self.on(values if self.propagated else values[:count], vicinity.spaces)[:count]


class Ridge(Candidate):
    saved_form = SavedRidge
    propagated = False

    @property
    def space(self) -> Space:
        """A node's own features, or their compact form if the system would be too large."""
        shape = self.job.shape
        columns = sum(view.dimensions for view in shape.views)
        return "features" if min(columns, shape.train) <= _LARGEST_SYSTEM else "compact"

    def solve(self, values: Matrix, targets: Ints, classes: int) -> Linear:
        return ridge(values, targets, classes)

    def memory(self, sizes: Footprint) -> int:
        shape = self.job.shape
        widest = max(sizes.features, 7 * sizes.columns(self.job.dimensions) // 3)
        return 4 * _MOST_SOLVED_AT_ONCE * widest * shape.train // shape.nodes

    def fit(self, bench: Workbench) -> Fit:
        values = bench.spaces[self.space]

        def fit_run(targets: Ints) -> SavedRidge:
            model = self.solve(values, targets, bench.classes)
            return SavedRidge(space=self.space, propagated=self.propagated, **vars(model))

        with ThreadPoolExecutor(min(bench.context.threads, _MOST_SOLVED_AT_ONCE)) as pool:
            models = list(pool.map(fit_run, bench.targets))
        scores = np.empty((*bench.targets.shape, bench.classes), np.float32)
        for run, model in enumerate(models):
            scores[run] = model.on(values, bench.spaces)
            bench.context.progress(self.name, (run + 1) / len(scores))
        return Fit(scores, models[0])


class OwnRidge(Ridge):
    name = "ridge"
    teaches = True

    @property
    def uses_graph(self) -> bool:
        """Without features, positions in the graph stand in for them."""
        return not self.job.shape.views


class PropagatedRidge(Ridge):
    name = "ridge_propagated"
    propagated = True


class SmoothedRidge(Ridge):
    name = "ridge_smoothed"
    space: Space = "smoothed"
    teaches = True


class ConvolvedRidge(Ridge):
    name = "ridge_convolved"
    space: Space = "convolved"
    usual_prior = 0.7


class NeighborhoodRidge(Ridge):
    name = "ridge_neighborhood"
    space: Space = "neighborhood"
    usual_prior = 0.3


class PositionRidge(Ridge):
    name = "ridge_position"
    space: Space = "position"
    usual_prior = 0.3

    @property
    def applies(self) -> bool:
        return bool(self.job.shape.views) and not self.job.is_large
