"""The learners and rules that a job on tags is made of."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.data.held_back import hold_back
from benchmarks.data.planted_graph import planted_graph
from graphlabel.core import InvalidInputError, Predictor, from_arrays, label
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.task import Task
from graphlabel.core.methods.tags.folds import TagFolds
from graphlabel.core.methods.tags.learners.ridge import ridge
from graphlabel.core.methods.tags.stems import Stems
from graphlabel.core.methods.tags.weighing.lists import ListRule, best_threshold
from tests.support.texts import TEXTS, new_tickets, ticket_dataset

SPEC = {"effort": "fast", "neighbors": 3}


@pytest.mark.parametrize("columns", [4, 30])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_held_out_score_does_not_depend_on_the_nodes_own_tags(columns, form):
    random = np.random.default_rng(0)
    rows, marks = form(random.random((15, columns), np.float32)), random.random((15, 3)) < 0.5

    def scores_by_node(marks):
        task = Task.of(from_arrays(features=rows, labels=marks))
        folds = TagFolds.of(task, 5, np.random.default_rng(0), np.ones(15, bool))
        return ridge(lambda nodes: rows[nodes], folds)[1][np.argsort(folds.hidden)]

    before = scores_by_node(marks)
    marks[0] = ~marks[0]
    after = scores_by_node(marks)
    assert after[0] == pytest.approx(before[0], abs=1e-3)
    assert after[1] != pytest.approx(before[1], abs=1e-3)


def test_the_threshold_is_near_the_best_for_calibrated_probabilities():
    random = np.random.default_rng(0)
    chances = random.beta(0.3, 3, (4000, 10))
    truth = random.random(chances.shape) < chances

    def f1(threshold):
        chosen = chances >= threshold
        return 2 * (chosen & truth).sum() / (chosen.sum() + truth.sum())

    assert f1(best_threshold(chances, truth)) > max(map(f1, np.arange(0.05, 0.9, 0.05))) - 0.01


@pytest.mark.parametrize("always_tagged", [False, True])
def test_a_likely_tag_stands_in_for_an_empty_list_only_if_no_label_is_empty(always_tagged):
    rule = ListRule.fit(np.zeros((0, 2)), np.zeros((0, 2), bool), np.ones(2), always_tagged)
    chosen = rule.choose(np.array([[0.1, 0.3], [0.02, 0.05], [0.6, 0.7]]))
    assert chosen.tolist() == [[False, always_tagged], [False, False], [True, True]]


def test_the_spectral_embedding_finds_classes_in_a_dense_graph_and_places_new_nodes():
    graph = planted_graph(400, edges_per_node=15, dimensions=0, classes=4, labeled_share=0.1)
    late = np.setdiff1d(np.arange(400), graph.labeled)[-20:]
    dataset, new = hold_back(graph.dataset(), late)
    result = label(dataset, {"effort": "fast"}, device="cpu")
    (structure,) = (each for each in result.metrics.candidates if each.name == "ridge_structure")
    assert structure.held_out_accuracy > 0.85
    prediction = Predictor(dataset, result.model).predict(new)
    assert np.mean(prediction.targets == graph.truth[late]) > 0.85


def test_a_stem_joins_the_forms_of_a_word():
    rows = Stems(known=["refun", "卡"]).of_rows([["REFUNDED twice"], ["", "我的卡"], ["refuse"]])
    assert rows.toarray().tolist() == [[1, 0], [0, 1], [0, 0]]


def tickets(names):
    labels = Labels.from_names([names.get(row) for row in range(len(TEXTS))], separator="|")
    return replace(ticket_dataset(), labels=labels)


DESCRIPTIONS = {"billing": "payments, fees and refunds", "login": "cannot sign in, password"}


@pytest.mark.parametrize("names", [{}, {0: "billing", 1: "billing"}])
def test_a_description_stands_in_for_a_tags_labels(names):
    dataset = tickets(names)
    result = label(dataset, SPEC | {"class_descriptions": DESCRIPTIONS})
    login = result.probabilities[:, result.tags.index("login")]
    assert login[6:].mean() > 3 * login[:6].mean()
    assert ("class_only_described" if names else "no_labels") in [w.code for w in result.warnings]
    assert (result.metrics.estimate is None) == (not names)
    new = new_tickets(dataset, ["I cannot sign in with my password"])
    assert "login" in Predictor(dataset, result.model).predict(new).label_lists[0]


@pytest.mark.parametrize(
    ("described", "words"),
    [({"odd": "zebra"}, "The tag 'odd' has no label"), ({"a|b": "password"}, "may not hold")],
)
def test_a_described_tag_needs_a_plain_name_and_without_an_encoder_a_shared_word(described, words):
    spec = SPEC | {"text_encoder": "none", "class_descriptions": described}
    with pytest.raises(InvalidInputError, match=words):
        label(tickets({0: "billing"}), spec)
