"""The given labels, spread by personalised PageRank and divided by each class's total."""

from typing import Literal

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.scores import one_hot
from graphlabel.core.saved.records import Array

_STEPS, _TELEPORT = 30, 0.1


class SavedSeeds(SavedCandidate):
    """The labels themselves are the dataset's, and are spread afresh around new nodes."""

    kind: Literal["seeds"] = "seeds"
    class_mass: Array
    steps: int = 30
    teleport: float = 0.1

    def scores(self, vicinity: Vicinity) -> Floats:
        new, count = vicinity.new, vicinity.new.count
        known = np.r_[new.stand_ins.originals, vicinity.old_nodes]
        targets = np.r_[np.full(new.strangers, UNLABELED), vicinity.data.task.train[known]]
        seeds = one_hot(targets, vicinity.classes)
        mass = vicinity.spaces.diffuse(seeds, self.steps, self.teleport)
        return _scores(mass[:count] / self.class_mass)


class LabelPropagation(Candidate):
    name = "label_propagation"
    saved_form = SavedSeeds
    usual_prior = 0.3

    def fit(self, bench: Workbench) -> Fit:
        scores, totals = [], []
        for run, targets in enumerate(bench.targets):
            mass = bench.spaces.diffuse(one_hot(targets, bench.classes), _STEPS, _TELEPORT)
            totals.append(mass.sum(0, np.float64).astype(np.float32))
            scores.append(_scores(mass[bench.nodes_to_score(run)] / totals[-1]))
            bench.context.progress(self.name, (run + 1) / len(bench.targets))
        return Fit(scores, SavedSeeds(class_mass=totals[0], steps=_STEPS, teleport=_TELEPORT))


def _scores(mass: Floats) -> Floats:
    """The square root keeps one near label from drowning the other candidates."""
    mass = mass + 1e-20
    scores: Floats = np.sqrt(mass / mass.sum(1, keepdims=True))
    return scores
