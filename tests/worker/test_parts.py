"""A job in parts. Threads stand in for workers here; tests/system has real ones."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.data.databases import DATABASES
from benchmarks.data.draws import with_labels
from graphlabel import core
from graphlabel.core.engine.training import blocks
from graphlabel.core.saved.packing import with_arrays
from graphlabel.core.specs.methods import parse_spec
from graphlabel.settings import Settings
from graphlabel.store.errors import UnavailableError, storage_full
from graphlabel.store.queue.capacity import Capacity
from graphlabel.store.queue.claims import Queue
from graphlabel.worker import work as work_module
from graphlabel.worker.board import StoredBoard
from graphlabel.worker.work import NeededElsewhereError, Work
from tests.support.graphs import planted_dataset
from tests.support.processes import wait_until
from tests.support.stored import SPEC, count, migrated_store, query, upload
from tests.support.texts import ticket_dataset

BRIEF = [{"name": name, "epochs": 8} for name in ("gcn", "appnp")]
AGGREGATION = {"method": "rank_aggregation", "models": BRIEF, "final_model": BRIEF[1], "runs": 3}


def two_views():
    dataset = planted_dataset(60, dense=True, val=False)
    return replace(dataset, views={"a": dataset.views["features"], "b": dataset.views["features"]})


CASES = {
    "auto": (two_views, {}),
    "fast": (lambda: planted_dataset(60), {"effort": "fast"}),
    "runs": (lambda: planted_dataset(60), AGGREGATION),
    "tables": (lambda: with_labels(*DATABASES["shared_rows"](60), range(20)), {"effort": "fast"}),
    "text": (ticket_dataset, {"effort": "fast"}),
}


class KilledError(Exception):
    pass


@pytest.fixture
def store(tmp_path, monkeypatch):
    # So that a worker takes one run at a time, as on a large graph.
    monkeypatch.setattr(blocks, "CPU_BLOCK_BYTES", 1)
    with migrated_store(Settings(data_dir=tmp_path)) as store:
        yield store


def lead(store, case):
    make, spec = CASES[case]
    store.jobs.submit_with_dataset(replace(upload(make()), attributes=None), parse_spec(spec))
    return store.queue.claim("leader")


def perform(store, claim, progress=lambda stage, fraction: None, split_nodes=1):
    settings = Settings(device="cpu", split_nodes=split_nodes)
    publication = Work(store, settings, 1, progress, lambda error: None).perform(claim)
    assert store.queue.publish(claim.attempt, publication, 1)


@cache
def in_one_piece(case):
    make, spec = CASES[case]
    return core.label(make(), spec, device="cpu", threads=1)


def assert_as_in_one_piece(store, claim, case):
    job, whole = store.jobs.get(claim.job_id), in_one_piece(case)
    np.testing.assert_array_equal(store.results.probabilities(job, "final"), whole.probabilities)
    assert store.results.metrics(job) == whole.metrics
    assert job.warnings == tuple(whole.warnings)
    model = store.results.model(job)
    unpacked = [with_arrays(each.config, each.arrays) for each in (model, whole.model)]
    np.testing.assert_equal(*unpacked)
    store.leftovers.clear()
    assert (count(store, "job_parts"), store.files.names_in("parts")) == (0, [])


def finished_by(store, worker):
    done = f"SELECT name FROM job_parts WHERE status = 'succeeded' AND worker = '{worker}'"
    return {name.rpartition("/")[2] for (name,) in query(store, done)}


@pytest.mark.parametrize("case", ["auto", "runs", "tables", "text"])
def test_two_workers_share_a_job_and_change_no_bit_of_it(store, case, monkeypatch):
    if case == "text":
        monkeypatch.setattr("graphlabel.core.engine.sentence_model.TEXTS_SORTED_TOGETHER", 4)
    claim, helping, fractions = lead(store, case), [], []

    def let_a_helper_in(stage, fraction):
        fractions.append(fraction)
        if not helping and query(store, "SELECT 1 FROM job_parts WHERE status = 'running'"):
            helping.append(pool.submit(perform, store, store.queue.claim("helper")))
            wait_until(lambda: finished_by(store, "helper") or helping[0].done(), "a part", 240)
            assert finished_by(store, "helper"), helping[0].result()

    with ThreadPoolExecutor(1) as pool:
        perform(store, claim, let_a_helper_in)
    helping[0].result()

    assert_as_in_one_piece(store, claim, case)
    assert np.diff(fractions).min() > -1e-9


def test_the_stored_model_has_the_spaces_that_only_a_helper_made(store):
    claim = lead(store, "fast")

    def offer_and_let_a_helper_do_all(*arguments):
        offer(*arguments)
        perform(store, store.queue.claim("helper"))
        assert len(finished_by(store, "helper")) == count(store, "job_parts")

    offer, store.parts.offer = store.parts.offer, offer_and_let_a_helper_do_all
    perform(store, claim)
    assert_as_in_one_piece(store, claim, "fast")


def test_a_killed_workers_finished_parts_are_not_repeated(store):
    def die(stage, fraction):
        if stage == "logistic":
            raise KilledError

    lost = lead(store, "fast")
    with pytest.raises(KilledError):
        perform(store, lost, die)
    kept = finished_by(store, "leader")
    Queue(store.database, -1, store.jobs.run_end_hooks).renew(lost.attempt, "logistic", 0.5)
    assert store.queue.requeue_expired() == [lost.job_id]
    store.leftovers.clear()

    written, write = [], store.parts.write
    store.parts.write = lambda attempt, result: (written.append(attempt), write(attempt, result))
    parts, claim = count(store, "job_parts"), store.queue.claim("successor")
    perform(store, claim)

    assert {"ridge", "ridge_position"} < kept
    assert len(written) == parts - len(kept)
    assert_as_in_one_piece(store, claim, "fast")


@pytest.mark.parametrize(
    ("step", "fault"),
    [("write", storage_full("file storage")), ("claim", UnavailableError("down", "It is down."))],
)
def test_no_fault_of_the_store_stops_the_leader(store, step, fault):
    def fail(*_):
        raise fault

    setattr(store.parts, step, fail)
    perform(store, claim := lead(store, "runs"))
    assert_as_in_one_piece(store, claim, "runs")


def test_a_part_whose_files_are_gone_is_done_again(store):
    def die(stage, fraction):
        if stage == "second_stage":
            raise KilledError

    with pytest.raises(KilledError):
        perform(store, lost := lead(store, "runs"), die)
    store.queue.release(lost.attempt)
    store.files.remove("parts")
    perform(store, claim := store.queue.claim("successor"))
    assert_as_in_one_piece(store, claim, "runs")


def test_a_helper_gives_way_to_another_job(store, monkeypatch):
    monkeypatch.setattr(work_module, "_GIVE_WAY_SECONDS", 0)
    store.parts.offer(lead(store, "fast").attempt, ["one", "two"], on_gpu=False)
    seat = store.queue.claim("helper")
    store.jobs.submit_with_dataset(upload(), SPEC)
    with pytest.raises(NeededElsewhereError):
        perform(store, seat)


def test_a_small_job_stays_in_one_piece(store):
    parts = set()
    perform(store, lead(store, "runs"), lambda *_: parts.add(count(store, "job_parts")), 61)
    assert parts == {0}


def test_cpu_workers_help_once_a_job_has_left_its_card(store):
    leader = replace(lead(store, "fast"), capacity=Capacity(2**62, gpu_memory=2**62))
    board = StoredBoard(store, leader)
    board.offer(["cuda/one", "cuda/two"])
    assert store.queue.claim("helper") is None
    board.offer(["cpu/one", "cpu/two"])
    assert store.queue.claim("helper").helps
