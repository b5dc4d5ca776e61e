"""How often a set of answers is right, judged by held-out answers of the same kind."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.methods.auto.scores import decide


@dataclass(frozen=True)
class Rate:
    """A share of right answers, known as well as `trials` independent checks would tell it."""

    value: float
    trials: float

    def quantile(self, level: float) -> float:
        """Jeffreys's."""
        right = self.value * self.trials
        return float(betaincinv(right + 0.5, self.trials - right + 0.5, level))

    def interval(self) -> tuple[float, float]:
        """90%."""
        return min(self.value, self.quantile(0.05)), max(self.value, self.quantile(0.95))

    def lower_bound(self) -> float:
        """One-sided, 90%: Clopper and Pearson's, which errs on the safe side."""
        right = self.value * self.trials
        return float(betaincinv(right, self.trials - right + 1, 0.1)) if right > 0 else 0.0


@dataclass(frozen=True, eq=False)
class Evidence:
    truth: Ints
    answers: Ints
    confidence: Floats
    right: Bools
    weights: Floats
    """Labels picked evenly by class are no random sample. These restore the classes' sizes."""

    @classmethod
    def of(
        cls, probabilities: Floats, truth: Ints, class_shares: Floats, costs: Floats | None = None
    ) -> Self:
        answers, confidence = decide(probabilities, costs)
        weights = class_shares[truth] / np.bincount(truth)[truth] + 1e-12
        return cls(truth, answers, confidence, answers == truth, weights)

    def with_misses(self, probabilities: Floats, beside: int, costs: Floats | None) -> Self:
        """Adds the answers for val nodes of a class that was never learned, which are all wrong.

        They weigh what they do among the val labels, `beside` that many others. Val labels of such
        classes alone tell nothing of their share, so each then weighs as any other check does.
        """
        count, (answers, confidence) = len(probabilities), decide(probabilities, costs)
        weight = self.weights.sum() / (beside or len(self.weights)) if len(self.weights) else 1
        return type(self)(
            np.r_[self.truth, np.full(count, UNLABELED)],
            np.r_[self.answers, answers],
            np.r_[self.confidence, confidence],
            np.r_[self.right, np.zeros(count, bool)],
            np.r_[self.weights, np.full(count, weight)],
        )

    def rate(self, confidence: Floats, alike: Bools, unchecked: float = 0) -> Rate:
        """For answers with this confidence, given which held-out answers are `alike`.

        It is their mean confidence, less what the held-out confidence overstated. `unchecked` is
        their share that names a class of which no label was held out.
        """
        claimed = float(confidence.mean(dtype=np.float64))
        weights = self.weights[alike]
        if not len(weights):
            return Rate(claimed, 0)
        overstated = np.average(self.confidence[alike] - self.right[alike], weights=weights)
        checks = weights.sum() ** 2 / (weights**2).sum()
        # The answers being judged are a finite sample too, and the unchecked may all err together.
        trials = 1 / (1 / checks + 1 / len(confidence) + unchecked**2)
        return Rate(float(np.clip(claimed - overstated, 0, 1)), float(trials))

    def accuracy(self) -> float | None:
        return float(np.average(self.right, weights=self.weights)) if len(self.right) else None
