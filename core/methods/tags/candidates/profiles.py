"""Models of a node's profile: a table's columns, and summaries of its edges and neighbours."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.candidates.profile_logistic import Landmarks, Scales
from graphlabel.core.methods.auto.learners.ridge import Linear
from graphlabel.core.methods.auto.learners.trees import Trees
from graphlabel.core.methods.tags.candidate import (
    SavedScorer,
    Scorer,
    TagBench,
    TagCandidate,
    TagFit,
)
from graphlabel.core.methods.tags.folds import lifts, tag_shares
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.methods.tags.learners.forest import forest
from graphlabel.core.methods.tags.learners.ridge import ridge
from graphlabel.core.saved.records import Array

_FEWEST_LABELS_FOR_TREES = 30
_MOST_TAGS_FOR_TREES = 100
_MOST_FORESTS = {"fast": 3, "balanced": 12, "best": 25}


class SavedProfileRidge(SavedScorer):
    kind: Literal["tags_profile"] = "tags_profile"
    scales: Scales
    landmarks: Landmarks | None
    weights: Array
    bias: Array

    def on(self, inputs: TagInputs) -> Scorer:
        profiles, linear = inputs.profiles.whole, Linear(self.weights, self.bias)
        return lambda nodes: linear(_rows(profiles[nodes], self.scales, self.landmarks))


def _rows(profiles: Floats, scales: Scales, landmarks: Landmarks | None) -> Floats:
    values = scales.apply(profiles)
    return landmarks.apply(values) if landmarks else values


class ProfileRidge(TagCandidate):
    name = "ridge_columns"
    saved_form: ClassVar[type[SavedScorer]] = SavedProfileRidge
    is_curved = False

    @property
    def applies(self) -> bool:
        return self.job.has_profiles

    @property
    def uses_graph(self) -> bool:
        return bool(self.job.shape.edges)

    @property
    def prior(self) -> float:
        return 0.3 if self.job.reads_sentences else 2

    def fit(self, bench: TagBench) -> TagFit:
        profiles = bench.inputs.profiles.whole
        scales, landmarks = Scales.fit(profiles), None
        if self.is_curved:
            landmarks = Landmarks.fit(scales.apply(profiles[:: 1 + len(profiles) // 20_000]))
        model, held_out = ridge(
            lambda nodes: _rows(profiles[nodes], scales, landmarks), bench.folds
        )
        return TagFit(
            SavedProfileRidge(scales=scales, landmarks=landmarks, **vars(model)), held_out
        )


class KernelRidge(ProfileRidge):
    name = "ridge_kernel"
    is_curved = True

    @property
    def applies(self) -> bool:
        return super().applies and not self.job.is_large


class SavedForests(SavedScorer):
    kind: Literal["tags_forests"] = "tags_forests"
    forests: Sequence[Trees]
    """Each is for the next few tags."""
    shares: Array

    def on(self, inputs: TagInputs) -> Scorer:
        return self.through([trees.totals for trees in self.forests], inputs)

    def through(self, forests: Sequence[Callable[[Floats], Floats]], inputs: TagInputs) -> Scorer:
        def scores(nodes: Ints) -> Floats:
            rows = inputs.profiles.whole[nodes]
            return lifts(np.hstack([totals(rows) for totals in forests]), self.shares)

        return scores


class Forests(ProfileRidge):
    """Tags that share a forest share its splits, so each gets as few companions as time allows."""

    name = "random_forest"
    saved_form = SavedForests
    cost = 6

    @property
    def applies(self) -> bool:
        shape = self.job.shape
        has_labels = shape.train >= _FEWEST_LABELS_FOR_TREES
        return super().applies and has_labels and shape.train_classes <= _MOST_TAGS_FOR_TREES

    def fit(self, bench: TagBench) -> TagFit:
        folds, spec, profiles = bench.folds, self.job.spec, bench.inputs.profiles.whole
        tags = np.arange(folds.tags.shape[1])
        groups = np.array_split(tags, min(len(tags), _MOST_FORESTS[spec.effort]))
        grown, held_out = [], []
        for number, group in enumerate(groups):
            truth, seed = folds.tags[:, group], (spec.seed + number) % 2**32
            # Pseudo-labels would give the hidden labels away, so a forest of its own checks those.
            trees, of_hidden = forest(profiles, truth, folds.trained, folds.hidden, seed)
            if len(folds.hidden) and len(folds.given) < len(folds.trained):
                of_hidden = forest(profiles, truth, folds.given, folds.hidden, seed)[1]
            grown.append(trees)
            held_out.append(of_hidden)
            bench.context.progress("", (number + 1) / len(groups))
        shares = tag_shares(folds.counts, len(folds.trained))
        saved = SavedForests(forests=[each.arrays for each in grown], shares=shares)
        faster = saved.through([each.totals for each in grown], bench.inputs)
        return TagFit(saved, lifts(np.hstack(held_out), shares), faster)
