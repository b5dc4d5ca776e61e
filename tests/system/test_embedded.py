"""`graphlabel serve` alone: SQLite, a folder, and the worker inside the API's process."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import PROPAGATE, WAIT, answer, every_item, succeeded_job, two_chains
from tests.support.cluster import training_child
from tests.support.labelling import (
    ENDLESS,
    KARATE_NODES,
    SLOW,
    final_test_accuracy,
    get_job,
    post_cora_with_curl,
    post_karate,
    start_job,
    submit,
    wait_for_job,
)
from tests.support.outcomes import attempts_and_failures, settled_outcome, undisturbed_outcome
from tests.support.processes import is_running, wait_until
from tests.support.requirements import ROOT
from tests.support.service import Deployment

NEWCOMERS = {
    "nodes": [{"id": "d", "features": [0.9, 0]}, {"id": "007", "features": [0, 0.9]}, {"id": "e"}],
    "edges": [["d", "b"], ["y", "007", 2], ["e", "007"]],
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    with Deployment(folder, lease_seconds=4, sweep_seconds=0.3) as service:
        yield service


@pytest.fixture(scope="module")
def api(service):
    return service.serve()


def test_cora_posted_with_curl_reaches_84_percent(api, shared):
    job = wait_for_job(api, post_cora_with_curl(api, shared))

    assert job["status"] == "succeeded", job
    assert final_test_accuracy(api, job["id"]) >= 0.84


@pytest.fixture(scope="module")
def finished_job(api):
    return succeeded_job(api.client, two_chains(spec={"effort": "fast"}))


def test_running_and_waiting_jobs_survive_kill_9_and_a_restart(service, api, finished_job):
    karate = post_karate(api)
    whole = undisturbed_outcome(service, api, karate, SLOW)
    running = start_job(api, karate, SLOW)
    child = training_child(api)
    waiting = submit(api, karate, SLOW)

    api.popen.kill()
    wait_until(lambda: not is_running(child), "the child to die with its parent")
    api.start()

    assert settled_outcome(service, api, running) == whole
    assert settled_outcome(service, api, waiting) == whole
    assert attempts_and_failures(service, running) == (2, 1)
    assert attempts_and_failures(service, waiting) == (1, 0)
    assert get_job(api, finished_job["id"])["status"] == "succeeded"


@pytest.fixture(scope="module")
def endless_job(api):
    """Keeps the worker busy for the rest of the module."""
    return start_job(api, post_karate(api), ENDLESS)


def test_a_job_from_before_the_restart_predicts_while_another_trains(
    service, api, finished_job, endless_job
):
    url = f"/v1/jobs/{finished_job['id']}"

    def stored():
        paths = (path for path in service.data_dir.rglob("*") if path.is_file())
        files = {path: path.read_bytes() for path in paths if ".db" not in path.name}
        assert files
        return files, [every_item(api.client, each) for each in ("/v1/datasets", f"{url}/labels")]

    before = stored()
    first = answer(api.client.post(f"{url}/predict", json=NEWCOMERS))
    labels = {row["node_id"]: row["label"] for row in first["items"]}
    assert labels == {"d": "cat", "007": "dog", "e": "dog"}
    assert answer(api.client.post(f"{url}/predict", json=NEWCOMERS)) == first
    assert stored() == before
    assert get_job(api, endless_job)["status"] == "running"


def test_sigterm_hands_the_job_back_and_a_time_limit_then_ends_it(service, api, endless_job):
    """This leaves the shared service stopped."""
    karate = post_karate(api)
    unfinished = "SELECT status, failures FROM jobs WHERE finished_at IS NULL"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(submit, api, karate, PROPAGATE, headers=WAIT)
        wait_until(lambda: len(service.query(unfinished)) == 2, "the second job")
        assert api.stop() == 0
    assert service.query(unfinished) == [("queued", 0)] * 2

    api = service.serve(job_timeout_seconds=2)
    ended = wait_for_job(api, endless_job)

    assert (ended["status"], ended["error"]["code"]) == ("failed", "time_limit")
    assert ended["attempt"] == 2
    # The request that was waiting when the service stopped was still told of its job.
    following = wait_for_job(api, waiting.result())
    assert (following["status"], following["attempt"]) == ("succeeded", 1)


def test_the_demo_prints_every_label_and_the_accuracy(tmp_path):
    demo = [sys.executable, ROOT / "examples" / "demo.py"]
    printed = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert printed.count("Mr. Hi") + printed.count("Officer") == KARATE_NODES
    assert float(printed.rpartition(":")[2].strip(" %\n")) >= 85
    assert not list(tmp_path.iterdir())
