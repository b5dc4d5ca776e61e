"""Sentence vectors, and the names and descriptions of classes."""

from dataclasses import replace

import pytest

from graphlabel.core import InvalidInputError, Predictor, label
from graphlabel.core.data.labels import Labels
from tests.support.graphs import planted_dataset
from tests.support.texts import TEXTS, TICKETS, new_tickets, ticket_dataset

TRUTH = [name for name, texts in TICKETS.items() for _ in texts]
DESCRIPTIONS = {"billing": "payments, fees and refunds", "login": "cannot sign in, password"}
# Twelve rows have no nine neighbours of their own class.
SPEC = {"effort": "fast", "neighbors": 3}


def labeled(names):
    return replace(ticket_dataset(), labels=Labels.from_names([names.get(n) for n in range(12)]))


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("effort", ["fast", "balanced"])
def test_meaning_labels_texts_that_share_no_word_with_a_label(effort):
    dataset = labeled({0: "c0", 1: "c0", 6: "c1", 7: "c1"})
    result = label(dataset, SPEC | {"effort": effort})
    assert result.labels == ["c0"] * 6 + ["c1"] * 6
    new = new_tickets(dataset, ["overcharged, reimburse dollars", "authenticator username denied"])
    prediction = Predictor(dataset, result.model).predict(new)
    assert (prediction.labels, prediction.warnings) == (["c0", "c1"], ())


def test_descriptions_alone_label_every_row_and_claim_no_estimate():
    dataset = labeled({})
    result = label(dataset, SPEC | {"class_descriptions": DESCRIPTIONS})
    assert result.labels == TRUTH
    metrics = result.metrics
    assert (metrics.estimate, metrics.expansion, metrics.baseline) == (None, None, None)
    assert codes(result) == ["no_labels"]
    assert len(result.review.suggestions) == len(TEXTS)
    assert Predictor(dataset, result.model).predict(new_tickets(dataset, TEXTS)).labels == TRUTH


def test_a_class_may_be_described_beside_a_labelled_one():
    spec = SPEC | {"class_descriptions": {"login": DESCRIPTIONS["login"]}}
    result = label(labeled({0: "billing", 1: "billing"}), spec)
    assert result.labels == TRUTH
    assert "class_only_described" in codes(result)


def test_descriptions_that_the_labels_belie_are_left_out():
    dataset = labeled({0: "c0", 1: "c0", 6: "c1", 7: "c1"})
    swapped = {"c0": DESCRIPTIONS["login"], "c1": DESCRIPTIONS["billing"]}
    result = label(dataset, SPEC | {"class_descriptions": swapped})
    assert "class_descriptions_unused" in codes(result)
    assert (result.probabilities == label(dataset, SPEC).probabilities).all()


def test_one_odd_label_does_not_disprove_the_descriptions():
    dataset = labeled({0: "billing", 6: "login", 7: "billing"})
    assert "class_descriptions_unused" not in codes(
        label(dataset, SPEC | {"class_descriptions": DESCRIPTIONS})
    )


def test_a_described_class_beside_unchecked_labels_gives_no_estimate():
    metrics = label(labeled({0: "billing"}), SPEC | {"class_descriptions": DESCRIPTIONS}).metrics
    assert (metrics.estimate, metrics.ranking) == (None, [])


def test_without_an_encoder_descriptions_work_by_the_words_that_they_share():
    spec = SPEC | {"text_encoder": "none"}
    shared = {"billing": "refund invoice fee charged", "login": "password locked reset"}
    labels = label(labeled({}), spec | {"class_descriptions": shared}).labels
    assert (labels[1], labels[6]) == ("billing", "login")
    with pytest.raises(InvalidInputError, match=r"'login' has no label.*shares a word"):
        label(labeled({}), spec | {"class_descriptions": shared | {"login": "zzz"}})


@pytest.mark.parametrize(
    ("dataset", "descriptions", "cause"),
    [
        (planted_dataset, {"new": "a new class"}, "only in a dataset with a text column"),
        (lambda: labeled({}), {}, "or describe each in the spec's `class_descriptions`"),
        (lambda: labeled({}), {"billing": "fees"}, "at least two classes"),
        (lambda: labeled({}), {"a": " ", "b": "fees"}, "class_descriptions.a"),
        (lambda: labeled({}), {str(n): "fees" for n in range(13)}, "more than the dataset has"),
    ],
)
def test_a_job_that_descriptions_cannot_carry_is_refused(dataset, descriptions, cause):
    with pytest.raises(InvalidInputError, match=cause):
        label(dataset(), SPEC | {"class_descriptions": descriptions})
