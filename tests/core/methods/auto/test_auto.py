from dataclasses import replace

import numpy as np
import pytest

from benchmarks.data.planted_graph import planted_graph
from graphlabel.core import InvalidInputError, from_arrays, label
from graphlabel.core.data.labels import Split
from graphlabel.core.results.audits import plan_audit
from graphlabel.core.results.result import Source
from graphlabel.core.specs.methods import parse_spec
from tests.support.graphs import planted_dataset

FAST = {"effort": "fast"}


def blobs(sizes, labeled, distance=6.0, dimensions=8, seed=0):
    """Gaussian classes without a graph, and their truth. The first of each class are labelled."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    features = random.standard_normal((len(truth), dimensions))
    features[np.arange(len(truth)), truth] += distance
    given = np.concatenate([np.flatnonzero(truth == c)[:count] for c, count in enumerate(labeled)])
    return from_arrays(features=features, labels={int(n): truth[n] for n in given}), truth


def codes(result):
    return {warning.code for warning in result.warnings}


def weight_of(result, **kind):
    candidates = result.metrics.candidates
    return sum(c.weight for c in candidates if all(getattr(c, k) == v for k, v in kind.items()))


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
def test_every_effort_labels_a_graph_and_explains_itself(device, effort):
    heard = []
    result = label(
        planted_dataset(val=False),
        {"effort": effort},
        device=device,
        progress=lambda _, done: heard.append(done),
    )
    metrics = result.metrics
    assert (result.targets == np.arange(150) % 3).mean() > 0.85
    assert heard == sorted(heard)
    assert bool(metrics.curves) == (effort != "fast")
    assert weight_of(result) == pytest.approx(1)
    assert metrics.self_training.weight == pytest.approx(weight_of(result, self_trained=True))
    assert metrics.estimate.low <= metrics.estimate.accuracy <= metrics.estimate.high
    assert sum(each.nodes for each in metrics.estimate.per_class) == 150 - 12
    assert metrics.expansion.nodes == (result.sources == Source.PSEUDO).sum()
    assert metrics.expansion.curve[-1].coverage == 1
    assert set(result.expansion.targets) == {0, 1, 2}


def test_it_is_the_default_and_its_echoed_spec_can_be_sent_again():
    assert (parse_spec().method, parse_spec().effort, parse_spec().alpha) == (
        "auto",
        "balanced",
        0.4,
    )
    for spec in (parse_spec(), parse_spec({"target_precision": 0.9})):
        assert parse_spec(spec.model_dump(mode="json")) == spec
    with pytest.raises(InvalidInputError, match=r"alpha.*target_precision"):
        parse_spec({"target_precision": 0.9, "alpha": 0.2})


def test_test_labels_change_nothing_and_neither_do_threads():
    dataset = planted_dataset()
    labels = dataset.labels
    shifted = np.where(labels.in_split(Split.TEST), (labels.targets + 1) % 3, labels.targets)
    changed = replace(dataset, labels=replace(labels, targets=shifted))
    first, second = label(dataset, device="cpu", threads=1), label(changed, device="cpu", threads=2)
    assert (first.probabilities == second.probabilities).all()
    assert first.metrics.estimate == second.metrics.estimate


def test_several_views_bring_in_co_gcn(device):
    dataset, truth = blobs([40, 40, 40], [3, 3, 3])
    values = dataset.views["features"].values
    views = from_arrays(
        features={"left": values[:, :2], "right": values[:, 2:]}, labels=dataset.labels.names()
    )
    result = label(views, device=device)
    assert weight_of(result, name="co_gcn") > 0
    assert (result.targets == truth).mean() > 0.95


@pytest.mark.parametrize("effort", ["fast", "balanced"])
@pytest.mark.parametrize("sizes", [(900, 100), (980, 20), (500, 500)], ids=str)
def test_five_labels_beside_four_hundred_still_find_their_class(effort, sizes):
    dataset, truth = blobs(sizes, [400, 5])
    result = label(dataset, {"effort": effort})
    assert (result.targets[truth == 1] == 1).mean() > 0.9
    assert (result.targets[truth == 0] == 0).mean() > 0.98


def test_one_label_a_class_works_and_claims_little():
    dataset, truth = blobs([30, 30, 30], [1, 1, 1])
    result = label(dataset)
    estimate = result.metrics.estimate
    assert (result.targets == truth).mean() > 0.9
    assert (estimate.checked, result.metrics.self_training) == (0, None)
    assert estimate.high - estimate.low > 0.9
    assert "few_labels_to_check" in codes(result)


def test_a_misleading_graph_loses_its_say():
    dataset, truth = blobs([300, 300], [60, 60], distance=2.5)
    edges = np.random.default_rng(1).integers(0, 600, (6000, 2))
    noisy = from_arrays(
        features=dataset.views["features"].values, edges=edges, labels=dataset.labels.names()
    )
    assert (label(noisy, FAST).targets == truth).mean() > 0.93


def test_noisy_features_on_a_dense_graph_are_averaged_out():
    graph = planted_graph(3000, labeled_share=0.1)

    def accuracy(spec):
        labels = label(graph.dataset(), spec, device="cpu").labels
        return (np.array(labels, int) == graph.truth).mean()

    sgc = accuracy({"method": "rank_self_training", "model": "sgc", "runs": 1})
    assert accuracy(FAST) > max(0.9, sgc - 0.01)


def test_neighbours_of_the_other_class_are_understood():
    truth = np.arange(400) % 2
    random = np.random.default_rng(0)
    edges = 2 * random.integers(0, 200, (3000, 2)) + [0, 1]
    features = random.standard_normal((400, 4)) + truth[:, None] * 0.5
    dataset = from_arrays(features=features, edges=edges, labels=dict(enumerate(truth[:60])))
    assert (label(dataset, FAST).targets == truth).mean() > 0.95


def test_nodes_that_nothing_reaches_get_no_confidence():
    edges = [[0, 1], [1, 2], [3, 4], [4, 5], [2, 3], [6, 7]]
    result = label(from_arrays(edges=edges, labels={0: "a", 1: "a", 5: "b"}, node_ids=range(9)))
    assert result.confidence[6:] == pytest.approx(0.5, abs=0.01)
    assert not {6, 7, 8} & set(result.expansion.nodes)
    assert "unreached_nodes" in codes(result)


def test_a_components_only_label_is_not_counted_as_a_miss():
    starts = 4 * np.arange(60)
    edges = np.concatenate([np.c_[starts + step, starts + step + 1] for step in range(3)])
    result = label(from_arrays(edges=edges, labels={int(n): n % 3 for n in starts}), FAST)
    accuracy = (result.targets == np.repeat(starts % 3, 4)).mean()
    assert result.metrics.estimate.accuracy == pytest.approx(accuracy, abs=0.1)
    assert "few_labels_to_check" in codes(result)


def test_val_labels_of_a_class_that_was_never_learned_count_as_misses():
    dataset, truth = blobs([200, 200, 200], [100, 100, 50])
    splits = {200 * target + n: "val" for target in range(3) for n in range(50)}
    features, names = dataset.views["features"].values, dataset.labels.names()
    result = label(from_arrays(features=features, labels=names, splits=splits), FAST)
    assert (result.targets == truth).mean() == pytest.approx(2 / 3, abs=0.01)
    assert result.metrics.estimate.low < 2 / 3 < result.metrics.estimate.high < 0.8


@pytest.mark.parametrize(
    "parts",
    [
        {"edges": [[0, 1]], "labels": ["a", "b"]},
        {"features": np.ones((6, 3)), "labels": {0: "a", 1: "b", 2: "b"}},
        {"features": np.zeros((6, 200)), "labels": {0: "a", 1: "b", 2: "b"}},
        {"features": np.arange(6)[:, None] * 1e30, "labels": ["a", "a", "a", "b", "b", "b"]},
    ],
    ids=["two nodes", "constant", "all zero", "huge and all labelled"],
)
def test_degenerate_data_gives_finite_answers(parts):
    result = label(from_arrays(**parts), {"target_precision": 0.9})
    assert result.probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    assert "NaN" not in result.metrics.model_dump_json()


def test_the_estimate_and_the_precision_target_hold():
    dataset, truth = blobs([1000, 1000], [150, 150], distance=1.5)
    result = label(dataset, FAST | {"target_precision": 0.9})
    unlabeled, expansion = result.sources != Source.GIVEN, result.expansion
    right = (result.targets == truth)[unlabeled]
    assert result.metrics.estimate.low <= right.mean() <= result.metrics.estimate.high
    assert result.confidence[unlabeled].mean() == pytest.approx(right.mean(), abs=0.05)
    assert 0.3 < result.metrics.expansion.coverage < 1
    assert (expansion.targets == truth[expansion.nodes]).mean() >= 0.9


def test_too_few_labels_support_no_target_and_the_warning_gives_the_size_of_an_audit():
    result = label(blobs([100, 100], [4, 4])[0], FAST | {"target_precision": 0.95})
    (warning,) = (w for w in result.warnings if w.code == "target_precision_unsupported")
    assert len(result.expansion.nodes) == 0
    plan = plan_audit(result.confidence[result.sources != Source.GIVEN], 0.95)
    assert (
        f"An audit of {plan.size} nodes may prove it for the {plan.population} " in warning.detail
    )


def test_a_rare_class_that_the_precise_set_leaves_out_is_named():
    dataset, _ = blobs([1960, 40], [294, 6], distance=0.3)
    result = label(dataset, FAST | {"target_precision": 0.9})
    assert result.metrics.expansion.precision > 0.9
    assert codes(result) & {"class_not_expanded", "class_misses_target_precision"}
