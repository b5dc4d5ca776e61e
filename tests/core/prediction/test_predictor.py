import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.data.held_back import hold_back
from graphlabel.core import InvalidInputError, Predictor, from_arrays, label
from graphlabel.core.arrays import to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.data.new_nodes import NewEdges, NewNodes
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.saved.model import FORMAT_VERSION
from tests.support.graphs import planted_dataset

LATE = np.arange(270, 300)
BRIEF = {"epochs": 30, "learning_rate": 0.03}
NETWORKS = ("gcn", "sgc", "appnp", "arma", "gat", "sage")
SPECS = {
    **{n: {"method": "supervised", "model": BRIEF | {"name": n}, "runs": 2} for n in NETWORKS},
    "rank_self_training": {"method": "rank_self_training", "model": "sgc", "runs": 1},
    "rank_aggregation": {
        "method": "rank_aggregation",
        "models": ["sgc"],
        "final_model": BRIEF | {"name": "gcn"},
        "runs": 1,
    },
    "label_propagation": {"method": "label_propagation"},
    **{m: {"method": m, "model": BRIEF} for m in ("co_gcn", "gcn_fusion", "gcn_combined")},
    "fast": {"effort": "fast"},
    "balanced": {},
}


def shaped(shape):
    dataset = planted_dataset(300, dense=shape == "views")
    if shape == "views":
        values = dataset.views["features"].values + 0.5 * (np.arange(30) % 3 == np.c_[0:300] % 3)
        halves = np.split(values.astype(np.float32), 2, axis=1)
        return replace(dataset, views=dict(zip("ab", map(View, halves), strict=True)), relations={})
    if shape == "relations":
        edges, by_class = dataset.relations["edges"], sparse.eye_array(300, k=3, dtype=np.float32)
        return replace(dataset, relations={"a": edges, "b": (by_class + by_class.T).tocsr()})
    if shape == "view":
        return replace(shaped("views"), views={"a": shaped("views").views["a"]})
    return replace(dataset, views={}) if shape == "edges" else dataset


def trained(spec, dataset):
    """The result, and a predictor from its model after a trip through JSON."""
    result = label(dataset, SPECS[spec], device="cpu")
    stored = TrainedModel(json.loads(json.dumps(result.model.config)), result.model.arrays)
    return result, Predictor(dataset, stored)


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        *((spec, "both") for spec in SPECS),
        *((spec, "views") for spec in ("gcn", "label_propagation", "co_gcn", "balanced")),
        *((spec, "edges") for spec in ("appnp", "gat", "sage", "co_gcn", "fast")),
        *((spec, "view") for spec in ("sgc", "fast")),
        *((spec, "relations") for spec in ("gcn_combined", "gcn_fusion", "fast")),
    ],
)
def test_new_nodes_are_labelled_about_as_well_as_old_ones(spec, shape):
    dataset, new = hold_back(shaped(shape), LATE)
    result, predictor = trained(spec, dataset)
    prediction = predictor.predict(new)
    old_accuracy = (result.targets == np.arange(270) % 3).mean()
    assert (prediction.targets == LATE % 3).mean() > max(0.5, old_accuracy - 0.15)
    assert prediction.probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    assert prediction.confidence == pytest.approx(prediction.probabilities.max(1))


@pytest.mark.parametrize("spec", [*NETWORKS, "balanced"])
def test_a_twin_of_a_node_without_edges_gets_exactly_its_answer(spec):
    whole = shaped("both")
    adjacency = whole.relations["edges"].tolil()
    adjacency[299, :] = adjacency[:, 299] = 0
    dataset = replace(whole, relations={"edges": adjacency.tocsr()})
    result, predictor = trained(spec, dataset)
    twin = NewNodes(["twin"], {"features": View(dataset.views["features"].values[[299]])}, {})
    # `auto` also knows an old node's position in the graph, of which a lone new one has none.
    tolerance = 0.05 if spec == "balanced" else 1e-4
    answer = predictor.predict(twin).probabilities[0]
    assert answer == pytest.approx(result.probabilities[299], abs=tolerance)


@pytest.mark.parametrize(("spec", "tolerance"), [("arma", 1e-4), ("appnp", 0.15), ("fast", 0.15)])
def test_a_bounded_neighbourhood_answers_as_the_whole_graph_does(spec, tolerance):
    dataset, new = hold_back(shaped("both"), np.array([299]))
    result, predictor = trained(spec, dataset)
    whole = predictor.predict(new).probabilities
    config = result.model.config | {"joining": {"most_nodes_of_all": 120}}
    assert Predictor(dataset, replace(result.model, config=config)).predict(
        new
    ).probabilities == pytest.approx(whole, abs=tolerance)


@pytest.mark.parametrize("spec", ["gcn", "co_gcn", "label_propagation", "fast"])
def test_strange_and_empty_nodes_get_a_warning_and_spoil_no_neighbour(spec):
    dataset = shaped("both")
    _, predictor = trained(spec, dataset)
    ordinary = to_dense(dataset.views["features"].values[[0]])[0]
    rows = np.array([np.full(30, 1e6), np.zeros(30), ordinary], np.float32)
    edges = NewEdges(np.array([300, 302, 302, 302]), np.array([302, 0, 3, 6]), np.ones(4))
    new = NewNodes(["huge", "empty", "plain"], {"features": View(rows)}, {"edges": edges})
    prediction = predictor.predict(new)
    assert prediction.confidence[:2] == pytest.approx(1 / 3, abs=0.01)
    assert prediction.targets[2] == 0
    unlike, unknown = prediction.warnings
    assert (unlike.code, "'huge'" in unlike.detail) == ("unlike_training_data", True)
    assert (unknown.code, "'empty'" in unknown.detail) == ("nothing_known", True)


@pytest.mark.parametrize("spec", ["gcn", "co_gcn", "label_propagation", "fast"])
def test_an_edge_into_a_component_without_labels_tells_nothing(spec):
    dataset = from_arrays(edges=[(0, 1), (2, 3), (4, 5)], labels={0: "a", 2: "b"})
    edges = NewEdges(np.array([6, 7, 8]), np.array([4, 3, 7]), np.ones(3))
    new = NewNodes(["astray", "near", "beyond"], {}, {"edges": edges})
    prediction = trained(spec, dataset)[1].predict(new)
    assert prediction.confidence[0] == pytest.approx(0.5, abs=0.01)
    assert prediction.probabilities.sum(1) == pytest.approx(1)
    assert prediction.targets[1] == 1
    (warning,) = prediction.warnings
    assert warning.detail.startswith("The node 'astray' gets a guess")


@pytest.mark.parametrize("spec", ["gcn", "co_gcn", "label_propagation", "fast"])
def test_the_heaviest_edges_overflow_nothing(spec):
    dataset, new = hold_back(shaped("both"), np.array([299]))
    dataset = replace(dataset, relations={"edges": dataset.relations["edges"] * np.float32(0.01)})
    edges = NewEdges(np.full(3, 299), np.array([2, 5, 8]), np.full(3, 3e38, np.float32))
    prediction = trained(spec, dataset)[1].predict(replace(new, edges={"edges": edges}))
    assert prediction.probabilities.sum() == pytest.approx(1)


def test_threads_that_share_a_predictor_get_its_usual_answers():
    dataset, new = hold_back(shaped("both"), LATE)
    _, predictor = trained("fast", dataset)
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(predictor.predict, [new] * 8))
    alone = predictor.predict(new).probabilities
    assert all(np.array_equal(answer.probabilities, alone) for answer in answers)


def test_a_model_from_a_later_release_is_refused():
    dataset = shaped("both")
    model = label(dataset, SPECS["label_propagation"]).model
    with pytest.raises(InvalidInputError, match="later release"):
        Predictor(dataset, replace(model, config={"format_version": FORMAT_VERSION + 1}))
