"""A regression on what related tables say, and labels that spread through shared rows."""

from abc import abstractmethod
from typing import ClassVar, Literal
from weakref import WeakKeyDictionary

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
from graphlabel.core.methods.auto.related.class_names import with_class_names
from graphlabel.core.methods.auto.related.inputs import RelatedInputs
from graphlabel.core.methods.auto.related.regression import BlockWeights, regress
from graphlabel.core.methods.auto.related.relevance import Relevance, relevance
from graphlabel.core.methods.auto.related.spreading import Spread, spread, spread_regression
from graphlabel.core.methods.auto.scores import class_weights, one_hot
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint

_STEPS, _TELEPORT = 6, 0.2

# All three candidates start from the same fit, for each run's labelled nodes.
_fits: WeakKeyDictionary[RelatedInputs, dict[bytes, tuple[Relevance, BlockWeights]]]
_fits = WeakKeyDictionary()


def _regression(bench: Workbench, targets: Ints) -> tuple[Relevance, BlockWeights]:
    nodes, fits = np.flatnonzero(targets != UNLABELED), _fits.setdefault(bench.related, {})
    if (key := nodes.tobytes()) not in fits:
        blocks, answers = bench.related.blocks, one_hot(targets[nodes], bench.classes)
        found = relevance(blocks, nodes, answers)
        weights = class_weights(targets, bench.classes)[targets[nodes]]
        linear = regress(blocks, found, nodes, answers, weights)
        if (names := bench.related.class_names) is not None:
            linear = with_class_names(linear, blocks, names, nodes, answers)
        fits[key] = found, linear
    return fits[key]


class SavedRelated(SavedCandidate):
    @abstractmethod
    def on(self, related: RelatedInputs, nodes: Ints | slice) -> Floats: ...

    def scores(self, vicinity: Vicinity) -> Floats:
        assert vicinity.related
        return self.on(vicinity.related, slice(None))


class SavedRelatedRidge(SavedRelated):
    kind: Literal["related_ridge"] = "related_ridge"
    linear: BlockWeights
    spread: Spread | None = None

    def on(self, related: RelatedInputs, nodes: Ints | slice) -> Floats:
        blocks = related.rows(nodes)
        own = self.linear.of(blocks)
        return own + self.spread.of(blocks) if self.spread else own


class SavedSharedLabels(SavedRelated):
    kind: Literal["shared_labels"] = "shared_labels"
    spread: Spread
    class_mass: Array
    floor: float
    """A node that less than this reaches leans little to any class."""

    def on(self, related: RelatedInputs, nodes: Ints | slice) -> Floats:
        mass = self.spread.of(related.rows(nodes)) / self.class_mass + np.float32(self.floor)
        scores: Floats = np.sqrt(mass / mass.sum(1, keepdims=True))
        return scores


class RelatedRidge(Candidate):
    name = "ridge_related"
    saved_form: ClassVar[type[SavedCandidate]] = SavedRelatedRidge
    reads_profiles = True
    cost = 3

    @property
    def applies(self) -> bool:
        return bool(self.job.related)

    @property
    def prior(self) -> float:
        return 2

    def memory(self, sizes: Footprint) -> int:
        return Workbench.MOST_RUNS_AT_ONCE * (100 * 2**20 + 5 * sizes.probabilities)

    def fit_run(self, bench: Workbench, targets: Ints) -> SavedRelated:
        return SavedRelatedRidge(linear=_regression(bench, targets)[1])

    def fit(self, bench: Workbench) -> Fit:
        def fit_and_score(targets: Ints) -> tuple[Floats, SavedRelated | None]:
            model, is_first = self.fit_run(bench, targets), np.shares_memory(targets, first)
            scores = model.on(bench.related, bench.nodes_to_score(0 if is_first else 1))
            # A model has a value for each shared row, so those of the folds are not kept.
            return scores, model if is_first else None

        first = bench.targets[0]
        scores, models = zip(*bench.for_each_run(fit_and_score), strict=True)
        return Fit(scores, models[0])


class SpreadRidge(RelatedRidge):
    """The regression's scores, averaged among the nodes that share rows."""

    name = "ridge_related_spread"
    prior = 4

    def fit_run(self, bench: Workbench, targets: Ints) -> SavedRelated:
        found, linear = _regression(bench, targets)
        spread = spread_regression(bench.related, found, linear)
        return SavedRelatedRidge(linear=linear, spread=spread)


class SharedLabels(RelatedRidge):
    name = "shared_labels"
    saved_form = SavedSharedLabels
    prior = 1

    def fit_run(self, bench: Workbench, targets: Ints) -> SavedRelated:
        related, seeds = bench.related, one_hot(targets, bench.classes)
        settled = spread(related, _regression(bench, targets)[0], seeds, _STEPS, _TELEPORT)
        mass = settled.of(related.rows(slice(None))).sum(0, np.float64).astype(np.float32)
        return SavedSharedLabels(spread=settled, class_mass=mass + 1e-20, floor=0.1 / len(seeds))
