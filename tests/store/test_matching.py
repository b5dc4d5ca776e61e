"""Which worker gets which job."""

import pytest
from sqlalchemy import update

from graphlabel.core.admission.memory import estimate_memory
from graphlabel.store.queue.capacity import Capacity
from graphlabel.store.queue.workers import WorkerRecord, Workers
from graphlabel.store.sql.tables import jobs
from graphlabel.store.sql.types import now
from tests.support.stored import SPEC, ring, succeeded_job, upload

GIB = 2**30
SMALL, LARGE, CARD = Capacity(4 * GIB), Capacity(64 * GIB), Capacity(16 * GIB, 24 * GIB)


def change(store, job_id, **values):
    with store.database.write() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(values))


def submit(store, on_cpu=1, beside_gpu=1, on_gpu=1):
    job_id = store.jobs.submit_with_dataset(upload(), SPEC).id
    needs = {"memory": on_cpu, "memory_beside_gpu": beside_gpu, "gpu_memory": on_gpu}
    change(store, job_id, **{f"needs_{name}": size * GIB for name, size in needs.items()})
    return job_id


def taken(store, capacity, worker="worker"):
    claim = store.queue.claim(worker, capacity)
    return claim and claim.job_id


def warnings(store, job_id):
    store.queue.explain_waiting_jobs()
    return {warning.code: warning.detail for warning in store.jobs.get(job_id).warnings}


def test_a_job_needs_what_the_estimate_says(embedded_store):
    job = embedded_store.jobs.submit_with_dataset(upload(), SPEC)
    needed = estimate_memory(ring().shape(), SPEC)
    assert taken(embedded_store, Capacity(needed - 1)) is None
    assert taken(embedded_store, Capacity(needed)) == job.id


def test_a_job_that_fits_nobody_says_so_and_holds_nothing_up(store):
    large, small = submit(store, 40, 20, 30), submit(store)
    assert list(warnings(store, small)) == ["no_worker"]

    store.workers.heartbeat(WorkerRecord(capacity=SMALL))
    store.workers.heartbeat(WorkerRecord(capacity=CARD))
    Workers(store.database, lease_seconds=-1).heartbeat(WorkerRecord(capacity=LARGE))
    assert warnings(store, small) == {}
    detail = warnings(store, large)["no_worker_fits"]
    assert "40.00 GiB of memory, or 20.00 GiB beside a GPU of 30.00 GiB" in detail
    assert "have 16.00 GiB beside a GPU of 24.00 GiB, 4.00 GiB." in detail
    assert [taken(store, CARD), taken(store, CARD), taken(store, SMALL)] == [small, None, None]
    assert not store.queue.has_waiting_job(SMALL)

    assert taken(store, LARGE) == large
    assert store.jobs.get(large).warnings == ()


def test_a_card_takes_what_fits_it_or_its_host(embedded_store):
    fits_card, fits_host = submit(embedded_store, 40, 10, 20), submit(embedded_store, 10, 5, 80)
    assert [taken(embedded_store, CARD) for _ in range(2)] == [fits_card, fits_host]


def test_a_new_job_is_left_to_a_free_gpu_worker_but_not_for_long(store):
    store.workers.heartbeat(WorkerRecord("gpu", capacity=CARD))
    job, too_large_for_card = submit(store), submit(store, on_gpu=80)
    assert [taken(store, LARGE), taken(store, LARGE)] == [too_large_for_card, None]
    change(store, job, created_at=now(-11))
    assert taken(store, LARGE) == job


@pytest.mark.parametrize(
    ("done", "slots", "is_left"), [(0.1, 1, False), (0.9, 1, True), (0, 2, True)]
)
def test_a_busy_gpu_worker_is_waited_for_if_it_is_free_soon(embedded_store, done, slots, is_left):
    store = embedded_store
    store.workers.heartbeat(WorkerRecord("gpu", capacity=CARD, slots=slots))
    running, waiting = submit(store), submit(store)
    assert taken(store, CARD, "gpu") == running
    change(store, running, fraction=done, started_at=now(-60))
    assert taken(store, LARGE) == (None if is_left else waiting)


def test_an_analysis_goes_to_a_worker_that_fits_its_job_if_there_is_one(store):
    job, large = succeeded_job(store), WorkerRecord(capacity=LARGE)
    change(store, job.id, needs_memory=40 * GIB)
    store.analyses.embedding(job, "input")
    store.workers.heartbeat(large)
    assert taken(store, SMALL) is None
    store.workers.leave(large)
    assert taken(store, SMALL) == job.id
