import math

import numpy as np
import pytest
from scipy.stats import beta

from graphlabel.core.results.audits import lower_bound, plan_audit

AUDITS = 1000
SAMPLING_ERROR = 2 * math.sqrt(0.05 * 0.95 / AUDITS)


def chance_of_so_few(errors, population, wrong, size):
    ways = (
        math.comb(wrong, k) * math.comb(population - wrong, size - k) for k in range(errors + 1)
    )
    return sum(ways) / math.comb(population, size)


@pytest.mark.parametrize(("population", "size"), [(1, 1), (7, 7), (23, 9), (61, 30)])
def test_the_bound_is_the_exact_one(population, size):
    for errors in range(size + 1):
        possible = range(population + 1)
        most = max(w for w in possible if chance_of_so_few(errors, population, w, size) > 0.05)
        assert lower_bound(population, size, errors) == (population - most) / population


def test_for_a_huge_population_it_is_clopper_and_pearsons():
    assert lower_bound(10**7, 150, 2) == pytest.approx(beta.ppf(0.05, 148, 3), abs=1e-5)


def share_of_bounds_above_the_truth(is_right, size, random):
    errors = [(~random.choice(is_right, size, replace=False)).sum() for _ in range(AUDITS)]
    found, times = np.unique(errors, return_counts=True)
    too_high = [lower_bound(len(is_right), size, each) > is_right.mean() for each in found]
    return times[too_high].sum() / AUDITS


@pytest.mark.parametrize("precision", [0.6, 0.8, 0.9, 0.95, 0.97, 0.99])
def test_the_bound_is_above_the_truth_in_at_most_one_audit_of_twenty(precision):
    random = np.random.default_rng(0)
    is_right = np.arange(2000) < precision * 2000
    assert share_of_bounds_above_the_truth(is_right, 100, random) <= 0.05 + SAMPLING_ERROR


@pytest.mark.parametrize("precision", [0.8, 0.93, 0.949, 0.98])
def test_it_still_is_when_an_overconfident_model_picks_the_threshold(precision):
    random = np.random.default_rng(0)
    confidence, is_right = random.beta(20, 0.5, 3000), random.random(3000) < precision
    plan = plan_audit(confidence, 0.95)
    population = is_right[confidence >= plan.min_confidence]
    assert len(population) == plan.population
    assert share_of_bounds_above_the_truth(population, plan.size, random) <= 0.05 + SAMPLING_ERROR


@pytest.mark.parametrize("nodes", [1, 20, 200, 3000, 200_000])
@pytest.mark.parametrize("target", [0.5, 0.9, 0.95])
def test_a_plan_is_the_smallest_that_survives_its_errors(nodes, target):
    plan = plan_audit(np.ones(nodes), target)
    errors = plan.allowed_errors
    assert plan.population == nodes
    assert plan.size <= round(7.5 / (1 - target))
    assert (
        lower_bound(nodes, plan.size, errors) >= target > lower_bound(nodes, plan.size, errors + 1)
    )
    assert plan.size == errors or lower_bound(nodes, plan.size - 1, errors) < target


def test_a_plan_leaves_out_doubtful_labels_and_takes_more_with_more_answers():
    confidence = np.r_[np.linspace(0.9, 1, 3000), np.full(3000, 0.5)]
    usual, larger = plan_audit(confidence, 0.95), plan_audit(confidence, 0.95, 600)
    assert 300 < usual.population < larger.population <= 3000
    assert plan_audit(np.full(3000, 0.5), 0.95).chance < 0.01
