from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from graphlabel.core import from_arrays
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.learners.ridge import Examples, ridge
from graphlabel.core.methods.auto.reporting.evidence import Evidence, Rate
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.methods.auto.weighing.stacking import Checks, Stacker
from graphlabel.core.methods.ranking import expand_by_class


@pytest.mark.parametrize("columns", [4, 40])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_ridge_equals_scikit_learns(columns, storage):
    values = np.random.default_rng(0).random((30, columns), np.float32)
    targets = np.r_[np.arange(12) % 3, np.full(18, UNLABELED)]
    penalty = values[:12].var(0).sum()
    expected = Ridge(penalty).fit(values[:12], np.eye(3)[targets[:12]]).predict(values)
    assert ridge(Examples(storage(values), targets, 3))(values) == pytest.approx(expected, abs=1e-4)


def test_no_run_sees_the_label_that_it_is_checked_on():
    names = ["a"] * 7 + ["b"] * 2 + ["c", "a", "b", None]
    dataset = from_arrays(features=np.eye(13), labels=names, splits={11: "val"})
    labels = replace(dataset.labels, machine_made=np.arange(13) == 10)
    task = Task.of(replace(dataset, labels=labels))
    folds = Folds.of(task, 5, np.random.default_rng(0), np.ones(13, bool))
    assert sorted(folds.nodes) == [*range(9), 11]
    assert (folds.targets[folds.runs, folds.nodes] == UNLABELED).all()
    assert (folds.targets[0] == task.train).all()
    assert (folds.targets[1:, 10] == UNLABELED).all()
    assert all(set(run) == {UNLABELED, 0, 1, 2} for run in folds.targets)


def test_the_stack_starts_at_its_prior_and_follows_the_evidence():
    random = np.random.default_rng(0)
    truth = np.arange(600) % 2
    signal = np.where(truth, 1.0, -1.0) + random.standard_normal(600)
    held_out = np.stack([np.c_[-s, s] for s in (signal, random.standard_normal(600))])
    candidates = [
        SimpleNamespace(prior=p, uses_graph=True, self_trained=False, reads_profiles=False)
        for p in (1, 3)
    ]
    stacker = Stacker(candidates, np.array([300, 300]))
    checks = Checks.of(held_out, truth, stacker.prior)
    blind, informed = stacker.fit(checks.only(slice(0))), stacker.fit(checks)
    assert blind.weights[1] / blind.weights[0] == pytest.approx(3)
    # Unit Gaussians at ±1 have log-odds of 2x, which is a weight of 1 on scores of ∓x.
    assert informed.weights == pytest.approx([1, 0], abs=0.2)


def test_the_lower_bound_is_clopper_and_pearsons():
    assert Rate(1, 22).lower_bound() == pytest.approx(0.1 ** (1 / 22))
    assert Rate(0.5, 0).lower_bound() == 0


def test_even_labels_are_weighed_by_the_size_of_their_class():
    probabilities = np.tile([0.8, 0.2], (10, 1))
    evidence = Evidence.of(probabilities, np.arange(10) % 2, class_shares=np.array([0.9, 0.1]))
    assert evidence.accuracy() == pytest.approx(0.9)
    assert evidence.rate(np.full(100, 0.7), np.ones(10, bool)).value == pytest.approx(0.8)


def test_expanding_by_class_starves_no_class():
    answers, scores = np.array([0, 0, 0, 0, 1, 1, 0]), np.array([9, 8, 7, 6, 1, 2, 10.0])
    train = np.r_[np.full(6, UNLABELED), 0]
    expansion = expand_by_class(train, answers, scores, 0.5, np.ones(7, bool))
    assert expansion.nodes.tolist() == [0, 1, 5]
