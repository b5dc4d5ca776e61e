"""The supervisor's decisions, with a child that follows a script."""

import threading
import time

import pytest

from graphlabel.core.errors import Notice
from graphlabel.settings import Settings
from graphlabel.store import Status
from graphlabel.worker.messages import Failed, GaveWay, Obstructed, Progressed
from graphlabel.worker.program import as_failure
from graphlabel.worker.supervisor import Supervisor
from tests.support.stored import SPEC, migrated_store, query, succeeded_job, upload

FULL = Obstructed(Notice(code="storage_full", detail="No room."))


class ScriptedChild:
    """Each step is a message, or a function that returns one. Then it works for ever."""

    def __init__(self, *steps, memory=0):
        self.steps = list(steps)
        self.memory = lambda: memory
        self.killed = False

    def send(self, claim):
        self.claim = claim

    def receive(self, _seconds):
        time.sleep(0.002)
        step = self.steps.pop(0) if self.steps else None
        return step() if callable(step) else step

    def kill(self):
        self.killed = True


@pytest.fixture
def store(tmp_path):
    with migrated_store(Settings(data_dir=tmp_path)) as store:
        yield store


@pytest.fixture
def job_id(store):
    return store.jobs.submit_with_dataset(upload(), SPEC).id


def supervise(store, child, stopping=None, **settings):
    claim = store.queue.claim("test")
    settings = Settings(lease_seconds=0.001, **settings)
    Supervisor(store, settings, claim, stopping or threading.Event()).run(child)
    return store.jobs.get(claim.job_id)


@pytest.mark.parametrize(
    ("child", "settings", "code", "is_replaced"),
    [
        (ScriptedChild(), {"job_timeout_seconds": 0.01}, "time_limit", True),
        (ScriptedChild(memory=2**21), {"memory_limit_bytes": "1MiB"}, "out_of_memory", True),
        (ScriptedChild(as_failure(MemoryError())), {}, "out_of_memory", True),
        (ScriptedChild(Failed("diverged", "The loss diverged.")), {}, "diverged", False),
    ],
)
def test_a_failure_that_would_recur_ends_the_job(store, job_id, child, settings, code, is_replaced):
    job = supervise(store, child, **settings)
    assert (job.status, job.error_code, child.killed) == (Status.FAILED, code, is_replaced)


@pytest.mark.parametrize(("memory", "is_made"), [(2**10, False), (2**19, True)])
def test_room_is_made_for_a_child_that_grows_large(store, job_id, memory, is_made):
    child, room_made = ScriptedChild(None, Failed("diverged", ""), memory=memory), threading.Event()
    settings = Settings(memory_limit_bytes="1MiB")

    Supervisor(store, settings, store.queue.claim("test"), threading.Event()).run(
        child, room_made.set
    )

    assert room_made.is_set() == is_made


def test_an_unexpected_error_is_tried_three_times_and_its_text_stays_private(store, job_id):
    failure = as_failure(RuntimeError("private text"))
    jobs = [supervise(store, ScriptedChild(failure)) for _ in range(3)]

    assert [job.status for job in jobs] == ["queued", "queued", "failed"]
    assert jobs[-1].error_code == "internal_error"
    assert "private text" not in jobs[-1].error_detail
    assert "private text" in failure.traceback


def test_progress_is_shown_and_cancelling_kills_the_child(store, job_id):
    def cancel():
        job = store.jobs.get(job_id)
        assert (job.stage, job.fraction) == ("first", 0.25)
        store.jobs.cancel(job_id)

    child = ScriptedChild(Progressed("first", 0.25), cancel)
    assert (supervise(store, child).status, child.killed) == (Status.CANCELED, True)


def test_what_a_child_writes_after_a_cancellation_is_cleared(store, job_id):
    def write_late():
        store.jobs.cancel(job_id)
        store.leftovers.clear()
        child.claim.attempt.folder(store.files).write_manifest()

    child = ScriptedChild(write_late)
    supervise(store, child)
    store.leftovers.clear()

    assert store.files.names_in("results") == []


def test_stopping_hands_the_job_back_at_no_cost(store, job_id):
    stopping = threading.Event()
    child = ScriptedChild(stopping.set)
    assert (supervise(store, child, stopping).status, child.killed) == (Status.QUEUED, True)
    assert query(store, "SELECT failures FROM jobs") == [(0,)]


def test_a_helper_that_gives_way_keeps_its_child_and_frees_its_seat(store, job_id):
    store.parts.offer(store.queue.claim("leader").attempt, ["one", "two"], on_gpu=False)
    job = supervise(store, child := ScriptedChild(GaveWay()))
    assert (job.status, child.claim.helps, child.killed) == (Status.RUNNING, True, False)
    assert query(store, "SELECT status, failures FROM job_seats") == [("queued", 0)]


def test_an_obstacle_is_a_warning_for_as_long_as_it_lasts(store, job_id):
    seen = []

    def look():
        seen.append([warning.code for warning in store.jobs.get(job_id).warnings])

    def cancel():
        store.jobs.cancel(job_id)

    job = supervise(store, ScriptedChild(FULL, look, Obstructed(None), look, FULL, look, cancel))

    assert seen == [["storage_full"], [], ["storage_full"]]
    assert (job.status, job.warnings) == (Status.CANCELED, ())


def test_a_job_that_is_still_unsaved_at_its_time_limit_names_the_cause(store, job_id):
    job = supervise(store, child := ScriptedChild(FULL), job_timeout_seconds=0.05)
    assert (job.error_code, child.killed) == ("time_limit", True)
    assert "No room." in job.error_detail


def test_an_analysis_gives_way_to_a_job(store):
    job = succeeded_job(store)
    store.analyses.embedding(job, "input")
    child = ScriptedChild(None, lambda: store.jobs.submit(job.dataset_id, SPEC) and None)

    supervise(store, child)

    assert child.killed
    assert query(store, "SELECT status, failures FROM analyses") == [("queued", 0)]
    assert store.queue.claim("test").analysis is None
