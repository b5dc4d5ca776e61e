"""Labels that follow a node's columns, its own edges, or how its neighbours differ from it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from graphlabel.core import Predictor, from_arrays, label, new_nodes
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.inputs.profiles import ProfileLayout, Profiles
from graphlabel.core.methods.auto.inputs.sides import sides_of
from graphlabel.core.methods.auto.learners.trees import from_boosting, from_forest

FAST = {"effort": "fast"}
NODES = 400
TRUTH = np.arange(NODES) % 2


def first_labels(count):
    return dict(enumerate(TRUTH[:count]))


def predictor_of(dataset, result):
    config = json.loads(json.dumps(result.model.config))
    return Predictor(dataset, replace(result.model, config=config))


def random_edges():
    return np.random.default_rng(0).integers(0, NODES, (10 * NODES, 2))


def test_a_rule_over_two_columns_is_found_among_noise():
    columns = np.random.default_rng(0).standard_normal((1000, 8))
    truth = (columns[:, 0] > 0.5) ^ (columns[:, 1] > -0.5)
    dataset = from_arrays(features=columns, labels=dict(enumerate(truth[:400].astype(int))))
    result = label(dataset)
    assert (result.targets == truth)[400:].mean() > 0.9
    again = predictor_of(dataset, result).predict(new_nodes(dataset, features=columns[400:]))
    assert (again.targets == result.targets[400:]).mean() > 0.97


def test_direction_alone_tells_senders_from_receivers():
    edges = random_edges()
    backwards = (TRUTH[edges[:, 0]] > TRUTH[edges[:, 1]])[:, None]
    edges = np.where(backwards, edges[:, ::-1], edges)

    def job(directed):
        dataset = from_arrays(edges=edges, labels=first_labels(12), directed=directed)
        return dataset, label(dataset, FAST)

    assert (job(directed=False)[1].targets == TRUTH).mean() < 0.7
    dataset, result = job(directed=True)
    assert (result.targets == TRUTH).mean() > 0.9
    both = [(NODES, old) for old in range(15)] + [(old, NODES + 1) for old in range(15)]
    assert predictor_of(dataset, result).predict(new_nodes(dataset, edges=both)).labels == [
        "0",
        "1",
    ]


@pytest.mark.parametrize(
    "by_class",
    [(3.0, -3.0), np.array(["2020-01-01", "2024-06-01"], "datetime64[D]"), ("wire", "cash")],
    ids=["sign", "date", "category"],
)
def test_the_columns_of_the_edges_that_enter_a_node_give_its_class(by_class):
    edges, by_class = random_edges(), np.asarray(by_class)
    flipped = np.random.default_rng(1).random(len(edges)) < 0.15
    said = {"said": by_class[TRUTH[edges[:, 1]] ^ flipped]}
    dataset = from_arrays(edges=edges, labels=first_labels(40), directed=True, edge_attributes=said)
    result = label(dataset, FAST)
    assert (result.targets == TRUTH).mean() > 0.9
    entering = [(old, NODES + new) for new in (0, 1) for old in range(10)]
    new = new_nodes(dataset, edges=entering, edge_attributes={"said": by_class.repeat(10)})
    predictor = predictor_of(dataset, result)
    assert predictor.predict(new).labels == ["0", "1"]
    for sparse in (new_nodes(dataset, edges=entering), new_nodes(dataset, node_ids=["alone"])):
        assert predictor.predict(sparse).probabilities.sum(1) == pytest.approx(1)


def test_a_profile_sums_up_a_nodes_edges_and_its_neighbours():
    ratings = {"rating": [2.0, -2.0, 2.0]}
    edges = [(0, 1), (0, 2), (1, 0)]
    task = Task.of(
        from_arrays(edges=edges, labels={0: "a"}, directed=True, edge_attributes=ratings)
    )
    sides = sides_of(task)
    profiles = Profiles(ProfileLayout.fit({}, [], sides, task.nodes), {}, sides)
    one = np.log(2)  # Ratings are counted in their median size, and then as logarithms.
    # The count, the share that is mutual, mean, least, greatest, sum, and the negative ones.
    assert profiles.own[0, :8] == pytest.approx([np.log(3), 0.5, 0, -one, one, 0, 0.5, one])
    assert profiles.own[2, :8] == pytest.approx(0)
    assert np.expm1(profiles.degrees[0]) == pytest.approx([2, 1, 1, 2, 1, 1])


@pytest.mark.parametrize("directed", [False, True])
def test_no_candidate_finds_a_label_by_way_of_its_neighbours(directed):
    """Each node has a partner of its own, so any label that comes back to it is its own."""
    pairs = np.c_[np.arange(NODES), NODES + np.arange(NODES)]
    labels = dict(enumerate(np.random.default_rng(0).permutation(TRUTH)))
    features = np.random.default_rng(1).standard_normal((2 * NODES, 3))
    edges = np.r_[pairs, pairs[:, ::-1]]
    result = label(from_arrays(edges=edges, features=features, labels=labels, directed=directed))
    assert max(each.held_out_accuracy for each in result.metrics.candidates) < 0.6
    (flow,) = (
        member["candidate"]
        for member in result.model.config["method"]["members"]
        if member["candidate"]["kind"] == "label_flow"
    )
    assert np.abs(result.model.arrays[flow["weights"]["$array"]]).max() < 1e-3


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_trees_answer_as_scikit_learns(classes):
    rows = np.random.default_rng(0).standard_normal((200, 4)).astype(np.float32)
    targets = rows[:100, :classes].argmax(1)
    forest = RandomForestClassifier(10, random_state=0).fit(rows[:100], targets)
    grown = from_forest(forest)
    for totals in (grown.totals(rows), grown.arrays.totals(rows)):
        assert totals == pytest.approx(forest.predict_proba(rows), abs=1e-5)

    boosting = GradientBoostingClassifier(n_estimators=10, random_state=0).fit(rows[:100], targets)
    offsets = boosting.predict_log_proba(rows) - from_boosting(boosting).arrays.totals(rows)
    assert (offsets - offsets[:, :1]).std(0) == pytest.approx(0, abs=1e-4)
