"""`auto` on generated nodes with tags, from the answers to the stored model."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.data.held_back import hold_back
from benchmarks.data.tagged_sets import planted_tags, ruled_table, tag_lists, tagged_dataset
from graphlabel.core import InvalidInputError, Predictor, from_arrays, label, new_nodes
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.results.result import Source
from graphlabel.core.specs.methods import parse_spec

FAST = {"effort": "fast"}
NODES, LABELED = 600, 150
SHAPES = {
    "graph with features": lambda: planted_tags(NODES, 5, signal=3, dimensions=110),
    "graph alone": lambda: planted_tags(NODES, 5, dimensions=0, edges_a_node=15),
    "table": lambda: ruled_table(NODES, 3, columns=5),
}


@cache
def job(shape):
    arguments, truth = SHAPES[shape]()
    dataset = tagged_dataset(arguments, truth, LABELED)
    return dataset, truth.toarray(), label(dataset, FAST, device="cpu")


def on_test_labels(result):
    return next(s for s in result.metrics.stages if (s.stage, s.split) == ("final", "test"))


def marks(result):
    return np.array([[tag in tags for tag in result.tags] for tags in result.label_lists])


def clusters(lists, labeled):
    """Twenty close rows for each list, of which the first few have it as their label."""
    cluster = np.repeat(np.arange(len(lists)), 20)
    features = np.random.default_rng(0).normal(6 * np.eye(len(lists))[cluster], 0.3)
    labels = {20 * c + row: lists[c] for c, count in enumerate(labeled) for row in range(count)}
    return from_arrays(features=features, labels=labels), [lists[each] for each in cluster]


@pytest.mark.parametrize("shape", SHAPES)
def test_tags_are_learned_and_the_estimate_is_near_the_truth(shape):
    _, truth, result = job(shape)
    found, estimate = on_test_labels(result), result.metrics.estimate
    guessed, wanted = marks(result)[LABELED:], truth[LABELED:]
    assert found.micro_f1 == pytest.approx(
        2 * (guessed & wanted).sum() / (guessed.sum() + wanted.sum())
    )
    assert found.accuracy == pytest.approx((guessed == wanted).all(1).mean())
    assert found.micro_f1 > 0.7
    assert estimate.micro_f1 == pytest.approx(found.micro_f1, abs=0.1)
    assert estimate.micro_f1_low < estimate.micro_f1 < estimate.micro_f1_high
    assert result.confidence[LABELED:].mean() == pytest.approx(found.accuracy, abs=0.15)
    assert result.probabilities[LABELED:].mean() == pytest.approx(wanted.mean(), abs=0.06)


def test_given_lists_stay_and_every_figure_is_by_tag():
    _, truth, result = job("graph with features")
    assert (marks(result)[:LABELED] == truth[:LABELED]).all()
    assert (result.sources[:LABELED] == Source.GIVEN).all()
    assert result.probabilities.shape == truth.shape
    metrics = result.metrics
    for by_tag in (metrics.estimate.per_class, metrics.expansion.per_class, metrics.ranking):
        assert tuple(each.label for each in by_tag) == result.tags
    assert {each.label for each in metrics.per_class} == set(result.tags)
    assert sum(each.weight for each in metrics.candidates) == pytest.approx(1)
    expansion = result.expansion
    assert (expansion.targets == result.targets[expansion.nodes]).all()
    assert marks(result)[expansion.nodes].any(0).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_new_nodes_get_about_what_they_would_have_got_in_the_job(shape):
    dataset, _, whole = job(shape)
    late = np.arange(NODES - 20, NODES)
    early, new = hold_back(dataset, late)
    prediction = Predictor(early, label(early, FAST, device="cpu").model).predict(new)
    assert prediction.tags == whole.tags
    assert np.abs(prediction.probabilities - whole.probabilities[late]).mean() < 0.08
    assert (marks(prediction) == marks(whole)[late]).mean() > 0.85


def test_test_labels_change_no_answer():
    dataset, _, result = job("table")
    names = dataset.labels.names()[:LABELED] + ["other"] * (NODES - LABELED)
    labels = Labels.from_names(names, dataset.labels.splits, separator="|")
    other = label(replace(dataset, labels=labels), FAST, device="cpu")
    assert np.array_equal(other.probabilities, result.probabilities)
    assert "has the tag 'other'" in other.warnings[0].detail


def test_pseudo_labels_do_not_flatter_the_estimate():
    dataset, _, result = job("graph with features")
    splits = np.where(np.arange(NODES) < 500, Split.TRAIN, Split.TEST)
    machine_made = (np.arange(NODES) >= LABELED) & (splits == Split.TRAIN)
    labels = Labels.from_names(result.labels, splits, machine_made, separator="|")
    again = label(replace(dataset, labels=labels), FAST, device="cpu").metrics.estimate
    assert again.checked == LABELED
    assert again.micro_f1 < on_test_labels(result).micro_f1 + 0.12


def test_a_tag_with_one_or_two_examples_is_found_and_so_are_nodes_without_tags():
    lists = [["a"], ["a", "b"], ["b"], [], ["a", "one"], ["two"]]
    dataset, truth = clusters(lists, [8, 8, 8, 8, 1, 2])
    result = label(dataset, FAST, device="cpu")
    right = np.array([a == b for a, b in zip(result.label_lists, truth, strict=True)])
    assert (right.reshape(len(lists), -1).mean(1) > 0.7).all()
    assert "rare_tag" in [warning.code for warning in result.warnings]
    new = new_nodes(dataset, features=6 * np.eye(len(lists))[[1, 3]])
    assert Predictor(dataset, result.model).predict(new).labels == ["a|b", ""]


def test_one_example_of_each_tag_is_enough():
    dataset, truth = clusters([[f"tag{number}"] for number in range(22)], [1] * 22)
    result = label(dataset, FAST, device="cpu")
    assert np.mean([a == b for a, b in zip(result.label_lists, truth, strict=True)]) > 0.9
    assert "few_labels_to_check" in [warning.code for warning in result.warnings]


def test_rows_of_zeros_get_what_the_labelled_ones_have():
    flags = (np.arange(104)[:, None] >> np.arange(3)) % 2
    lists = [["abc"[column] for column in np.flatnonzero(row)] for row in flags]
    dataset = from_arrays(features=flags, labels=dict(enumerate(lists[:64])))
    result = label(dataset, FAST, device="cpu")
    assert result.label_lists == lists
    new = new_nodes(dataset, features=[[0, 0, 0], [1, 0, 1]])
    assert Predictor(dataset, result.model).predict(new).labels == ["", "a|c"]


@pytest.mark.parametrize("labels", [{0: ["a"]}, {0: ["a"], 2: []}, dict.fromkeys(range(4), "a|b")])
def test_the_fewest_labels_make_a_job(labels):
    dataset = from_arrays(edges=[[0, 1], [2, 3]], labels=labels, label_separator="|")
    result = label(dataset, FAST, device="cpu")
    assert result.labels[1] == result.labels[0]
    assert np.isfinite(result.confidence).all()


def test_a_wrong_list_is_the_first_suspect():
    dataset, _ = clusters([["a"], ["a", "b"], ["c"]], [10, 10, 10])
    names = dataset.labels.names()
    names[23] = "c"
    result = label(replace(dataset, labels=Labels.from_names(names, separator="|")), FAST)
    review = result.review
    assert (review.suspects[0], result.classes[review.suggested_targets[0]]) == (23, "a|b")
    assert len(review.suspects) == 30
    assert all(names[node] is None for node in review.suggestions)


def test_a_costly_tag_is_answered_more_readily_at_the_same_probabilities():
    dataset, _, plain = job("table")
    costly = label(dataset, FAST | {"class_costs": {plain.tags[1]: 30}}, device="cpu")
    assert np.array_equal(costly.probabilities, plain.probabilities)
    more = marks(costly).sum(0) - marks(plain).sum(0)
    assert more[1] > 0 == more[0] == more[2]


def test_the_expanded_set_meets_a_target_precision():
    arguments, truth = planted_tags(NODES, 4, signal=4)
    result = label(tagged_dataset(arguments, truth, 250), FAST | {"target_precision": 0.85})
    answers, wanted, nodes = result.label_lists, tag_lists(truth), result.expansion.nodes
    assert len(nodes) > 50
    assert np.mean([answers[node] == wanted[node] for node in nodes]) > 0.8


def test_many_labels_bring_in_logistic_regression():
    result = label(tagged_dataset(*planted_tags(500, 3, dimensions=110), 450), device="cpu")
    (logistic,) = (each for each in result.metrics.candidates if each.name == "logistic")
    assert logistic.held_out_micro_f1 > 0.85


@pytest.mark.parametrize(
    ("labels", "spec", "code", "words"),
    [
        ({0: ["a", "b"]}, {"method": "label_propagation"}, "method_needs_one_label", "`auto`"),
        ({0: ["a", "b"]}, {"method": "rank_self_training"}, "method_needs_one_label", "`auto`"),
        ({0: ["a", "b"]}, {"class_costs": {"a|b": 2}}, "unknown_class", "not a tag"),
        ({0: [], 1: []}, {}, "too_few_classes", "with a tag"),
    ],
)
def test_a_job_that_cannot_be_done_is_refused(labels, spec, code, words):
    with pytest.raises(InvalidInputError, match=words) as refusal:
        label(from_arrays(edges=[[0, 1]], labels=labels), spec)
    assert refusal.value.code == code


def test_progress_only_rises():
    heard = []
    label(job("table")[0], FAST, device="cpu", progress=lambda *step: heard.append(step))
    stages, shares = zip(*heard, strict=True)
    assert list(shares) == sorted(shares)
    assert {"random_forest", "weighing", "answering"} <= set(stages)


def test_a_thousand_tags_on_100_000_nodes_are_admitted_in_4_gib():
    shape = job("graph with features")[0].shape()
    view = shape.views[0].model_copy(update={"nonzeros": 110 * 100_000})
    sizes = {"nodes": 100_000, "edges": 500_000, "train": 50_000, "train_classes": 1000}
    large = shape.model_copy(update=sizes | {"views": (view,)})
    assert 2**30 < estimate_memory(large, parse_spec(FAST)) < 4 * 2**30
