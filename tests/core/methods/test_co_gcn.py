from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from graphlabel.core import InvalidInputError, from_arrays, label
from graphlabel.core.data.dataset import View
from graphlabel.core.methods.co_gcn import aggregate
from graphlabel.core.results.result import Source
from graphlabel.core.specs.methods import parse_spec

METHODS = ["co_gcn", "gcn_fusion", "gcn_combined"]
NODES = 120
TRUTH = np.arange(NODES) % 3
# Each node is joined to the next two of its class.
EDGES = np.array([(node, (node + step) % NODES) for node in range(NODES) for step in (3, 6)])
QUICK = {"hidden": 16, "epochs": 30, "learning_rate": 0.02}


def view(seed, signal=4.0):
    return signal * np.eye(3, 6)[TRUTH] + np.random.default_rng(seed).standard_normal((NODES, 6))


def dataset(features, edges=None, train=12, val=0, truth=TRUTH):
    splits = ["train"] * train + ["val"] * val + ["test"] * (NODES - train - val)
    return from_arrays(features=features, edges=edges, labels=truth, splits=splits)


def run(data, method="co_gcn", device="cpu", model=None, **spec):
    return label(data, {"method": method, "model": QUICK | (model or {}), **spec}, device=device)


def accuracies(result):
    first = (row for row in result.metrics.stages if (row.stage, row.split) == ("first", "test"))
    return {row.model: row.accuracy for row in first}


@pytest.mark.parametrize("method", METHODS)
def test_views_without_edges_or_val_labels_are_labelled_and_expanded(method, device):
    result = run(dataset({"a": view(0), "b": view(1)}), method, device, runs=2)
    assert list(accuracies(result)) == [method, "view:a", "view:b"]
    assert min(accuracies(result).values()) > 0.9
    np.testing.assert_allclose(result.probabilities.sum(1), 1, 1e-5)
    assert 48 - 12 <= np.sum(result.sources == Source.PSEUDO) <= 48
    np.testing.assert_array_equal(result.expansion.targets, TRUTH[result.expansion.nodes])
    assert len(result.metrics.laplacians.weights) == (4 if method == "co_gcn" else 0)


@pytest.mark.parametrize("method", METHODS)
def test_a_graph_with_fewer_nodes_than_hidden_units_is_learned(method, device):
    data = dataset(None, EDGES, train=60)
    splits = np.random.default_rng(0).permutation(data.labels.splits)
    data = replace(data, labels=replace(data.labels, splits=splits))
    assert accuracies(run(data, method, device, {"hidden": 128}))[method] > 0.95


def test_the_graph_of_a_view_of_noise_loses_its_weight(device):
    data = dataset({"a": view(0, 2), "b": view(1, 2), "noise": view(2, 0)})
    for layer in label(data, {"method": "co_gcn"}, device=device).metrics.laplacians.weights:
        assert sum(layer.kept.values()) == pytest.approx(1, abs=1e-4)
        assert layer.history["noise"][0] == pytest.approx(1 / 3, abs=1e-4)
        assert layer.history["noise"][-1] == layer.kept["noise"]
        if layer.view != "noise":
            assert layer.kept["noise"] < 0.1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("features", "views", "graphs"),
    [
        (None, ["edges"], ["edges"]),
        ({"a": view(0)}, ["a", "edges"], ["a", "edges"]),
        ({"edges": view(0)}, ["edges", "edges_2"], ["edges", "edges_2"]),
        ({"a": view(0), "b": view(1)}, ["a", "b"], ["a", "b", "edges"]),
    ],
)
def test_edges_are_one_more_graph_and_a_view_where_one_is_short(method, features, views, graphs):
    result = run(dataset(features, EDGES, train=60), method)
    assert list(accuracies(result))[1:] == [f"view:{name}" for name in views]
    assert result.metrics.laplacians.graphs == graphs
    assert accuracies(result)[method] > (0.9 if features else 0.4)


@pytest.mark.parametrize("method", METHODS)
def test_one_view_without_edges_is_refused_with_a_better_method(method):
    with pytest.raises(InvalidInputError, match="rank_self_training") as refusal:
        run(dataset(view(0)), method)
    assert refusal.value.code == "too_few_views"


def test_awkward_views_give_finite_answers():
    mostly_zero = sparse.csr_array(np.eye(NODES, 4))
    data = dataset(
        {"a": view(0), "flat": np.full((NODES, 2), 7), "zeros": mostly_zero, "b": view(1)}
    )
    gappy = View(data.views["b"].values, missing=np.arange(0, NODES, 2))
    result = run(replace(data, views={**data.views, "b": gappy}))
    assert np.isfinite(result.probabilities).all()
    assert accuracies(result)["co_gcn"] > 0.9
    assert [notice.code for notice in result.warnings] == ["empty_neighbor_graph"] * 2


def test_a_view_stops_a_window_after_its_best_accuracy(device):
    data = dataset({"a": view(0, 9), "b": view(1, 9)}, val=30)
    result = run(data, device=device, model={"epochs": "auto", "window": 20})
    for curve in result.metrics.curves:
        assert 20 < curve.mean_epochs < 40
        # The loss is still falling, so it is the accuracy that ended the training.
        assert curve.val_loss[-1] < curve.val_loss[-20]
    assert result.confidence.mean() > 0.9


def test_a_seed_fixes_the_answer_and_test_labels_do_not_touch_it():
    views, scrambled = {"a": view(0), "b": view(1)}, np.r_[TRUTH[:30], np.roll(TRUTH[30:], 1)]
    first, second = (run(dataset(views, val=18, truth=each)) for each in (TRUTH, scrambled))
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    assert (run(dataset(views, val=18), seed=1).probabilities != first.probabilities).any()


def test_views_are_joined_by_their_greatest_probability():
    class Runs:
        def __init__(self, *probabilities):
            self.log_probabilities = np.log([[probabilities]])

    joined = aggregate({"a": Runs(0.9, 0.1), "b": Runs(0.2, 0.8), "c": Runs(0.2, 0.8)})
    np.testing.assert_allclose(joined, [[[0.9 / 1.7, 0.8 / 1.7]]])


def test_the_defaults_are_the_papers_and_survive_an_echo():
    spec = parse_spec({"method": "co_gcn", "model": "gcn"})
    assert parse_spec(spec.model_dump(mode="json")) == spec == parse_spec({"method": "co_gcn"})
    wide, narrow = (
        spec.model.for_view(501, validated=True),
        spec.model.for_view(500, validated=False),
    )
    assert (wide.hidden, wide.epochs, narrow.hidden, narrow.epochs) == (256, 2500, 128, 200)
