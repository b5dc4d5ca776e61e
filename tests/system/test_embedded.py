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


@pytest.fixture
def api(service):
    """The one that the last test left running, if it did."""
    return next((each for each in service.processes if each.alive), None) or service.serve()


def test_cora_posted_with_curl_reaches_84_percent(api, shared):
    job = wait_for_job(api, post_cora_with_curl(api, shared))

    assert job["status"] == "succeeded", job
    assert final_test_accuracy(api, job["id"]) >= 0.84


def test_jobs_survive_kill_9_and_a_finished_one_then_predicts_while_another_trains(service, api):
    finished_job = succeeded_job(api.client, two_chains(spec={"effort": "fast"}))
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

    endless_job = start_job(api, karate, ENDLESS)
    try:
        assert_predicts_and_stores_nothing(service, api, finished_job)
        assert get_job(api, endless_job)["status"] == "running"
    finally:
        api.client.post(f"/v1/jobs/{endless_job}/cancel")


def assert_predicts_and_stores_nothing(service, api, finished_job):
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


def test_sigterm_hands_the_job_back_and_a_time_limit_then_ends_it(service, api):
    karate = post_karate(api)
    endless_job = start_job(api, karate, ENDLESS)
    unfinished = "SELECT status, failures FROM jobs WHERE finished_at IS NULL"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(submit, api, karate, PROPAGATE, headers=WAIT)
        wait_until(lambda: len(service.query(unfinished)) == 2, "the second job")
        assert api.stop() == 0
    assert service.query(unfinished) == [("queued", 0)] * 2

    api = service.serve(job_timeout_seconds=2)
    try:
        ended = wait_for_job(api, endless_job)
        # The request that was waiting when the service stopped was still told of its job.
        following = wait_for_job(api, waiting.result())
    finally:
        api.kill()

    assert (ended["status"], ended["error"]["code"]) == ("failed", "time_limit")
    assert ended["attempt"] == 2
    assert (following["status"], following["attempt"]) == ("succeeded", 1)


def test_the_demo_prints_every_label_and_the_accuracy(tmp_path):
    demo = [sys.executable, ROOT / "examples" / "demo.py"]
    printed = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert printed.count("Mr. Hi") + printed.count("Officer") == KARATE_NODES
    assert float(printed.rpartition(":")[2].strip(" %\n")) >= 85
    assert not list(tmp_path.iterdir())
