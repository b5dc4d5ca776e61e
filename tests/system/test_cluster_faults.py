"""Whatever dies under Postgres, Redis and Celery, a job ends once and with whole results.

The tests share one cluster, and each leaves it with one API and one live worker.
"""

import pytest

from tests.support.cluster import cluster, training_child, worker_of
from tests.support.labelling import (
    ENDLESS,
    KARATE_NODES,
    QUICK,
    SLOW,
    answer,
    download,
    get_job,
    post_karate,
    start_job,
    submit,
    wait_for_job,
)
from tests.support.outcomes import attempts_and_failures, settled_outcome, undisturbed_outcome
from tests.support.processes import is_running, wait_until
from tests.support.projects import line


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"lease_seconds": 4, "sweep_seconds": 0.3, "split_nodes": 100}
    with cluster(tmp_path_factory.mktemp("faults"), **settings) as service:
        service.current_worker = service.worker()
        yield service


@pytest.fixture(scope="module")
def api(service):
    return service.serve()


@pytest.fixture(scope="module")
def karate(api):
    return post_karate(api)


@pytest.fixture(scope="module")
def whole(service, api, karate):
    """What the slow job leaves when nothing goes wrong."""
    outcome = undisturbed_outcome(service, api, karate, SLOW)
    assert (outcome.label_rows, outcome.result_folders) == (KARATE_NODES, 1)
    return outcome


@pytest.fixture
def job(api, karate, whole):
    """A job that is training."""
    return start_job(api, karate, SLOW)


def test_killed_training_child_is_replaced_and_the_job_retried(service, api, job, whole):
    training_child(service.current_worker).kill()

    assert settled_outcome(service, api, job) == whole
    assert attempts_and_failures(service, job) == (2, 1)


def test_killed_worker_takes_its_child_along_and_loses_the_job_to_another(service, api, job, whole):
    worker = service.current_worker
    child = training_child(worker)
    worker.popen.kill()
    wait_until(lambda: not is_running(child), "the child to die with its parent")
    worker.start()

    assert settled_outcome(service, api, job) == whole
    assert attempts_and_failures(service, job) == (2, 1)


def test_killed_api_does_not_disturb_the_job(service, api, job, whole):
    api.kill()
    api.start()

    assert settled_outcome(service, api, job) == whole
    assert attempts_and_failures(service, job) == (1, 0)


def test_worker_frozen_past_its_lease_changes_nothing_when_it_resumes(service, api, job, whole):
    frozen = service.current_worker
    frozen.freeze()
    try:
        service.current_worker = service.worker()
        ended = wait_for_job(api, job)
    finally:
        frozen.resume()

    wait_until(lambda: "job_dropped" in frozen.log.partition(job)[2], "it to let go of the job")
    assert frozen.stop() == 0
    assert get_job(api, job) == ended
    assert settled_outcome(service, api, job) == whole
    assert attempts_and_failures(service, job) == (2, 1)


def test_helper_does_a_stalled_leaders_parts_and_ends_the_job_when_it_dies(service, api):
    def parts():
        return dict(service.query("SELECT name, status FROM job_parts"))

    def finished():
        return {name for name, status in parts().items() if status == "succeeded"}

    dataset = answer(api.client.post("/v1/datasets", json=line(100)))["id"]
    alone = wait_for_job(api, submit(api, dataset, {"method": "auto"}))["id"]
    job, leader = start_job(api, dataset, {"method": "auto"}), service.current_worker
    # The first three are what others build on, and the fourth is a long one.
    wait_until(lambda: len(finished()) >= 3 and "running" in parts().values(), "a fourth part", 240)
    training_child(leader).suspend()
    service.current_worker = service.worker()
    wait_until(lambda: len(finished()) >= len(parts()) - 1, "the helper to do the rest", 240)
    leader.kill()

    assert wait_for_job(api, job)["status"] == "succeeded"
    assert download(api, job) == download(api, alone)
    assert worker_of(service, job) is service.current_worker
    assert attempts_and_failures(service, job) == (2, 1)
    wait_until(lambda: not list(service.data_dir.glob("files/parts/*")), "the parts' files to go")


def test_job_submitted_while_redis_is_down_still_runs(service, api, karate, whole):
    service.redis.kill()
    try:
        job = submit(api, karate, SLOW)
        assert "broker" in api.client.get("/readyz").text
        assert settled_outcome(service, api, job) == whole
    finally:
        service.redis.start()

    assert attempts_and_failures(service, job) == (1, 0)
    wait_until(lambda: api.client.get("/readyz").is_success, "the API to find Redis again")


def test_emptied_redis_loses_neither_the_running_job_nor_a_waiting_one(
    service, api, karate, job, whole
):
    waiting = submit(api, karate, SLOW)
    service.redis.flush()

    for each in (job, waiting):
        assert settled_outcome(service, api, each) == whole
        assert attempts_and_failures(service, each) == (1, 0)


def test_postgres_restart_is_a_503_and_then_the_job_ends(service, api, job, whole):
    service.postgres.stop()
    try:
        refusal = api.client.get(f"/v1/jobs/{job}")
        readiness = api.client.get("/readyz")
    finally:
        service.postgres.start()

    assert (refusal.status_code, refusal.json()["code"]) == (503, "database_unavailable")
    assert readiness.status_code == 503
    assert "database" in readiness.text
    assert settled_outcome(service, api, job) == whole


def test_sigterm_hands_the_job_back_without_a_failure(service, api, job, whole):
    worker = service.current_worker
    child = training_child(worker)
    child.suspend()  # The job cannot end before the signal arrives.

    assert worker.stop() == 0
    assert not is_running(child)
    assert get_job(api, job)["status"] == "queued"

    worker.start()
    assert settled_outcome(service, api, job) == whole
    assert attempts_and_failures(service, job) == (2, 0)


def test_cancel_stops_the_training_and_frees_the_worker(service, api, karate):
    job = start_job(api, karate, ENDLESS)
    wait_until(lambda: get_job(api, job)["progress"]["stage"] != "starting", "training to begin")

    assert api.client.post(f"/v1/jobs/{job}/cancel").is_success

    assert wait_for_job(api, submit(api, karate, QUICK))["status"] == "succeeded"
    assert get_job(api, job)["status"] == "canceled"
    assert api.client.get(f"/v1/jobs/{job}/labels").status_code == 409
