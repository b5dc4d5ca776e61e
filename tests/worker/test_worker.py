"""One real worker with real child processes. tests/system kills and freezes them."""

from pathlib import Path

import psutil
import pytest
from structlog.testing import CapturingLogger

from graphlabel.core.specs.methods import parse_spec
from graphlabel.settings import Settings
from graphlabel.worker import Worker, process, slot
from tests.support.processes import is_running, wait_until
from tests.support.stored import CLASSES, SPEC, migrated_store, ring, upload
from tests.support.texts import ticket_dataset

NODES = 40


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    # It never looks for work unasked, so these tests also show that waking it works.
    folder = tmp_path_factory.mktemp("worker")
    settings = Settings(data_dir=folder, sweep_seconds=3600, device="cpu")
    with migrated_store(settings) as store, Worker(store, settings) as worker:
        yield store, worker


def run(service, **model):
    store, worker = service
    spec = {"method": "rank_self_training", "runs": 2, "model": {"name": "gcn", **model}}
    job = store.jobs.submit_with_dataset(upload(ring(NODES)), parse_spec(spec))
    worker.wake()
    wait_until(lambda: store.jobs.get(job.id).status.finished, "the job to end")
    return store.jobs.get(job.id)


def analysed(service, ask):
    ask()
    service[1].wake()
    wait_until(ask, "the analysis")
    return ask().page().items


def test_no_job_is_taken_until_the_storage_is_mounted(service, tmp_path, monkeypatch):
    store, worker = service
    monkeypatch.setattr(slot, "log", log := CapturingLogger())
    dataset = store.datasets.create(upload())
    graphs = Path(store.database.engine.url.database).with_name("files") / "graphs"
    graphs.rename(tmp_path / "away")
    # A worker checks only until it has once found its files, so it is made as new.
    worker._slots[0]._has_found_files = False
    job = store.jobs.submit(dataset.id, SPEC)
    worker.wake()
    wait_until(lambda: "wrong_storage" in str(log.calls), "the worker to say why")
    assert store.jobs.get(job.id).attempt == 0

    (tmp_path / "away").rename(graphs)
    worker.wake()
    wait_until(lambda: store.jobs.get(job.id).status == "succeeded", "the job")


def test_a_job_is_labelled(service):
    job = run(service, epochs=5)

    assert (job.status, job.attempt, job.fraction) == ("succeeded", 1, 1)
    rows = service[0].results.labels(job).page().items
    assert len(rows) == NODES
    assert [(row["label"], row["source"]) for row in rows[:2]] == [(c, "given") for c in CLASSES]


def test_the_text_encoder_stays_loaded_without_its_child_being_retired(service, monkeypatch):
    store, worker = service
    run(service, epochs=5)
    trainer = worker._slots[0]._trainer
    # Less than the encoder and its libraries take.
    monkeypatch.setattr(process, "_MAX_GROWTH_BYTES", 200 * 2**20)
    job = store.jobs.submit_with_dataset(upload(ticket_dataset()), parse_spec({"effort": "fast"}))
    run(service, epochs=5)

    assert store.jobs.get(job.id).text_encoder.model == Settings().text_encoder
    assert worker._slots[0]._trainer is trainer


def analysts():
    living = filter(is_running, psutil.Process().children())
    return [child for child in living if "analyse" in child.cmdline()]


def test_analyses_are_computed_on_demand_by_a_child_that_stays_a_while(service, monkeypatch):
    job, analyses = run(service, epochs=5), service[0].analyses
    for space in ("input", "first_stage", "output"):
        analyses.embedding(job, space)

    suspects = analysed(service, lambda: analyses.suspects(job))

    assert {row["node_id"] for row in suspects} >= {"n0", "n1"}
    for space in ("input", "first_stage", "output"):
        assert len(analyses.embedding(job, space).page().items) == NODES

    [analyst] = analysts()
    later_job = run(service, epochs=5)
    analysed(service, lambda: analyses.suspects(later_job))
    assert analysts() == [analyst]

    monkeypatch.setattr(slot, "_ANALYST_IDLE_SECONDS", 0)
    service[1].wake()
    wait_until(lambda: not analyst.is_running(), "the idle analyst to go")
