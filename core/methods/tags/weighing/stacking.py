"""From the candidates' scores to each tag's own probability.

A tag with two examples cannot be calibrated by itself, so all tags share one logistic regression
over pairs of a node and a tag. A second one sets each tag beside the node's others, since a tag is
likelier where it has no rival.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from scipy.special import expit, logit

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.folds import TagFolds, tag_shares
from graphlabel.core.methods.tags.weighing.regression import regress
from graphlabel.core.saved.records import Array, Record

_MOST_PAIRS = 60_000
_PARTS = 5
# The prior: the sum of the weights of the candidates that learn from labels.
_TOTAL_WEIGHT = 3.0
# How far, as standard deviations, a data set is expected to stray from the prior.
_ALL_WEIGHTS, _ONE_WEIGHT, _WEIGHT_OF_A_NAME = 0.5, 0.7, 0.3
_OF_SUPPORT = (1, 0.3, 1)
_IN_CONTEXT = (0.3, 1, 0.3, 0.7, 0.2)


@dataclass(frozen=True, eq=False)
class Support:
    """What the labels say of each tag, before any node is looked at."""

    odds: Floats
    """The logit of its share."""
    rarity: Floats
    """1 for a tag without examples, falling to 0 as they grow."""

    @classmethod
    def of(cls, counts: Floats, labels: int | Ints) -> Self:
        return cls(logit(tag_shares(counts, labels)), 1 / np.sqrt(1 + counts, dtype=np.float32))

    @classmethod
    def of_all_labels(cls, folds: TagFolds) -> Self:
        """A tag that is only described is taken to be as common as the others are."""
        support, has_labels = cls.of(folds.counts, len(folds.trained)), folds.counts > 0
        if has_labels.any():
            support.odds[~has_labels] = min(np.median(support.odds[has_labels]), logit(0.1))
        return support


class TagStack(Record):
    weights: Array
    """[candidates, 2]: for any tag, and in proportion to its rarity."""
    of_support: Array
    """For a constant, a tag's odds and its rarity."""
    in_context: Array
    """For each of the terms of `beside_others`."""
    farthest_logit: float = 16
    least_rivals: float = 0.1
    """Added to the expected number of a node's other tags, before its logarithm."""

    def first_logits(self, scores: Iterable[Floats], support: Support) -> Floats:
        constant, by_odds, by_rarity = self.of_support
        logits: Floats = constant + by_odds * support.odds + by_rarity * support.rarity
        for (usual, if_rare), each in zip(self.weights, scores, strict=True):
            logits = logits + (usual + if_rare * support.rarity) * each
        return logits

    def beside_others(self, scores: Iterable[Floats], support: Support) -> list[Floats]:
        """What the second regression reads, each as [nodes, tags]."""
        logits = self._bounded(self.first_logits(scores, support))
        chances = expit(logits)
        rivals = np.maximum(chances.sum(1, keepdims=True) - chances, 0) + self.least_rivals
        terms = logits, np.float32(1), np.maximum(logits, 0), np.log(rivals), support.odds
        return [np.broadcast_to(term, logits.shape) for term in terms]

    def probabilities(self, scores: Iterable[Floats], support: Support) -> Floats:
        """From each candidate's [nodes, tags]."""
        pairs = zip(self.in_context, self.beside_others(scores, support), strict=True)
        logits = reduce(np.add, (weight * term for weight, term in pairs))
        probabilities: Floats = expit(self._bounded(logits)).astype(np.float32, copy=False)
        return probabilities

    def _bounded(self, logits: Floats) -> Floats:
        return logits.clip(-self.farthest_logit, self.farthest_logit)


@dataclass(frozen=True, eq=False)
class Checks:
    """The held-out pairs of a node and a tag."""

    scores: Sequence[Floats]
    """For each candidate, [checked nodes, tags]."""
    support: Support
    truth: Bools
    seen: Bools
    """Whether another label has the tag. If none has, the tag is known only because of this one."""

    @classmethod
    def of(cls, scores: Sequence[Floats], folds: TagFolds) -> Self:
        counts, labels = folds.seen_when_checked()
        return cls(scores, Support.of(counts, labels), folds.truth, counts > 0)

    def only(self, rows: Bools) -> Self:
        support = Support(self.support.odds[rows], self.support.rarity[rows])
        scores = [each[rows] for each in self.scores]
        return type(self)(scores, support, self.truth[rows], self.seen[rows])


class Stacker:
    def __init__(self, priors: Floats, without_labels: Bools) -> None:
        """`without_labels` marks the candidates that go by a tag's name alone."""
        shares = priors / max(priors[~without_labels].sum(), 1e-9)
        usual = np.where(without_labels, 0, _TOTAL_WEIGHT * shares)
        self.prior = TagStack(
            weights=np.c_[usual, priors * without_labels].astype(np.float32),
            of_support=np.array([0, 1, 0], np.float32),
            in_context=np.array([1, 0, 0, 0, 0], np.float32),
        )
        # All weights rise and fall together on less evidence than it takes to move one.
        alone = np.where(without_labels, _WEIGHT_OF_A_NAME, _ONE_WEIGHT * np.sqrt(shares))
        self._covariance = np.diag(np.r_[alone, alone, _OF_SUPPORT] ** 2)
        for together in (np.r_[usual, 0 * usual, 0, 0, 0], np.r_[0 * usual, usual, 0, 0, 0]):
            self._covariance += _ALL_WEIGHTS**2 * np.outer(together, together)

    @classmethod
    def of(cls, candidates: Sequence[TagCandidate]) -> Self:
        priors = np.array([each.prior for each in candidates], float)
        return cls(priors, np.array([not each.needs_labels for each in candidates]))

    def fit(self, checks: Checks) -> TagStack:
        prior, support = self.prior, checks.support
        if not checks.seen.any():
            return prior
        pairs, weights = _telling_pairs(checks, prior.first_logits(checks.scores, support))
        truth, rarity = checks.truth[pairs], support.rarity[pairs]
        scores = np.column_stack([each[pairs] for each in checks.scores])
        values = np.c_[
            scores, scores * rarity[:, None], np.ones(len(truth)), support.odds[pairs], rarity
        ]
        start = np.r_[prior.weights.T.ravel(), prior.of_support]
        found = regress(values, truth, weights, start, self._covariance).astype(np.float32)
        first = prior.model_copy(
            update={"weights": found[:-3].reshape(2, -1).T.copy(), "of_support": found[-3:]}
        )
        terms = first.beside_others(checks.scores, support)
        values = np.column_stack([term[pairs] for term in terms])
        spreads = np.diag(np.square(_IN_CONTEXT))
        in_context = regress(values, truth, weights, prior.in_context, spreads)
        return first.model_copy(update={"in_context": in_context.astype(np.float32)})

    def cross_fit(self, checks: Checks, progress: Callable[[float], None]) -> Floats:
        """Probabilities for each checked node, from a stack that did not see it either."""
        probabilities = np.zeros(checks.truth.shape, np.float32)
        parts = np.arange(len(probabilities)) % _PARTS
        for part in np.unique(parts).tolist():
            stack, own = self.fit(checks.only(parts != part)), checks.only(parts == part)
            probabilities[parts == part] = stack.probabilities(own.scores, own.support)
            progress((part + 1) / _PARTS)
        # Such a tag would not have been known, like those that no label has yet.
        probabilities[checks.truth & ~checks.seen] = 0
        return probabilities


def _telling_pairs(checks: Checks, logits: Floats) -> tuple[tuple[Ints, ...], Floats]:
    """Most pairs are plainly not a match. A few of those stand for the rest, and weigh more."""
    if checks.seen.sum() <= _MOST_PAIRS:
        return np.nonzero(checks.seen), np.ones(checks.seen.sum())
    interest = np.where(checks.truth, 1, expit(logits) + checks.truth.mean()) * checks.seen
    chances = np.minimum(interest * (_MOST_PAIRS / interest.sum(dtype=np.float64)), 1)
    pairs = np.nonzero(np.random.default_rng(0).random(chances.shape, np.float32) < chances)
    return pairs, 1 / chances[pairs].astype(np.float64)
