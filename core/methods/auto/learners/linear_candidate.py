"""What the candidates that are linear in one of the spaces share, and their saved form."""

from typing import Literal

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.spaces import Space, Spaces
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear, ridge
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint

_LARGEST_SYSTEM = 3000


class SavedLinear(SavedCandidate):
    kind: Literal["ridge"] = "ridge"
    space: Space
    propagated: bool
    weights: Array
    bias: Array

    def on(self, values: Matrix, spaces: Spaces, nodes: Ints | slice) -> Floats:
        linear = Linear(self.weights, self.bias)
        if not self.propagated:
            return linear(values[nodes])
        return spaces.diffuse(linear(values), spaces.geometry.hops, spaces.geometry.teleport)[nodes]

    def scores(self, vicinity: Vicinity) -> Floats:
        return self.on(vicinity.spaces[self.space], vicinity.spaces, slice(vicinity.new.count))


class LinearCandidate(Candidate):
    saved_form = SavedLinear
    propagated = False

    @property
    def space(self) -> Space:
        """A node's own features, or their compact form if the system would be too large."""
        shape = self.job.shape
        columns = sum(view.dimensions for view in shape.views)
        return "features" if min(columns, shape.train) <= _LARGEST_SYSTEM else "compact"

    def solve(self, examples: Examples, values: Matrix) -> Linear:
        """`values` has a row for every node."""
        return ridge(examples)

    def memory(self, sizes: Footprint) -> int:
        """Each run that is being fitted holds two float64 copies of the labelled rows."""
        shape = self.job.shape
        widest = max(sizes.features, 7 * sizes.columns(self.job.dimensions) // 3)
        return 4 * Workbench.MOST_RUNS_AT_ONCE * widest * shape.train // shape.nodes

    def fit(self, bench: Workbench) -> Fit:
        values, names = bench.spaces[self.space], bench.spaces.class_names_in(self.space)

        def fit_run(targets: Ints) -> SavedLinear:
            model = self.solve(Examples(values, targets, bench.classes, names), values)
            return SavedLinear(space=self.space, propagated=self.propagated, **vars(model))

        models = bench.for_each_run(fit_run)
        has_pupils = self.teaches and self.job.spec.effort != "fast"
        scores = [
            model.on(values, bench.spaces, bench.nodes_to_score(run, has_pupils))
            for run, model in enumerate(models)
        ]
        return Fit(scores, models[0])
