"""The statistics of an audit: people check a uniform sample of a job's surest labels."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import bdtr

from graphlabel.core.arrays import Floats

MAX_SIZE = 10_000
GOOD_CHANCE = 0.8
"""Of passing. It is the power that experiments are usually planned for."""
_RISK = 0.05
# By default a sample would hold this many errors if precision were at the target: 150 answers for
# 0.95. An audit then survives two or three, where the smallest possible one survives none.
_ERRORS_AT_TARGET = 7.5
_THRESHOLDS = 50


@dataclass(frozen=True)
class AuditPlan:
    min_confidence: float
    population: int
    size: int
    allowed_errors: int
    chance: float
    """That the audit will pass, if each label is right as often as its confidence says."""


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
    """The threshold and size with which to prove `target` for many of the labels given.

    It takes the lowest threshold that has a good chance. If none has, it takes the one that is
    expected to prove the most labels beyond those that people check. No answer is involved, so
    the choice cannot bias the bound.
    """
    rising = np.sort(confidence).astype(np.float64)
    places = np.linspace(0, len(rising), _THRESHOLDS, endpoint=False).astype(int)
    plans = [
        _plan_for(rising[np.searchsorted(rising, threshold) :], target, most_answers)
        for threshold in np.unique(rising[places])
    ]
    # Checking most of a set proves it for certain, and saves nobody any work.
    good = (p for p in plans if p.chance >= GOOD_CHANCE and p.population >= 2 * p.size)
    return next(good, None) or max(plans, key=_expected_gain)


def _expected_gain(plan: AuditPlan) -> tuple[float, float]:
    return plan.chance * (plan.population - plan.size), plan.chance


def _plan_for(rising: Floats, target: float, most_answers: int | None) -> AuditPlan:
    population = len(rising)
    size, errors = _design(population, target, most_answers or usual_size(target))
    chance = bdtr(errors, size, np.clip(1 - rising.mean(), 0, 1)) if errors >= 0 else 0
    return AuditPlan(float(rising[0]), population, size, errors, float(chance))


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
    # It takes half a second to import, which a service that audits nothing need not spend.
    from scipy.stats import hypergeom

    return bool(hypergeom.cdf(errors, population, wrong, size) <= _RISK)
