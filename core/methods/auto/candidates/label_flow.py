"""The labels one and two steps away, along the edges and against them, and what they imply.

Label propagation assumes that a node has its neighbours' class. Here a logistic regression learns
which classes point to which. No node's own label is among its inputs, even by way of a neighbour.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.sides import Side
from graphlabel.core.methods.auto.learners.logistic import logistic
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear
from graphlabel.core.methods.auto.scores import one_hot
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint

_MOST_CLASSES = 30
_MOST_SIDES = 4


class SavedLabelFlow(SavedCandidate):
    kind: Literal["label_flow"] = "label_flow"
    class_shares: Array
    passed_on: Sequence[Array]
    """For each side that is read, the mean label of each old node's neighbours."""
    weights: Array
    bias: Array

    def scores(self, vicinity: Vicinity) -> Floats:
        profiles = vicinity.profiles
        assert profiles.old is not None
        sides, reached = profiles.sides[: len(self.passed_on)], profiles.old[1]
        labels = one_hot(vicinity.data.task.train[reached], vicinity.classes)
        labels = np.pad(labels, [(0, vicinity.new.count), (0, 0)])
        passed_on = [
            np.vstack([old[reached], side.mean_of_neighbors(labels)])
            for old, side in zip(self.passed_on, sides, strict=True)
        ]
        counts = [side.links @ values for side in sides for values in (labels, *passed_on)]
        return Linear(self.weights, self.bias)(_surprises(counts, self.class_shares))


class LabelFlow(Candidate):
    name = "label_flow"
    saved_form = SavedLabelFlow
    reads_profiles = True
    usual_prior = 0.3

    @property
    def applies(self) -> bool:
        job, shape = self.job, self.job.shape
        return bool(shape.edges) and shape.train_classes <= _MOST_CLASSES and not job.is_large

    def memory(self, sizes: Footprint) -> int:
        sides = min(_MOST_SIDES, 2 * self.job.shape.relations)
        return 3 * Workbench.MOST_RUNS_AT_ONCE * sides * (sides + 1) * sizes.probabilities

    def fit(self, bench: Workbench) -> Fit:
        sides = bench.profiles.sides[:_MOST_SIDES]
        echoes = [
            [np.zeros((1, 1), np.float32), *(_echo(first, second) for second in sides)]
            for first in sides
        ]

        def fit_run(targets: Ints) -> tuple[Floats, SavedLabelFlow]:
            labels = one_hot(targets, bench.classes)
            passed_on = [side.mean_of_neighbors(labels) for side in sides]
            counts = [
                np.maximum(side.links @ values - echo * labels, 0)
                for side, of_side in zip(sides, echoes, strict=True)
                for values, echo in zip((labels, *passed_on), of_side, strict=True)
            ]
            shares = labels.sum(0) / labels.sum()
            values = _surprises(counts, shares)
            model = logistic(Examples(values, targets, bench.classes), looseness=1)
            saved = SavedLabelFlow(class_shares=shares, passed_on=passed_on, **vars(model))
            return model(values), saved

        scores, saved = zip(*bench.for_each_run(fit_run), strict=True)
        return Fit(scores, saved[0])


def _echo(first: Side, second: Side) -> Floats:
    """How much of a node's own label comes back to it over these two steps."""
    back = second.links.multiply(1 / np.maximum(second.degrees, 1)[:, None]).T
    echo: Floats = first.links.multiply(back).sum(1)[:, None]
    return echo


def _surprises(counts: Sequence[Floats], shares: Floats) -> Floats:
    """How far each class's share of the labels in reach lies from its share of all labels."""
    parts = [(each + shares) / (each.sum(1, keepdims=True) + 1) - shares for each in counts]
    surprises: Floats = np.hstack(parts).round(5)
    return surprises
