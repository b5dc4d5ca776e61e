"""`auto` on generated databases."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.data.databases import DATABASES, Builder, hold_out
from benchmarks.data.draws import with_labels
from graphlabel.core import Predictor, label
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.columns import NumberColumn, TextColumn
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.core.data.related import Link, NewRelatedRows, RelatedTable, RelatedTables
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.methods.auto import workload
from graphlabel.core.methods.auto.candidates import trees
from graphlabel.core.methods.auto.related.blocks import Meaning
from graphlabel.core.methods.auto.related.class_names import with_class_names
from graphlabel.core.methods.auto.related.database import Database
from graphlabel.core.methods.auto.related.embedding import Block
from graphlabel.core.methods.auto.related.paths import Path, paths_of
from graphlabel.core.methods.auto.related.regression import BlockWeights
from graphlabel.core.specs.methods import parse_spec

FAST = {"effort": "fast", "text_encoder": "none"}
OLD, NEW = np.arange(300), np.arange(300, 400)
LABELS = 80


@pytest.fixture(autouse=True)
def _without_forests(monkeypatch):
    """They would take most of the time, and have tests of their own."""
    monkeypatch.setattr(trees, "_FEWEST_LABELS", 10**6)


@cache
def trained(name):
    whole, truth = DATABASES[name](len(OLD) + len(NEW))
    dataset, new = hold_out(whole, NEW)
    dataset = with_labels(dataset, truth, range(LABELS))
    result = label(dataset, FAST, device="cpu", threads=1)
    return dataset, new, truth, result, Predictor(dataset, result.model)


def accuracy(labels, truth):
    return np.mean(np.array(labels) == truth)


@pytest.mark.parametrize("name", ["children", "parents", "shared_rows", "texts", "citations"])
def test_it_finds_the_label_wherever_it_lies_for_old_rows_and_for_new(name):
    _, new, truth, result, predictor = trained(name)
    prediction = predictor.predict(new)
    guessing = np.unique(truth, return_counts=True)[1].max() / len(truth)
    assert accuracy(result.labels[LABELS:], truth[OLD][LABELS:]) > guessing + 0.15
    assert accuracy(prediction.labels, truth[NEW]) > guessing + 0.15
    assert 0.2 < prediction.novelty.mean() < 0.8


def test_a_rescored_row_keeps_its_answer_until_rows_name_it():
    dataset, _, truth, result, predictor = trained("texts")
    nodes = np.arange(LABELS, 300)
    again = predictor.predict(NewNodes([], {}, {}, rescore=nodes))
    assert again.probabilities == pytest.approx(result.probabilities[nodes], abs=0.05)

    reviews, owners = dataset.related.tables["review"], dataset.related.links[0].rows
    node = next(node for node in nodes if result.labels[node] != "c0")
    copied = np.flatnonzero(truth[owners] == "c0")[:40]
    rows = RelatedTable(40, (reviews.columns[0].take(copied),))
    more = NewRelatedRows({"review": rows}, {"review.node": np.full(40, node)})
    swayed = predictor.predict(NewNodes([], {}, {}, rescore=np.array([node]), related=more))
    assert swayed.labels == ["c0"]


def test_a_new_row_without_columns_or_keys_gets_a_guess_and_a_warning():
    prediction = trained("shared_rows")[-1].predict(NewNodes(["lone"], {}, {}))
    assert [warning.code for warning in prediction.warnings] == ["nothing_known"]
    assert prediction.novelty.tolist() == [1]


def test_the_order_of_tables_and_links_changes_nothing():
    dataset, _, _, result, _ = trained("shared_rows")
    tables, links = dict(reversed(dataset.related.tables.items())), dataset.related.links[::-1]
    turned = replace(dataset, related=RelatedTables("node", tables, links))
    again = label(turned, FAST, device="cpu", threads=1)
    assert np.array_equal(again.probabilities, result.probabilities)


def test_an_explanation_counts_the_labelled_rows_that_share_a_row():
    dataset, _, truth, result, predictor = trained("shared_rows")
    directors = next(link.rows for link in dataset.related.links if link.column == "director")
    explained = {node: predictor.explain(node) for node in range(LABELS, LABELS + 4)}
    found = [(n, row) for n, why in explained.items() for row in why.shared_rows]
    assert {row.table for _, row in found} >= {"director", "actor"}
    for node, row in found:
        if row.table == "director":
            alike = truth[:LABELS][directors[:LABELS] == directors[node]]
            assert (row.row, row.through) == (directors[node], ("node.director",))
            assert (row.labeled, row.with_label) == (len(alike), sum(alike == result.labels[node]))
    assert all(why.examples for why in explained.values())


def test_an_explanation_names_the_related_column_that_decides():
    _, _, _, result, predictor = trained("children")
    surest = LABELS + result.probabilities[LABELS:, 2].argmax()
    assert predictor.explain(int(surest)).features[0][0].name == "mean of line.price"


def test_tags_are_learned_and_explained():
    dataset, new, truth, *_ = trained("shared_rows")
    lists = np.array([f"{name}|{'low' if name < 'c2' else 'high'}" for name in truth])
    labels = Labels.from_names([*lists[:LABELS], *[None] * (len(OLD) - LABELS)], separator="|")
    tagged = replace(dataset, labels=labels)
    predictor = Predictor(tagged, label(tagged, FAST, device="cpu", threads=1).model)
    assert accuracy(predictor.predict(new).labels, lists[NEW]) > 0.45
    why = predictor.explain(LABELS, "c0|low")
    assert set(truth[list(why.examples)]) == {"c0"}


def test_a_large_job_builds_no_graph_and_still_predicts(monkeypatch):
    dataset, new, truth, *_ = trained("shared_rows")
    monkeypatch.setattr(workload, "_LARGE_GRAPH", 10)
    result = label(dataset, FAST, device="cpu", threads=1)
    predictor = Predictor(dataset, result.model)
    assert "ridge_smoothed" not in [each.name for each in result.metrics.candidates]
    assert accuracy(predictor.predict(new).labels, truth[NEW]) > 0.5
    assert predictor.explain(LABELS).shared_rows


@pytest.mark.parametrize("named", [-1, 0])
def test_tables_that_tell_no_rows_apart_are_not_enough(named):
    dataset, truth = DATABASES["texts"](12)
    column = NumberColumn("size", "number", np.array([np.nan]))
    link = Link("node", "hub", "hub", np.full(12, named, np.int32))
    related = RelatedTables("node", {"hub": RelatedTable(1, (column,))}, (link,))
    dataset = with_labels(replace(dataset, related=related), truth, range(8))
    with pytest.raises(InvalidInputError, match="say the same of every row"):
        label(dataset, FAST)
    with_columns = replace(dataset, views=DATABASES["own_columns"](12)[0].views)
    predictor = Predictor(with_columns, label(with_columns, FAST, device="cpu").model)
    assert predictor.explain(9).shared_rows == ()


def test_no_path_reaches_more_rows_than_a_table_has_even_through_a_hub():
    build = Builder(1000, seed=0)
    build.table("paper", 500, {"conference": ("conference", np.zeros(500))})
    build.table("conference", 1)
    keys = {"node": ("node", np.arange(3000) % 1000), "paper": ("paper", np.arange(3000) % 500)}
    build.table("authorship", 3000, keys)
    related = build.finish(np.zeros(1000))[0].related
    database = Database.of(related, {}, 1000)
    reached = {
        path.table: len(database.walk(np.arange(1000), path.steps).rows)
        for path in paths_of(related.shape())
    }
    assert reached["conference"] == max(reached.values()) == 3000


def test_the_names_of_classes_count_as_far_as_the_labels_bear_them_out():
    random, truth = np.random.default_rng(0), np.arange(200) % 4
    names = np.eye(4, 8, dtype=np.float32)
    vectors = (names[truth] + random.normal(0, 0.3, (200, 8))).astype(np.float32)
    source = Meaning(path=Path(steps=(), table="node"), column="a", center=names[0], axes=np.eye(8))
    blocks, given, answers = [Block(vectors, 1, source)], np.arange(8), np.eye(4)[truth[:8]]
    blank = BlockWeights(
        columns=[np.arange(8)], weights=[np.zeros((8, 4))], bias=np.zeros(4), shares=np.zeros(4)
    )
    named = with_class_names(blank, blocks, names, given, answers)
    assert np.mean(named.of([vectors]).argmax(1) == truth) > 0.85
    assert not with_class_names(blank, blocks, -names, given, answers).weights[0].any()


def test_related_texts_are_encoded_for_the_job_and_for_new_rows():
    build, topics = Builder(24, seed=0), ["football match", "baking bread"]
    notes = [f"{topics[node % 2]} {node}" for node in range(24)]
    build.table("note", 24, {"node": ("node", np.arange(24))}, body=notes)
    dataset, cache = with_labels(*build.finish(np.arange(24) % 2), range(12)), {}
    result = label(dataset, {"effort": "fast"}, device="cpu", threads=1, vector_cache=cache)
    assert (result.text_encoder.encoded_cells, len(cache)) == (24, 1)
    unseen = RelatedTable(2, (TextColumn("body", ["soccer game", "sourdough loaf"]),))
    rows = NewRelatedRows({"note": unseen}, {"note.node": np.array([24, 25])})
    predictor = Predictor(dataset, result.model, vector_cache=cache)
    chances = predictor.predict(NewNodes(["a", "b"], {}, {}, related=rows)).probabilities
    assert chances[0, 0] > chances[1, 0]


def test_the_memory_estimate_grows_with_the_related_rows():
    shape = trained("texts")[0].shape()
    tables = tuple(each.model_copy(update={"rows": 10**7}) for each in shape.related.tables)
    larger = shape.model_copy(
        update={"related": shape.related.model_copy(update={"tables": tables})}
    )
    assert (
        estimate_memory(larger, parse_spec(FAST)) > estimate_memory(shape, parse_spec(FAST)) + 2**30
    )
