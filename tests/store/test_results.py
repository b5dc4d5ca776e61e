from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest

from graphlabel.core.data.labels import Labels
from graphlabel.core.results.metrics import Metrics
from graphlabel.settings import Settings
from graphlabel.store import ConflictError, LabelFilter, LabelQuery
from tests.support.stored import (
    CLASSES,
    migrated_store,
    query,
    result_for,
    ring,
    running_job,
    succeeded_job,
)

NODES = 40_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A result of several batches, and all of its rows."""
    with migrated_store(Settings(data_dir=tmp_path_factory.mktemp("large"))) as store:
        job = succeeded_job(store, ring(NODES))
        yield store, job, pa.Table.from_batches(store.results.labels(job).batches()).to_pylist()


@pytest.mark.parametrize(
    ("only", "wanted"),
    [
        (LabelFilter(), range(NODES)),
        (LabelFilter(node_ids=["n39999", "n7", "7"]), [7, 39_999]),
        (LabelFilter(labels=["NA"], min_confidence=0.75), range(0, 20_001, 2)),
        (LabelFilter(sources=["given", "pseudo"]), [0, 1, 3, 4]),
        (LabelFilter(search="N3999"), [3999, *range(39_990, 40_000)]),
        (LabelFilter(search="CAT,", sources=["given"]), [1]),
        (LabelFilter(labels=["no such class"]), []),
    ],
)
def test_pages_and_the_stream_hold_exactly_the_matching_rows(large, only, wanted):
    store, job, everything = large
    rows = store.results.labels(job, only)
    limit = max(2, len(wanted) // 4)
    pages = [rows.page(limit)]
    while pages[-1].next_cursor:
        pages.append(rows.page(limit, pages[-1].next_cursor))

    paged = [row for page in pages for row in page.items]
    assert [row["node_id"] for row in paged] == [f"n{position}" for position in wanted]
    assert paged == [everything[position] for position in wanted]
    assert paged == pa.Table.from_batches(rows.batches(), rows.schema).to_pylist()
    assert all(page.items for page in pages[1:])


def test_probabilities_belong_to_their_rows(large):
    store, job, everything = large
    scattered = LabelFilter(node_ids=["n0", "n16383", "n16384", "n39999"])
    for only in (scattered, LabelFilter(labels=["NA"])):
        for batch in store.results.labels(job, only, probabilities=True).batches():
            for row in batch.to_pylist():
                assert row["probabilities"][row["label"]] == row["confidence"]
    answers = [dict(list(everything[position].items())[:4]) for position in (39_999, 2)]
    assert store.results.labels_at(job, [39_999, 2]) == answers
    assert store.results.labels(job).page(5, "9" * 18).items == []


def test_everything_in_a_result_comes_back(embedded_store):
    results, saved = embedded_store.results, result_for(ring())
    job = succeeded_job(embedded_store)

    assert [tuple(row.values()) for row in results.expanded(job).page().items] == [
        ("n0", CLASSES[0], "given", None, None),
        ("n1", CLASSES[1], "given", None, None),
        ("n4", CLASSES[1], "pseudo", 1, 0.5),
        ("n3", CLASSES[1], "pseudo", 2, 0.25),
    ]
    confident = results.expanded(job, LabelQuery(LabelFilter(min_confidence=0.7))).page().items
    assert [row["node_id"] for row in confident] == ["n0", "n1", "n3"]
    assert (results.metrics(job), job.warnings, job.device) == (
        saved.metrics,
        saved.warnings,
        "cpu",
    )
    assert np.array_equal(results.probabilities(job, "first"), saved.first_stage_probabilities)
    assert results.model(job).config == {"hops": 2}
    assert np.array_equal(results.model(job).arrays["file"], np.eye(2))
    with pytest.raises(ConflictError, match="no model"):
        results.model(succeeded_job(embedded_store, with_extras=False))


def test_sql_has_each_nodes_label_and_pseudo_label(store):
    succeeded_job(store, ring(8))
    columns = "node_id, label, confidence, source, pseudo_label, rank, score"

    assert query(store, f"SELECT {columns} FROM report_labels ORDER BY position")[1:6] == [
        ("n1", CLASSES[1], 0.9375, "given", None, None, None),
        ("n2", "NA", 0.875, "predicted", None, None, None),
        ("n3", CLASSES[1], 0.8125, "pseudo", CLASSES[1], 2, 0.25),
        ("n4", "NA", 0.75, "pseudo", CLASSES[1], 1, 0.5),
        ("n5", CLASSES[1], 0.6875, "predicted", None, None, None),
    ]
    assert query(store, "SELECT label, f1 FROM report_class_metrics") == [("NA", 0.625)]
    assert query(store, "SELECT status, run_seconds FROM report_jobs") == [("succeeded", 2.5)]


def test_any_text_survives_as_an_id_or_a_label(store):
    ids = ["007", "7", "", "\\N", "\\.", "a\n\\.\nb", "a\r\n\t,\"'", "😀" * 3000, " NULL ", "a\0b"]
    job = succeeded_job(store, ring(len(ids), ids, classes=("\0", "\uffff0")))

    rows = store.results.labels(job, probabilities=True).page().items
    assert [row["node_id"] for row in rows] == ids
    assert rows[0]["probabilities"] == {"\0": 1, "\uffff0": 0}
    in_sql = query(store, "SELECT node_id FROM report_labels ORDER BY position")
    assert [node_id for (node_id,) in in_sql] == [*ids[:-1], "a\uffff0b"]


def test_scores_across_jobs(store):
    first, second = succeeded_job(store), succeeded_job(store)

    def jobs_of(**filters):
        return [row.job_id for row in store.results.scores(**filters).items]

    test, estimate = store.results.scores(job_id=first.id).items
    assert (test.split, test.accuracy, test.low, test.method) == ("test", 0.75, None, first.method)
    assert (estimate.split, estimate.support, estimate.low) == ("estimate", 4, 0.7)
    assert jobs_of(split="test", stage="final") == [first.id, second.id]
    assert jobs_of(split="test", dataset_id=second.dataset_id) == [second.id]
    elsewhere = second.finished_at.astimezone(timezone(timedelta(hours=9)))
    assert jobs_of(split="test", since=elsewhere) == [second.id]
    assert jobs_of(since=datetime.max.replace(tzinfo=UTC)) == []
    assert len(jobs_of(since=datetime.min.replace(tzinfo=elsewhere.tzinfo))) == 4


def test_the_views_hold_a_job_without_labels_or_scores(store):
    labeled = ring()
    dataset = replace(labeled, labels=Labels.from_names([None] * labeled.nodes))
    attempt = running_job(store, dataset)
    result = replace(result_for(labeled, with_extras=False), metrics=Metrics())
    assert store.queue.publish(attempt, store.results.save(attempt, dataset, result, "auto"), 1)
    assert query(store, "SELECT status FROM report_jobs") == [("succeeded",)]
    assert query(store, "SELECT * FROM report_metrics") == []
    assert query(store, "SELECT * FROM report_class_metrics") == []
    assert {*query(store, "SELECT label FROM report_labels")} == {(name,) for name in CLASSES}
