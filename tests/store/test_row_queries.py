"""Filters, sorting and counts, against the same done to a plain list of all the rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import InvalidInputError
from graphlabel.settings import Settings
from graphlabel.store import LabelFilter, LabelQuery, Rows
from graphlabel.store.files.row_sources import Appended, HeldTable
from graphlabel.store.files.rows import Order
from tests.support.stored import CLASSES, migrated_store, ring, succeeded_job

NODES = 34_000
WRONGLY_ANSWERED, UPLOADED_PSEUDO = 20_001, 20_002


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    names = [*CLASSES, CLASSES[0], None, CLASSES[0]] + [None] * (NODES - 5)
    names[WRONGLY_ANSWERED] = names[UPLOADED_PSEUDO] = CLASSES[0]
    positions = np.arange(NODES)
    splits = np.select([positions == 2, np.isin(positions, [4, WRONGLY_ANSWERED])], [2, 1])
    labels = Labels.from_names(names, splits, positions == UPLOADED_PSEUDO)
    with migrated_store(Settings(data_dir=tmp_path_factory.mktemp("rows"))) as store:
        yield store.results, succeeded_job(store, replace(ring(NODES), labels=labels))


def streamed(rows):
    return pa.Table.from_batches(rows.batches(), rows.schema)


def paged(rows, limit):
    pages = [rows.page(limit)]
    while pages[-1].next_cursor:
        pages.append(rows.page(limit, pages[-1].next_cursor))
    return [row for page in pages for row in page.items]


def test_a_real_label_is_shown_and_may_stand(stored):
    results, job = stored
    only = LabelFilter([f"n{WRONGLY_ANSWERED}", f"n{UPLOADED_PSEUDO}"])
    wrong, pseudo = results.node_rows(job).select(LabelQuery(only)).page().items
    assert (wrong["label"], wrong["given_label"], wrong["given_split"]) == (*CLASSES[::-1], "val")
    assert (pseudo["given_label"], pseudo["given_split"]) == (None, None)
    kept = results.node_rows(job).select(LabelQuery(only, keep_given=True)).page().items
    assert kept == [wrong | {"label": CLASSES[0], "confidence": 1, "source": "given"}, pseudo]


def test_filters_see_the_rows_as_shown(stored):
    def count(**only):
        return results.node_rows(job).select(LabelQuery(LabelFilter(**only), True)).count()

    results, job = stored
    assert count(unlabeled=True) == NODES - 5
    assert count(min_confidence=1, labels=[CLASSES[0]]) == 4
    assert count(sources=["given"], max_confidence=0.9999) == 0
    assert count() == NODES


@pytest.mark.parametrize("sort", ["confidence", "-confidence", f"-probabilities.{CLASSES[1]}"])
def test_sorted_pages_and_downloads_hold_each_row_once_and_in_order(stored, sort):
    results, job = stored
    query = LabelQuery(LabelFilter(search="01"), True, probabilities=True, attributes=True)
    plain = streamed(results.node_rows(job).select(query))
    keys = plain.flatten()[sort.lstrip("-")].to_numpy() * (-1 if sort[0] == "-" else 1)
    wanted = plain.take(np.argsort(keys, kind="stable")).to_pylist()
    rows = results.node_rows(job).select(replace(query, sort=sort))
    assert paged(rows, 400) == streamed(rows).to_pylist() == wanted
    assert rows.count() == len(wanted) > 800
    assert all(row["attributes"] == {"size": 10 * int(row["node_id"][1:])} for row in wanted)


def test_a_threshold_keeps_the_top_of_a_class_s_ranking(stored):
    results, job = stored
    query = LabelQuery(probabilities=True, sort=f"-probabilities.{CLASSES[1]}")
    ranked = streamed(results.node_rows(job).select(query))
    chances = ranked.flatten()[query.sort[1:]].to_numpy()
    top = results.node_rows(job).select(replace(query, min_probability=chances[100]))
    assert 100 < top.count() == (chances >= chances[100]).sum() < NODES
    assert streamed(top) == ranked.slice(0, top.count())
    with pytest.raises(InvalidInputError, match="the class that `sort` names"):
        results.node_rows(job).select(LabelQuery(sort="confidence", min_probability=0.5))


def test_a_sorted_download_of_many_batches_is_whole(stored):
    results, job = stored
    rows = streamed(results.node_rows(job).select(LabelQuery(sort="confidence")))
    assert rows["node_id"].to_pylist() == [f"n{position}" for position in range(NODES)][::-1]


def test_ties_and_nulls_keep_their_places_across_pages():
    scored = HeldTable(pa.table({"n": range(6), "score": [0.5, 1e-8, 0.5, 0.0, 0.5, 0.0]}))
    source = Appended(scored, HeldTable(pa.table({"n": [6, 7]})))
    for descending, wanted in ((False, [3, 5, 1, 0, 2, 4]), (True, [0, 2, 4, 1, 3, 5])):
        rows = Rows(source, order=Order("score", descending))
        assert [row["n"] for row in paged(rows, 1)] == [*wanted, 6, 7]


def test_the_expanded_set_takes_the_same_queries(stored):
    results, job = stored
    rows = results.expanded(job, LabelQuery(keep_given=True, attributes=True)).page().items
    assert [(row["source"], row["rank"], row["attributes"]["size"]) for row in rows] == [
        *(("given", None, size) for size in (0, 10, 40)),
        ("pseudo", 2, 30),
    ]
    query = LabelQuery(LabelFilter(unlabeled=True), sort="-probabilities.NA")
    assert [row["node_id"] for row in results.expanded(job, query).page().items] == ["n3"]


@pytest.mark.parametrize(
    ("sort", "cursor", "words"),
    [
        ("label", None, "takes confidence"),
        ("-probabilities.N", None, "nearest that it has: 'NA'"),
        ("confidence", "5", "cursor"),
        (None, "5_0.5", "cursor"),
    ],
)
def test_a_wrong_sort_or_cursor_is_refused(stored, sort, cursor, words):
    results, job = stored
    with pytest.raises(InvalidInputError, match=words):
        results.node_rows(job).select(LabelQuery(sort=sort)).page(cursor=cursor)
