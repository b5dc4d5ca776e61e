"""`graphlabel serve` alone: SQLite, a folder, and the worker inside the API's process."""

import subprocess
import sys

import pytest

from tests.support.cluster import training_child
from tests.support.labelling import (
    ENDLESS,
    KARATE_NODES,
    SLOW,
    final_test_accuracy,
    label_karate,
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


def test_running_and_waiting_jobs_survive_kill_9_and_a_restart(service, api):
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


def test_sigterm_hands_the_job_back_and_a_time_limit_then_ends_it(deployment):
    api = deployment.serve()
    job = start_job(api, post_karate(api), ENDLESS)
    api.stop()
    assert deployment.query("SELECT status, failures FROM jobs") == [("queued", 0)]

    api = deployment.serve(job_timeout_seconds=3)
    ended = wait_for_job(api, job)

    assert (ended["status"], ended["error"]["code"]) == ("failed", "time_limit")
    assert ended["attempt"] == 2
    assert label_karate(api, {"method": "label_propagation"})["attempt"] == 1


def test_the_demo_prints_every_label_and_the_accuracy(tmp_path):
    demo = [sys.executable, ROOT / "examples" / "demo.py"]
    printed = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert printed.count("Mr. Hi") + printed.count("Officer") == KARATE_NODES
    assert float(printed.rpartition(":")[2].strip(" %\n")) >= 85
    assert not list(tmp_path.iterdir())
