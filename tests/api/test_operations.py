import json
import threading

from prometheus_client.parser import text_string_to_metric_families

from graphlabel.api import deadline
from tests.support.api import answer, problem, two_chains
from tests.support.processes import wait_until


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
    response = service.client.get(f"/v1/jobs/{job['id']}?token=hush", headers=headers)
    assert response.headers["x-request-id"] == "trace-42"
    wait_until(lambda: "trace-42" in service.log, "the request's log line")
    (line,) = [json.loads(line) for line in service.log.splitlines() if "trace-42" in line]
    assert (line["request_id"], line["job_id"], line["status"]) == ("trace-42", job["id"], 200)
    assert "hush" not in service.log


def test_an_unusable_request_id_is_replaced(client):
    response = client.get("/v1/nothing", headers={"X-Request-ID": '"} {"forged'})
    assert response.headers["x-request-id"].isalnum()
