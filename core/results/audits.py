"""The statistics of an audit: people check a uniform sample of a job's surest labels."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import bdtr, expit, gammaln, logit, ndtri

from graphlabel.core.arrays import Floats, Ints

MAX_SIZE = 10_000
FAIR_CHANCE = 0.5
_RISK = 0.05
# By default a sample would hold this many errors if precision were at the target: 150 answers for
# 0.95. An audit then survives two or three, where the smallest possible one survives none.
_ERRORS_AT_TARGET = 7.5
_THRESHOLDS = 50
# A model that has seen few labels ranks its answers well, but its log-odds are often half or twice
# what they should be. These are nine even steps through a log-normal doubt of that size.
_TEMPERATURES = np.exp(0.5 * ndtri((np.arange(9) + 0.5) / 9))
# Of the errors that a target allows, this share is set aside for those that no model foresees, such
# as the slips of the people who answer.
_UNFORESEEN_SHARE = 0.1


@dataclass(frozen=True)
class AuditPlan:
    min_confidence: float
    population: int
    size: int
    allowed_errors: int
    chance: float
    """That the audit will pass, as far as the confidences tell."""


def lower_bound(population: int, size: int, errors: int) -> float:
    """The least precision that a sample drawn without replacement leaves possible, at 95%."""
    possible = range(errors, population - (size - errors) + 1)
    ruled_out = bisect_left(
        possible, True, key=lambda wrong: _rules_out(population, wrong, size, errors)
    )
    return (population - possible[ruled_out - 1]) / population


def usual_size(target: float) -> int:
    return min(MAX_SIZE, round(_ERRORS_AT_TARGET / (1 - target)))


def plan_audit(confidence: Floats, target: float, most_answers: int | None = None) -> AuditPlan:
    """The threshold and size that are the best bet for proving `target` of the labels given.

    No answer is involved, so the choice cannot bias the bound.
    """
    rising = np.sort(confidence).astype(np.float64)
    places = np.linspace(0, len(rising), _THRESHOLDS, endpoint=False).astype(int)
    starts = np.unique(np.searchsorted(rising, rising[places]))
    plans = []
    for start, rates in zip(starts, _error_rates(rising, starts, target), strict=True):
        population = len(rising) - int(start)
        size, errors = _design(population, target, most_answers or usual_size(target))
        chance = float(bdtr(errors, size, rates).mean()) if errors >= 0 else 0
        plans.append(AuditPlan(float(rising[start]), population, size, errors, chance))
    return max(plans, key=_worth)


def _worth(plan: AuditPlan) -> tuple[float, float]:
    """The labels proven beyond those checked. A failure wastes work, so the chance weighs more."""
    return plan.chance**3 * (plan.population - plan.size), plan.chance * plan.population


def _error_rates(rising: Floats, starts: Ints, target: float) -> Floats:
    """For the labels from each start on, equally likely guesses at the share that is wrong."""
    log_odds = logit(np.clip(rising, 1e-7, 1 - 1e-7))
    sums = [np.cumsum(expit(-log_odds[::-1] / each))[::-1][starts] for each in _TEMPERATURES]
    rates = np.array(sums).T / (len(rising) - starts)[:, None]
    return np.asarray(np.minimum(rates + _UNFORESEEN_SHARE * (1 - target), 1))


@lru_cache(1000)
def _design(population: int, target: float, most_answers: int) -> tuple[int, int]:
    """The smallest sample that allows as many errors as `most_answers` do, and that number.

    It is -1 if not even a flawless sample would prove the target.
    """
    nearly = max(0, math.floor(population * (1 - target)) - 1)
    too_many = next(
        w for w in range(nearly, population + 1) if (population - w) / population < target
    )
    most = min(most_answers, population)
    errors = -1 + bisect_left(
        range(most + 1), True, key=lambda found: not _rules_out(population, too_many, most, found)
    )
    if errors < 0:
        return most, errors
    size = bisect_left(
        range(most), True, lo=1, key=lambda size: _rules_out(population, too_many, size, errors)
    )
    return size, errors


def _rules_out(population: int, wrong: int, size: int, errors: int) -> bool:
    """Whether a population with so many wrong labels seldom gives a sample with so few."""
    found = np.arange(max(0, size - (population - wrong)), min(errors, wrong, size) + 1)
    ways = _log_choose(wrong, found) + _log_choose(population - wrong, size - found)
    return bool(np.exp(ways - _log_choose(population, size)).sum() <= _RISK)


def _log_choose(total: int, chosen: Ints | int) -> Floats:
    """scipy.stats has the distribution, but takes too long to import inside a transaction."""
    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))
