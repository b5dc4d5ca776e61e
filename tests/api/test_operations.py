import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
from prometheus_client.parser import text_string_to_metric_families

from graphlabel.api.conventions import deadline
from graphlabel.api.uploads import scratch
from graphlabel.store.queue.workers import WorkerRecord, Workers
from tests.support.api import WAIT, answer, problem, two_chains
from tests.support.processes import wait_until
from tests.support.stored import succeeded_job, upload


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_health(client):
    assert answer(client.get("/healthz")) == {"status": "ok"}
    assert client.head("/healthz").status_code == 200
    assert answer(client.get("/readyz"))["checked"] == ["database", "storage"]


def test_readiness_names_what_fails_or_hangs(start_api, monkeypatch):
    def refuse():
        raise ConnectionError("redis://:secret@broker")

    monkeypatch.setattr(deadline, "PATIENCE_SECONDS", 1.5)
    thaw = threading.Event()
    response = start_api(probes={"broker": refuse, "frozen": thaw.wait}).client.get("/readyz")
    thaw.set()
    assert problem(response, 503, "not_ready") == "Not answering: broker, frozen."


def test_a_database_outage_is_a_503_that_ends_by_itself(start_api, postgres, postgres_url):
    client = start_api(database_url=postgres_url).client
    answer(client.get("/v1/jobs"))
    postgres.stop()
    try:
        for response in (client.get("/v1/jobs"), client.post("/v1/label", json=two_chains())):
            problem(response, 503, "database_unavailable")
            assert int(response.headers["retry-after"]) > 0
        assert "database" in problem(client.get("/readyz"), 503, "not_ready")
        answer(client.get("/healthz"))
    finally:
        postgres.start()
    answer(client.get("/v1/jobs"))


def test_an_outage_during_a_wait_still_names_the_accepted_job(start_api, postgres, postgres_url):
    api = start_api(database_url=postgres_url)
    dataset = api.store.datasets.create(upload())
    reads, get = [], api.store.jobs.get
    api.store.jobs.get = lambda job_id: reads.append(job := get(job_id)) or job
    with ThreadPoolExecutor() as pool:
        body = {"dataset_id": dataset.id}
        waiting = pool.submit(api.client.post, "/v1/jobs", json=body, headers=WAIT)
        wait_until(lambda: reads, "the wait to begin")
        postgres.stop()
        try:
            assert answer(waiting.result(), 202)["id"] == reads[0].id
        finally:
            postgres.start()


def test_an_upload_that_a_crash_left_goes_without_another_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(scratch, "_ABANDONED_SECONDS", 0.1)
    abandoned = tmp_path / "graphlabel-upload-abandoned"
    abandoned.mkdir()

    async def sweep_until_gone():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(scratch.sweep_abandoned_uploads)
            await anyio.to_thread.run_sync(wait_until, lambda: not abandoned.exists(), "the sweep")
            tasks.cancel_scope.cancel()

    anyio.run(sweep_until_gone)


def test_prometheus_counts_requests_by_route_and_jobs_by_status(idle):
    polls = ("graphlabel_http_requests_total", "GET", "/v1/jobs/{job_id}", "200")
    queued = ("graphlabel_jobs", "queued")
    before = samples(idle)
    job = answer(idle.post("/v1/label", json=two_chains()), 202)
    idle.get(f"/v1/jobs/{job['id']}")
    after = samples(idle)
    assert (after[polls] - before.get(polls, 0), after[queued] - before[queued]) == (1, 1)
    assert after["graphlabel_oldest_queued_job_age_seconds",] > 0
    assert job["id"] not in str(after)


def test_prometheus_has_the_durations_of_jobs(client, job):
    assert samples(client)["graphlabel_job_duration_seconds_count",] >= 1


def test_a_request_is_logged_with_its_ids_and_without_secrets(service, job):
    headers = {"X-Request-ID": "trace-42", "Authorization": "Bearer hush"}
    response = service.client.get(f"/v1/jobs/{job['id']}?_token=hush", headers=headers)
    assert response.headers["x-request-id"] == "trace-42"
    wait_until(lambda: "trace-42" in service.log, "the request's log line")
    (line,) = [json.loads(line) for line in service.log.splitlines() if "trace-42" in line]
    assert (line["request_id"], line["job_id"], line["status"]) == ("trace-42", job["id"], 200)
    assert "hush" not in service.log


def test_an_unusable_request_id_is_replaced(client):
    response = client.get("/v1/nothing", headers={"X-Request-ID": '"} {"forged'})
    assert response.headers["x-request-id"].isalnum()


def test_prometheus_counters_do_not_fall_when_jobs_are_deleted(start_api, database_url):
    api = start_api(database_url=database_url)

    def durations():
        return {key: value for key, value in samples(api.client).items() if "job_dur" in key[0]}

    first, second = succeeded_job(api.store), succeeded_job(api.store)
    before = durations()
    api.store.jobs.delete(first.id)
    api.store.datasets.delete(second.dataset_id, with_jobs=True)

    assert durations() == before
    assert before["graphlabel_job_duration_seconds_count",] == 2
    assert before["graphlabel_job_duration_seconds_sum",] == 5


def test_prometheus_counts_the_workers_that_are_alive(client, start_api, database_url):
    assert samples(client)["graphlabel_workers",] == 1

    api = start_api(database_url=database_url)
    steady, stopped, killed = WorkerRecord(), WorkerRecord(), WorkerRecord()
    for worker in (steady, stopped, steady):
        api.store.workers.heartbeat(worker)
    assert samples(api.client)["graphlabel_workers",] == 2
    api.store.workers.leave(stopped)
    Workers(api.store.database, lease_seconds=0.2).heartbeat(killed)
    wait_until(lambda: samples(api.client)["graphlabel_workers",] == 1, "its lease to expire")
