from dataclasses import replace

import numpy as np
import pytest

from graphlabel.core import from_arrays, label
from graphlabel.core.data.labels import UNLABELED, Split
from graphlabel.core.methods.ranking import margin
from graphlabel.core.methods.stages import StageTrainer
from graphlabel.core.results.result import Source
from tests.support.graphs import planted_dataset

BRIEF = [{"name": name, "epochs": 30} for name in ("gcn", "sgc", "arma", "appnp")]
SPECS = {
    "supervised": {"model": BRIEF[0], "runs": 2},
    "rank_self_training": {"model": BRIEF[3], "runs": 2},
    "rank_aggregation": {"models": BRIEF, "final_model": BRIEF[1], "runs": 2},
    "label_propagation": {},
}
TRUTH = np.arange(150) % 3
every_method = pytest.mark.parametrize("method", SPECS)


def run(method, dataset=None, device="cpu", progress=None, **changes):
    spec = {"method": method, **SPECS[method], **changes}
    return label(dataset or planted_dataset(), spec, device=device, progress=progress)


@pytest.fixture
def stages(monkeypatch):
    """The targets and the runs' log-probabilities of each stage that is trained."""
    seen, train = [], StageTrainer.train

    def recording(self, stage, models, targets, until):
        trained = train(self, stage, models, targets, until)
        seen.append((targets, np.vstack([each.trained.log_probabilities for each in trained])))
        return trained

    monkeypatch.setattr(StageTrainer, "train", recording)
    return seen


@every_method
@pytest.mark.parametrize("options", [{}, {"val": False, "dense": True}], ids=str)
def test_a_result_is_accurate_and_consistent(device, method, options):
    heard = []
    result = run(method, planted_dataset(**options), device, lambda _, done: heard.append(done))
    expansion = result.expansion
    assert (result.targets == TRUTH).mean() > 0.7
    assert (result.targets[12:] == result.probabilities[12:].argmax(1)).all()
    np.testing.assert_allclose(result.probabilities.sum(1), 1, 1e-5)
    np.testing.assert_allclose(result.confidence, result.probabilities[range(150), result.targets])
    assert np.flatnonzero(result.sources == Source.GIVEN).tolist() == list(range(12))
    assert np.flatnonzero(result.sources == Source.PSEUDO).tolist() == sorted(expansion.nodes)
    assert 60 - 12 <= len(expansion.nodes) <= 60
    assert (np.diff(expansion.scores) <= 0).all()
    assert heard == sorted(heard)
    assert (heard[0], heard[-1], result.device) == (0, 1, device)


@every_method
@pytest.mark.parametrize("test_labels", [TRUTH[42:][::-1], ["!new"] * 108, [None] * 108])
def test_test_labels_change_no_prediction(method, test_labels):
    changed, usual = run(method, planted_dataset(test_labels=test_labels)), run(method)
    assert changed.classes == usual.classes
    np.testing.assert_array_equal(changed.probabilities, usual.probabilities)
    np.testing.assert_array_equal(changed.expansion.nodes, usual.expansion.nodes)


def test_another_seed_gives_other_probabilities():
    assert (run("supervised").probabilities != run("supervised", seed=1).probabilities).any()


@every_method
def test_a_given_label_stays_even_if_it_is_wrong(method):
    dataset = planted_dataset()
    dataset.labels.targets[0] = 1
    assert run(method, dataset).targets[:12].tolist() == [1, *TRUTH[1:12]]


def test_each_run_trains_again_on_its_own_most_confident_answers(stages):
    result = run("rank_self_training")
    (given, first), (expanded, second) = stages
    assert np.flatnonzero(given != UNLABELED).tolist() == list(range(12))
    for targets, log_probabilities in zip(expanded, first, strict=True):
        margins = margin(log_probabilities)
        confident = margins >= np.sort(margins)[-60]
        expected = np.where(confident, log_probabilities.argmax(1), UNLABELED)
        assert targets.tolist() == [*TRUTH[:12], *expected[12:]]
    np.testing.assert_allclose(result.first_stage_probabilities, np.exp(first).mean(0), 1e-5)
    np.testing.assert_allclose(result.probabilities, np.exp(second).mean(0), 1e-5)


def test_aggregation_trains_on_what_every_run_agrees_on(stages):
    result = run("rank_aggregation", alpha=1)
    (_, first), (expanded, _) = stages
    answers = first.argmax(2)
    expected = np.where((answers == answers[0]).all(0), answers[0], UNLABELED)
    assert len(first) == 8
    assert UNLABELED in expected
    assert expanded.tolist() == [*TRUTH[:12], *expected[12:]]
    fused = (1 + margin(first)).prod(0)[result.expansion.nodes]
    np.testing.assert_allclose(np.exp(result.expansion.scores), fused)


def test_without_expansion_both_stages_are_supervised_training(stages):
    result = run("rank_self_training", alpha=0)
    (given, _), (expanded, _) = stages
    assert (expanded == given).all()
    supervised = run("supervised", **SPECS["rank_self_training"])
    np.testing.assert_array_equal(result.first_stage_probabilities, supervised.probabilities)


def test_a_model_listed_twice_is_trained_and_reported_twice(stages):
    metrics = run("rank_aggregation", models=[BRIEF[0]] * 2, runs=1).metrics
    rows = [(row.stage, row.model) for row in metrics.stages if row.split == "test"]
    assert rows == [("first", "gcn"), ("first", "gcn_2"), ("second", "sgc"), ("final", "sgc")]
    assert not np.array_equal(*stages[0][1])


@every_method
def test_a_graph_without_features_is_labelled(method):
    result = run(method, replace(planted_dataset(), views={}))
    assert (result.targets == TRUTH).mean() > 0.6


@every_method
def test_heavy_edges_outweigh_light_ones(method):
    ring = from_arrays(
        edges=[[0, 1], [1, 2], [2, 3], [3, 0]],
        weights=[1, 0.05, 1, 0.05],
        features=[[1, 0], [0, 0], [0, 1], [0, 0]],
        labels=["a", None, "b", None],
    )
    assert run(method, ring).labels == ["a", "a", "b", "b"]


def test_an_uploaded_pseudo_label_is_not_given_and_stays_in_the_set_with_the_new_answer():
    dataset = planted_dataset()
    labels = dataset.labels
    labels.splits[60:120], labels.machine_made[60:120] = Split.TRAIN, True
    labels.targets[60:70] = (TRUTH[60:70] + 1) % 3
    result = run("supervised", dataset, alpha=0)
    assert result.expansion.nodes.tolist() == list(range(60, 120))
    assert (result.sources[60:120] == Source.PSEUDO).all()
    assert result.expansion.targets.tolist() == result.targets[60:120].tolist()
    assert (result.targets[60:70] != labels.targets[60:70]).any()
