import numpy as np
import pytest

from graphlabel.core.results.result import Embedding
from graphlabel.store import ConflictError
from graphlabel.store.queue.claims import Publication
from tests.support.stored import CLASSES, SPEC, count, review, ring, succeeded_job

SUSPECT = {"node_id": "n1", "label": CLASSES[1], "suggested_label": CLASSES[0], "score": 0.75}


def test_a_review_that_came_with_the_job_needs_no_worker(embedded_store):
    job = succeeded_job(embedded_store)

    assert embedded_store.analyses.suspects(job).page(1).items == [SUSPECT]
    assert embedded_store.analyses.suggestions(job).page(1).items == [{"node_id": "n5", "score": 2}]
    assert embedded_store.queue.claim("worker") is None


def test_a_review_is_computed_once_and_after_every_waiting_job(store):
    job = succeeded_job(store, with_extras=False)
    assert store.analyses.suspects(job) is store.analyses.suggestions(job) is None
    later = store.jobs.submit(job.dataset_id, SPEC)

    first, second, third = (store.queue.claim("worker") for _ in range(3))
    assert (first.job_id, first.analysis) == (later.id, None)
    assert (second.job_id, second.analysis, third) == (job.id, "review", None)

    store.analyses.save_review(second.attempt, job, ring(), review())
    assert store.analyses.suspects(job) is None
    store.queue.publish(second.attempt, Publication(), 1)
    assert store.analyses.suspects(job).page(1).items == [SUSPECT]


def test_an_embedding_has_the_final_labels_and_goes_with_its_job(store):
    job = succeeded_job(store)
    store.analyses.embedding(job, "output")
    attempt = store.queue.claim("worker").attempt
    store.analyses.save_embedding(attempt, job, Embedding(np.array([4]), np.array([[1.5, -2]])))
    store.queue.publish(attempt, Publication(), 1)

    rows = store.analyses.embedding(job, "output").page().items
    assert rows == [{"node_id": "n4", "x": 1.5, "y": -2, "label": "NA"}]
    assert store.analyses.embedding(job, "input") is None

    store.jobs.delete(job.id)
    assert (count(store, "analyses"), store.files.names_in("analyses")) == (0, [])


def test_a_failure_is_reported_and_later_retried(store, monkeypatch):
    job = succeeded_job(store)
    store.analyses.embedding(job, "input")
    store.queue.fail(store.queue.claim("worker").attempt, "out_of_memory", "Too large.")
    with pytest.raises(ConflictError, match="Too large"):
        store.analyses.embedding(job, "input")

    monkeypatch.setattr("graphlabel.store.results.analyses.RETRY_SECONDS", -1)
    assert store.analyses.embedding(job, "input") is None
    assert store.queue.claim("worker").attempt.attempt == 2
