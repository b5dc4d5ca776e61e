"""The given labels, spread by personalised PageRank and divided by each class's total."""

from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.saved.records import Array

_STEPS, _TELEPORT = 30, 0.1


class SavedSeeds(SavedCandidate):
    """The labels themselves are the dataset's, and are spread afresh around new nodes."""

    kind: Literal["seeds"] = "seeds"
    class_mass: Array
    steps: int = 30
    teleport: float = 0.1

    def scores(self, vicinity: Vicinity) -> Floats:
        count = vicinity.new.count
        targets = np.r_[np.full(count, UNLABELED), vicinity.data.task.train[vicinity.old_nodes]]
        seeds = _seeds(targets, vicinity.classes)
        mass = vicinity.spaces.diffuse(seeds, self.steps, self.teleport)
        return _scores(mass[:count] / self.class_mass)


class LabelPropagation(Candidate):
    name = "label_propagation"
    saved_form = SavedSeeds
    usual_prior = 0.3

    def fit(self, bench: Workbench) -> Fit:
        scores = np.empty((*bench.targets.shape, bench.classes), np.float32)
        totals = []
        for run, targets in enumerate(bench.targets):
            mass = bench.spaces.diffuse(_seeds(targets, bench.classes), _STEPS, _TELEPORT)
            totals.append(mass.sum(0, np.float64).astype(np.float32))
            scores[run] = _scores(mass / totals[-1])
            bench.context.progress(self.name, (run + 1) / len(scores))
        return Fit(scores, SavedSeeds(class_mass=totals[0], steps=_STEPS, teleport=_TELEPORT))


def _seeds(targets: Ints, classes: int) -> Floats:
    seeds: Floats = (targets[:, None] == np.arange(classes)).astype(np.float32)
    return seeds


def _scores(mass: Floats) -> Floats:
    """The square root keeps one near label from drowning the other candidates."""
    mass = mass + 1e-20
    scores: Floats = np.sqrt(mass / mass.sum(1, keepdims=True))
    return scores
