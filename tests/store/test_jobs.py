from concurrent.futures import ThreadPoolExecutor

import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.store import ConflictError, Idempotency, NotFoundError, QueueFullError, Status
from tests.support.stored import SPEC, count, running_job, stored_folders, succeeded_job, upload


def test_a_job_is_listed_under_its_status_dataset_and_method(store):
    done = succeeded_job(store)
    waiting = store.jobs.submit_with_dataset(upload(), SPEC)

    def listed(**filters):
        return [job.id for job in store.jobs.list(**filters).items]

    assert (waiting.spec, waiting.attempt, waiting.dataset_name) == (SPEC, 0, "ring")
    assert listed() == listed(method="label_propagation") == [waiting.id, done.id]
    assert listed(status="queued") == [waiting.id]
    assert listed(dataset_id=done.dataset_id) == [done.id]
    assert listed(method="supervised") == []
    assert done.created_at <= done.started_at <= done.finished_at <= waiting.created_at


def test_concurrent_repeats_create_one_job_and_leave_no_files_behind(store):
    request = Idempotency("key", "content")
    with ThreadPoolExecutor(8) as pool:
        jobs = list(
            pool.map(lambda _: store.jobs.submit_with_dataset(upload(), SPEC, request), range(8))
        )

    assert {job.id for job in jobs} == {store.recall(request)}
    assert (count(store, "jobs"), count(store, "datasets"), len(stored_folders(store))) == (1, 1, 2)
    with pytest.raises(InvalidInputError, match="different request"):
        store.datasets.create(upload(), Idempotency("key", "other content"))


def test_a_key_is_forgotten_with_what_it_created(store):
    request = Idempotency("key", "content")
    first = store.datasets.create(upload(), request)
    assert store.datasets.create(upload(), request) == first

    store.datasets.delete(first.id)
    assert store.recall(request) is None


def test_the_queue_bound_is_exact_and_a_refusal_stores_nothing(store, settings):
    dataset = store.datasets.create(upload())
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(store.jobs.submit, dataset.id, SPEC) for _ in range(30)]

    refused = [each for each in tries if isinstance(each.exception(), QueueFullError)]
    assert count(store, "jobs") == settings.max_queued_jobs == 30 - len(refused)
    with pytest.raises(QueueFullError):
        store.jobs.submit_with_dataset(upload(), SPEC)
    assert (count(store, "datasets"), len(stored_folders(store))) == (1, 2)


def test_an_active_job_is_canceled_before_it_is_deleted(store):
    job_id = running_job(store).work_id
    with pytest.raises(ConflictError, match="Cancel it first"):
        store.jobs.delete(job_id)

    canceled = store.jobs.cancel(job_id)
    assert canceled.status is Status.CANCELED
    assert store.jobs.cancel(job_id) == canceled

    store.jobs.delete(job_id)
    with pytest.raises(NotFoundError):
        store.jobs.get(job_id)


def test_a_succeeded_job_cannot_be_canceled_and_its_deletion_spares_others(store):
    job, other = succeeded_job(store), succeeded_job(store)
    with pytest.raises(ConflictError, match="already succeeded"):
        store.jobs.cancel(job.id)

    store.jobs.delete(job.id)

    assert store.files.names_in("results") == [f"{other.id}.1"]
    assert count(store, "label_rows") == count(store, "report_labels") == 6


def test_statistics(store):
    store.jobs.submit(succeeded_job(store).dataset_id, SPEC)
    statistics = store.jobs.statistics()

    assert statistics.by_status == dict.fromkeys(Status, 0) | {"queued": 1, "succeeded": 1}
    assert 0 <= statistics.oldest_queued_seconds < 60
    assert statistics.duration_buckets[:2] == [(1, 0), (5, 1)]
    assert statistics.duration_sum == 2.5
