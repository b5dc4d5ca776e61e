"""Rescoring and explaining the nodes that a model was trained on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from graphlabel.core import InvalidInputError, Predictor, from_arrays, label, new_nodes
from graphlabel.core.data.dataset import View
from tests.support import frozen_models
from tests.support.graphs import planted_dataset

FAST, BRIEF = {"effort": "fast"}, {"epochs": 10, "learning_rate": 0.05}
KNOWN = [50, 51, 70]


def directed(dataset):
    edges = np.argwhere(np.triu(dataset.relations["edges"].toarray()))
    columns = {"stars": edges.sum(1) % 5}
    bare = from_arrays(edges=edges, labels={0: 0}, directed=True, edge_attributes=columns)
    return replace(dataset, edge_rows=bare.edge_rows)


SHAPES = {
    "both": lambda dataset: dataset,
    "edges": lambda dataset: replace(dataset, views={}),
    "rows": lambda dataset: replace(dataset, relations={}),
    "directed": directed,
}


def trained(dataset, spec=FAST):
    result = label(dataset, spec, device="cpu")
    return result, Predictor(dataset, result.model)


def two_cliques():
    edges = [(a, b) for a in range(10) for b in range(a - a % 5, a)]
    return from_arrays(edges=[*edges, (10, 4)], labels={0: "cat", 1: "cat", 5: "dog", 6: "dog"})


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        *((FAST, shape) for shape in SHAPES),
        *(
            ({"method": "supervised", "model": BRIEF | {"name": name}, "runs": 1}, shape)
            for name, shape in [("gcn", "edges"), ("appnp", "both"), ("sage", "both")]
        ),
        ({"method": "co_gcn", "model": BRIEF, "runs": 1}, "both"),
    ],
)
def test_without_new_edges_a_known_node_gets_the_jobs_answer(spec, shape):
    dataset = SHAPES[shape](planted_dataset(90))
    result, predictor = trained(dataset, spec)
    again = predictor.predict(new_nodes(dataset, rescore=KNOWN))
    assert again.probabilities == pytest.approx(result.probabilities[KNOWN], abs=2e-3)


@pytest.mark.parametrize("spec", [FAST, {"method": "label_propagation"}])
def test_new_edges_move_a_known_node(spec):
    dataset = two_cliques()
    result, predictor = trained(dataset, spec)
    new = new_nodes(dataset, edges=[[10, dog] for dog in range(5, 10)], rescore=[10, 3])
    assert (result.labels[10], predictor.predict(new).labels) == ("cat", ["dog", "cat"])


def test_rescoring_leaves_the_new_nodes_answers_alone_and_sees_their_edges():
    dataset = directed(planted_dataset(90))
    result, predictor = trained(dataset)
    sent = {"features": np.eye(2, 30), "edges": [[90, 50], [50, 91], [91, 3]]}
    alone = predictor.predict(new_nodes(dataset, **sent)).probabilities
    both = predictor.predict(new_nodes(dataset, **sent, rescore=[50])).probabilities
    assert both[:2] == pytest.approx(alone, abs=1e-4)
    assert both[2] != pytest.approx(result.probabilities[50], abs=1e-3)


def test_a_weight_is_what_the_answer_loses_if_the_dataset_lacks_the_feature():
    """Over one hop, nothing of a node comes back to it from its neighbours."""
    dataset = planted_dataset(90)
    spec = {"method": "supervised", "model": {"name": "sgc", "hops": 1}, "runs": 1}
    result, predictor = trained(dataset, spec)
    rows = dataset.views["features"].values.toarray()
    node = 42 + int(rows[42:].sum(1).argmax())
    found = predictor.explain(node)
    (feature, weight), target = found.features[0], result.targets[node]
    rows[node, [f"features[{column}]" == feature.name for column in range(30)]] = 0
    lacking = replace(dataset, views={"features": View(rows)})
    again = Predictor(lacking, result.model).predict(new_nodes(lacking, rescore=[node]))
    fall = result.probabilities[node, target] - again.probabilities[0, target]
    assert weight == pytest.approx(fall, abs=1e-4)
    assert {dataset.labels.names()[example] for example in found.examples} == {found.label}


def test_the_one_telling_column_is_found_among_hundreds():
    random, truth = np.random.default_rng(0), np.arange(120) % 2
    rows = random.normal(0, 0.1, (120, 300))
    rows[:, 217] += 6 * truth - 3
    dataset = from_arrays(features=rows, labels=[*truth[:60], *[None] * 60])
    spec = {"method": "supervised", "model": BRIEF | {"name": "gcn"}, "normalize": "none"}
    feature, _ = trained(dataset, spec | {"runs": 1})[1].explain(101).features[0]
    assert (feature.name, feature.value) == ("features[217]", pytest.approx(rows[101, 217]))


def test_in_a_bare_graph_neighbours_speak_for_and_against():
    dataset = two_cliques()
    edges = [*np.argwhere(dataset.relations["edges"].toarray()), (10, 0), (10, 5)]
    dataset = from_arrays(edges=edges, labels=dataset.labels.names())
    found = trained(dataset)[1].explain(10)
    assert (found.label, found.features, list(found.examples)) == ("cat", [], [0, 1])
    assert min(found.neighbors[0], found.neighbors[4]) > 0 > found.neighbors[5]


def test_every_released_model_is_explained_and_rescored():
    for case in frozen_models.read(Path(__file__).with_name("frozen") / "format_1.json.xz"):
        dataset, _, predictor = frozen_models.restore(case)
        found = predictor.explain(12)
        again = predictor.predict(new_nodes(dataset, rescore=[12, 0]))
        assert (found.label, again.novelty[1]) == (again.labels[0], 0)
        assert found.examples, case["spec"]
        assert bool(found.neighbors) == bool(dataset.relations)


def test_unknown_rows_and_classes_are_refused():
    dataset = two_cliques()
    predictor = trained(dataset, {"method": "label_propagation"})[1]
    for call, message in [
        (lambda: predictor.explain(11), "no row 11"),
        (lambda: predictor.explain(3, "cow"), "no class 'cow'"),
        (lambda: new_nodes(dataset, rescore=[11]), "the row 11"),
        (lambda: new_nodes(dataset, edges=[[2, 7]], rescore=[3]), "or one to rescore"),
    ]:
        with pytest.raises(InvalidInputError, match=message):
            call()
