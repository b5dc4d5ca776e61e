"""From each tag's probability to a node's list, and the chance that the whole of it is right."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from graphlabel.core.arrays import Bools, Floats, Ints, Sparse
from graphlabel.core.methods.tags.weighing.regression import regress
from graphlabel.core.saved.records import Array, Record

_LOWEST_THRESHOLD = 0.1
_FALLBACK = 0.2
_ROUNDS = 5
# Held-out tags move the threshold from a half only as far as they outnumber this many.
_TRUSTED_TAGS = 5
_UNCALIBRATED = np.array([1.0, 0, 0, 0])
# How far, as standard deviations, a data set is expected to stray from that.
_STRAYING = (0.3, 1, 0.3, 1)


class ListRule(Record):
    thresholds: Array
    """The probability from which each tag is answered."""
    fallback: float | None
    """From this probability on, a node that reaches no threshold still gets its likeliest tag."""
    calibration: Array
    """The weights of `_confidence_terms`."""

    @classmethod
    def fit(cls, held_out: Floats, truth: Bools, costs: Floats, always_tagged: bool) -> Self:
        """`costs` are those of missing each tag, which divide the odds that it has to reach.

        `always_tagged` says that no labelled node is without tags.
        """
        threshold = best_threshold(held_out, truth)
        rule = cls(
            thresholds=threshold / (threshold + costs * (1 - threshold)),
            fallback=_FALLBACK if always_tagged else None,
            calibration=_UNCALIBRATED,
        )
        chosen = rule.choose(held_out)
        terms, right = _confidence_terms(held_out, chosen), (chosen == truth).all(1)
        spreads = np.diag(np.square(_STRAYING))
        prior = _UNCALIBRATED.copy()
        prior[-1] = -np.log(1 + len(truth)) if always_tagged else 0
        calibration = regress(terms, right, np.ones(len(right)), prior, spreads)
        return rule.model_copy(update={"calibration": calibration})

    def choose(self, probabilities: Floats) -> Bools:
        chosen: Bools = probabilities >= self.thresholds
        if self.fallback is not None:
            bare = np.flatnonzero(~chosen.any(1))
            # A tag that was made cheap to miss is not brought back this way.
            chances = probabilities[bare] * (self.thresholds <= 0.5)
            chosen[bare, chances.argmax(1)] = chances.max(1) >= self.fallback
        return chosen

    def confidence(self, probabilities: Floats, chosen: Bools) -> Floats:
        """A list is right no more often than its least sure tag, whether that is in it or not."""
        calibrated = expit(_confidence_terms(probabilities, chosen) @ self.calibration)
        least_sure = np.where(chosen, probabilities, 1 - probabilities).min(1, initial=1)
        confidence: Floats = np.minimum(calibrated, least_sure).astype(np.float32)
        return confidence


def best_threshold(probabilities: Floats, truth: Bools) -> float:
    """F1 is greatest when a tag is answered from half of that F1 (Lipton et al., 2014).

    That is steadier than trying every threshold on a few labels.
    """
    threshold = 0.5
    for _ in range(_ROUNDS):
        chosen = probabilities >= threshold
        right, both = (chosen & truth).sum(), chosen.sum() + truth.sum()
        threshold = max((right + _TRUSTED_TAGS) / (both + 2 * _TRUSTED_TAGS), _LOWEST_THRESHOLD)
    return float(threshold)


def _confidence_terms(probabilities: Floats, chosen: Bools) -> Floats:
    """Tags are not independent, so the product of their chances is only where this starts."""
    of_each = np.where(chosen, probabilities, 1 - probabilities)
    log_product = np.minimum(np.log(of_each + 1e-9).sum(1, np.float64), -1e-7)
    sizes = chosen.sum(1)
    odds = log_product - np.log(-np.expm1(log_product))
    return np.column_stack([odds, np.ones(len(odds)), np.log(np.maximum(sizes, 1)), sizes == 0])


def distinct_lists(
    chosen: Sparse, tags: Sequence[str], separator: str
) -> tuple[tuple[str, ...], Ints]:
    """The texts of the lists that some row has, sorted, and each row's position among them."""
    chosen = sparse.csr_array(chosen).sorted_indices()
    names, starts = [tags[tag] for tag in chosen.indices.tolist()], chosen.indptr.tolist()
    texts = [separator.join(names[a:b]) for a, b in pairwise(starts)]
    lists = tuple(sorted(set(texts)))
    positions = {text: position for position, text in enumerate(lists)}
    return lists, np.fromiter((positions[text] for text in texts), np.int32, len(texts))
