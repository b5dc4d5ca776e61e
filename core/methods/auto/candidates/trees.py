"""Forests and boosted trees on a node's profile."""

from abc import abstractmethod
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
from graphlabel.core.methods.auto.learners.trees import (
    GrownTrees,
    Trees,
    from_boosting,
    from_forest,
)
from graphlabel.core.specs.footprint import Footprint

_FEWEST_LABELS, _MOST_LABELS = 30, 20_000
_MOST_LEAVES = 1000


class SavedTrees(SavedCandidate):
    kind: Literal["trees"] = "trees"
    trees: Trees
    floor: float | None
    """Added to a forest's probabilities before their logarithm. None if the totals are logits."""

    def from_totals(self, totals: Floats) -> Floats:
        return totals if self.floor is None else np.log(totals + np.float32(self.floor))

    def scores(self, vicinity: Vicinity) -> Floats:
        return self.from_totals(self.trees.totals(vicinity.profiles.whole))


class TreeCandidate(Candidate):
    saved_form = SavedTrees
    reads_profiles = True
    usual_prior = 2
    cost = 4
    most_classes = 50
    """Every leaf holds a value for every class."""

    @property
    def applies(self) -> bool:
        """A handful of labels suits trees only where edges' summaries are all there is to go by."""
        shape = self.job.shape
        has_labels = shape.train >= _FEWEST_LABELS or bool(shape.edge_rows)
        return self.job.has_profiles and has_labels and shape.train_classes <= self.most_classes

    def memory(self, sizes: Footprint) -> int:
        return 2 * sizes.columns(self.job.profile_columns)

    @abstractmethod
    def grow(self, rows: Floats, targets: Ints, seed: int) -> GrownTrees: ...

    def floor(self, classes: int) -> float | None:
        return 0.04 / classes

    def fit(self, bench: Workbench) -> Fit:
        from sklearn import config_context

        values, seed = bench.profiles.whole, self.job.spec.seed % 2**32

        def fit_run(targets: Ints) -> GrownTrees:
            nodes = _some_of_each_class(targets, np.random.default_rng(seed))
            # On a small table, checking each tree's inputs takes longer than growing it.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                return self.grow(values[nodes], targets[nodes], seed)

        grown = bench.for_each_run(fit_run)
        saved = SavedTrees(trees=grown[0].arrays, floor=self.floor(bench.classes))
        totals = (
            trees.totals(values[bench.nodes_to_score(run)]) for run, trees in enumerate(grown)
        )
        return Fit([saved.from_totals(each) for each in totals], saved)


def _some_of_each_class(targets: Ints, random: np.random.Generator) -> Ints:
    nodes = random.permutation(np.flatnonzero(targets != UNLABELED))
    first_of_each = np.unique(targets[nodes], return_index=True)[1]
    return np.union1d(nodes[:_MOST_LABELS], nodes[first_of_each])


def _forest_options(labels: int, seed: int, usual_leaf: int) -> dict[str, int]:
    smallest_leaf = max(1 if labels < 80 else usual_leaf, labels // _MOST_LEAVES)
    return {"n_estimators": 100, "min_samples_leaf": smallest_leaf, "random_state": seed}


class RandomForest(TreeCandidate):
    name = "random_forest"

    def grow(self, rows: Floats, targets: Ints, seed: int) -> GrownTrees:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(**_forest_options(len(rows), seed, usual_leaf=4))
        return from_forest(forest.fit(rows, targets))


class ExtraTrees(TreeCandidate):
    """Splits at random places draw smoother boundaries, which suits a few measured columns."""

    name = "extra_trees"

    @property
    def applies(self) -> bool:
        return super().applies and self.job.spec.effort != "fast"

    def grow(self, rows: Floats, targets: Ints, seed: int) -> GrownTrees:
        from sklearn.ensemble import ExtraTreesClassifier

        forest = ExtraTreesClassifier(**_forest_options(len(rows), seed, usual_leaf=2))
        return from_forest(forest.fit(rows, targets))


class BoostedTrees(ExtraTrees):
    name = "boosted_trees"
    most_classes = 10

    def floor(self, classes: int) -> None:
        return None

    def grow(self, rows: Floats, targets: Ints, seed: int) -> GrownTrees:
        from sklearn.ensemble import GradientBoostingClassifier

        boosting = GradientBoostingClassifier(
            n_estimators=100 if len(rows) < 1000 else 200,
            learning_rate=0.05,
            max_depth=4 if len(rows) < 1000 else 5,
            subsample=0.6 if len(rows) >= 20 else 1,
            max_features="sqrt",
            min_samples_leaf=int(np.clip(len(rows) // 8, 1, 10)),
            random_state=seed,
        )
        return from_boosting(boosting.fit(rows, targets))
