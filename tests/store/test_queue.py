from concurrent.futures import ThreadPoolExecutor

import pytest

from graphlabel.store import ConflictError, Status
from graphlabel.store.queue.claims import Queue
from tests.support.stored import SPEC, count, query, running_job, save, upload


def expire(store, attempt):
    assert Queue(store.database, -1, store.jobs.run_end_hooks).renew(attempt, "training", 0.5)
    assert store.queue.requeue_expired() == [attempt.work_id]


def test_each_job_is_claimed_once_and_the_oldest_first(store):
    dataset = store.datasets.create(upload())
    ids = [store.jobs.submit(dataset.id, SPEC).id for _ in range(16)]
    assert store.queue.claim("first").job_id == ids[0]

    with ThreadPoolExecutor(8) as pool:
        claims = [claim for claim in pool.map(store.queue.claim, "w" * 24) if claim]

    assert sorted(claim.job_id for claim in claims) == sorted(ids[1:])
    assert store.queue.requeue_expired() == []


def test_a_worker_that_lost_its_lease_changes_nothing(store):
    stale = running_job(store)
    stale_publication = save(store, stale)
    expire(store, stale)
    fresh = store.queue.claim("successor").attempt
    assert store.queue.publish(fresh, save(store, fresh), 1)
    before = store.jobs.get(fresh.work_id)

    assert not store.queue.renew(stale, "training", 0.9)
    assert not store.queue.publish(stale, stale_publication, 1)
    assert not store.queue.fail(stale, "late", "Too late.")
    assert not store.queue.retry(stale, "late", "Too late.")
    assert not store.queue.release(stale)
    with pytest.raises(ConflictError, match="no longer running"):
        save(store, stale)

    assert store.jobs.get(fresh.work_id) == before
    assert (before.attempt, count(store, "report_labels"), count(store, "class_scores")) == (
        2,
        6,
        1,
    )
    store.leftovers.clear()
    assert query(store, "SELECT attempt, count(*) FROM label_rows GROUP BY attempt") == [(2, 6)]
    assert store.files.names_in("results") == [fresh.name]


def test_three_failures_end_a_job_but_handing_back_is_none(store):
    attempt = running_job(store)
    for _ in range(3):
        assert store.queue.release(attempt)
        attempt = store.queue.claim("next").attempt
    assert store.queue.retry(attempt, "worker_crashed", "It crashed.")
    expire(store, store.queue.claim("next").attempt)
    waiting = store.jobs.get(attempt.work_id)
    assert (waiting.status, waiting.error_code, waiting.finished_at) == (Status.QUEUED, None, None)

    expire(store, store.queue.claim("next").attempt)

    job = store.jobs.get(attempt.work_id)
    assert (job.status, job.attempt, job.error_code) == (Status.FAILED, 6, "worker_lost")
    assert job.finished_at is not None
    assert store.queue.claim("next") is None


def test_unpublished_results_are_invisible_and_go_when_the_job_is_canceled(store):
    attempt = running_job(store)
    publication = save(store, attempt)
    store.leftovers.clear()
    assert (count(store, "label_rows"), count(store, "report_labels")) == (6, 0)
    with pytest.raises(ConflictError, match="running"):
        store.results.labels(store.jobs.get(attempt.work_id))

    store.jobs.cancel(attempt.work_id)
    assert not store.queue.publish(attempt, publication, 1)
    store.leftovers.clear()

    assert (count(store, "label_rows"), count(store, "scraps")) == (0, 0)
    assert store.files.names_in("results") == []


def test_saving_again_doubles_nothing(store):
    attempt = running_job(store)
    save(store, attempt)
    assert store.queue.publish(attempt, save(store, attempt), 1)
    assert count(store, "report_labels") == 6


def test_a_job_and_what_its_end_hook_writes_stand_or_fall_together(store):
    def refuse(connection, job):
        assert connection.exec_driver_sql("SELECT count(*) FROM class_scores").scalar() == 1
        raise RuntimeError(job.status)

    store.jobs.when_ended(refuse)
    attempt = running_job(store)
    with pytest.raises(RuntimeError, match="succeeded"):
        store.queue.publish(attempt, save(store, attempt), 1)
    assert store.jobs.get(attempt.work_id).status is Status.RUNNING
