from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from graphlabel.api.conventions.waiting import parse_wait
from tests.support.api import (
    PROPAGATE,
    WAIT,
    answer,
    every_item,
    form,
    problem,
    succeeded_job,
    two_chains,
)


def queued_job(client):
    return answer(client.post("/v1/label", json=two_chains(spec=PROPAGATE)), 202)


def test_one_request_gives_the_labels(job, client):
    labels = {row["node_id"]: row["label"] for row in job["labels"]}
    assert labels == dict.fromkeys("abc", "cat") | dict.fromkeys("xyz", "dog")
    assert job["labels"] == answer(client.get(job["labels_url"]))["items"]
    assert (job["dataset_name"], job["attempt"], job["error"]) == ("chains", 1, None)
    assert job["progress"]["fraction"] == 1
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]


def test_a_form_carries_its_spec(client):
    job = answer(client.post("/v1/label", **form(spec=PROPAGATE | {"seed": 7}), headers=WAIT))
    assert (job["status"], job["spec"]["seed"], len(job["labels"])) == ("succeeded", 7, 6)


def test_the_echoed_spec_can_be_sent_again(idle):
    spec = {"method": "rank_aggregation", "models": ["sgc", {"name": "gcn", "hidden": 4}]}
    first = answer(idle.post("/v1/label", json=two_chains(spec=spec)), 202)
    assert first["labels"] is None
    assert (first["spec"]["runs"], first["spec"]["models"][1]["hidden"]) == (20, 4)
    response = idle.post(
        "/v1/jobs", json={"dataset_id": first["dataset_id"], "spec": first["spec"]}
    )
    second = answer(response, 202)
    assert second["spec"] == first["spec"]
    assert answer(idle.get(response.headers["location"])) == second


@pytest.mark.parametrize(
    ("upload", "code", "named"),
    [
        ({"json": two_chains(spec={"colour": "red"})}, "invalid_spec", "spec.colour"),
        (form(spec={"method": "guessing"}), "invalid_spec", "guessing"),
        (form(spec="{oops"), "invalid_json", "spec"),
        ({"json": two_chains("cat", "cat")}, "too_few_classes", "two classes"),
    ],
)
def test_a_refused_job_stores_no_dataset(idle, upload, code, named):
    before = every_item(idle, "/v1/datasets")
    assert named in problem(idle.post("/v1/label", **upload), 422, code)
    assert every_item(idle, "/v1/datasets") == before


def test_a_job_needs_a_stored_dataset_with_two_classes(idle):
    problem(idle.post("/v1/jobs", json={"dataset_id": "nothing"}), 404, "dataset_not_found")
    dataset = answer(idle.post("/v1/datasets", json=two_chains("cat", "cat")), 201)
    problem(idle.post("/v1/jobs", json={"dataset_id": dataset["id"]}), 422, "too_few_classes")


def test_a_job_that_cannot_fit_is_refused(start_api):
    api = start_api(memory_limit_bytes=1000)
    assert "GiB" in problem(api.client.post("/v1/label", json=two_chains()), 422, "job_too_large")
    assert every_item(api.client, "/v1/datasets") == []


@pytest.mark.parametrize(("broker_url", "status"), [(None, 422), ("memory://", 202)])
def test_only_an_embedded_api_goes_by_its_own_memory(start_api, monkeypatch, broker_url, status):
    monkeypatch.setattr("graphlabel.api.service.usable_memory", lambda: 1000)
    api = start_api(broker_url=broker_url)
    assert api.client.post("/v1/label", json=two_chains()).status_code == status


@pytest.mark.parametrize("route", ["labels", "expanded", "metrics", "suspects", "nodes?node_id=a"])
def test_results_wait_for_success(idle, route):
    response = idle.get(f"/v1/jobs/{queued_job(idle)['id']}/{route}")
    assert "queued" in problem(response, 409, "job_not_succeeded")


def test_a_job_is_canceled_before_it_or_its_dataset_is_deleted(idle):
    job = queued_job(idle)
    route, dataset = f"/v1/jobs/{job['id']}", f"/v1/datasets/{job['dataset_id']}"
    problem(idle.delete(route), 409, "job_active")
    problem(idle.delete(dataset, params={"cascade": True}), 409, "dataset_in_use")
    for _ in range(2):
        assert answer(idle.post(f"{route}/cancel"))["status"] == "canceled"
    assert [idle.delete(url).status_code for url in (route, route, dataset)] == [204, 404, 204]


def test_a_finished_job_cannot_be_canceled(client):
    job = succeeded_job(client, two_chains())
    problem(client.post(f"/v1/jobs/{job['id']}/cancel"), 409, "job_finished")


def test_jobs_are_filtered(idle):
    canceled = queued_job(idle)
    idle.post(f"/v1/jobs/{canceled['id']}/cancel")
    request = {"dataset_id": canceled["dataset_id"], "spec": {"method": "supervised"}}
    queued = answer(idle.post("/v1/jobs", json=request), 202)

    def listed(**filters):
        jobs = every_item(idle, "/v1/jobs", dataset_id=queued["dataset_id"], limit=1, **filters)
        return [each["id"] for each in jobs]

    assert listed() == [queued["id"], canceled["id"]]
    assert listed(status="canceled") == listed(method="label_propagation") == [canceled["id"]]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("wait=5", 5),
        ('respond-async, Wait = "10"; x=y', 10),
        ("wait=" + "9" * 5000, 60),
        ("wait=-1", 0),
        ("wait=soon", 0),
        ("nowait=5", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_prefer_is_read_leniently(header, seconds):
    assert parse_wait(header, 60) == seconds


def test_a_wait_that_runs_out_gives_the_job_as_it_stands(idle):
    response = idle.post("/v1/label", json=two_chains(), headers={"Prefer": "wait=0.1"})
    assert answer(response, 202)["status"] == "queued"


def test_more_requests_can_wait_than_there_are_threads(idle):
    route = f"/v1/jobs/{queued_job(idle)['id']}"
    with ThreadPoolExecutor(60) as pool:
        waiting = [pool.submit(idle.get, route, headers=WAIT) for _ in range(60)]
        assert answer(idle.get(route, headers={"Prefer": "wait=0.3"}))["status"] == "queued"
        idle.post(f"{route}/cancel")
        assert {answer(each.result())["status"] for each in waiting} == {"canceled"}


@pytest.mark.parametrize("route", ["/v1/datasets", "/v1/label"])
def test_simultaneous_repeats_create_one_resource(client, route):
    name, key = uuid4().hex, {"Idempotency-Key": uuid4().hex}
    upload = form(name=name, **({"spec": PROPAGATE} if route == "/v1/label" else {}))
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: client.post(route, headers=key, **upload), range(3)))
    assert len({each.json()["id"] for each in answers}) == 1
    assert [each["name"] for each in every_item(client, "/v1/datasets")].count(name) == 1


def test_a_key_is_bound_to_its_content(idle):
    key = {"Idempotency-Key": uuid4().hex}
    first = answer(idle.post("/v1/datasets", headers=key, **form()), 201)
    files = form()["files"]
    reordered = idle.post("/v1/datasets", headers=key, files=list(files.items())[::-1])
    assert answer(reordered, 201) == first
    renamed = {"files": files | {"edges": ("other.csv", files["edges"][1])}}
    for route, upload in [
        ("/v1/datasets", renamed),
        ("/v1/datasets", form(edges="a,x\n")),
        ("/v1/label", form()),
    ]:
        problem(idle.post(route, headers=key, **upload), 422, "idempotency_mismatch")


def test_a_repeat_may_write_its_json_differently(idle):
    key = {"Idempotency-Key": uuid4().hex}
    texts = ['{"name":"é","edges":[[1,2]]}', '{"edges": [[1, 2]],\n "name": "\\u00e9"}']
    first, second = (idle.post("/v1/datasets", headers=key, content=text) for text in texts)
    assert answer(first, 201) == answer(second, 201)
    for other in (texts[0].replace("2", "3"), "{", '{"a":' * 5000):
        problem(idle.post("/v1/datasets", headers=key, content=other), 422, "idempotency_mismatch")


def test_a_repeat_shows_the_current_state(idle):
    request = {"json": {"dataset_id": queued_job(idle)["dataset_id"]}}
    request["headers"] = {"Idempotency-Key": uuid4().hex}
    job = answer(idle.post("/v1/jobs", **request), 202)
    canceled = answer(idle.post(f"/v1/jobs/{job['id']}/cancel"))
    assert answer(idle.post("/v1/jobs", **request), 202) == canceled


def test_a_full_queue_refuses_all_but_repeats(start_api):
    client = start_api(max_queued_jobs=1).client
    first = {"json": two_chains(), "headers": {"Idempotency-Key": "first"}}
    job = answer(client.post("/v1/label", **first), 202)
    for refused in (
        client.post("/v1/label", json=two_chains()),
        client.post("/v1/label", json=two_chains(), headers={"Idempotency-Key": "second"}),
        client.post("/v1/jobs", json={"dataset_id": job["dataset_id"]}),
    ):
        problem(refused, 429, "queue_full")
        assert int(refused.headers["retry-after"]) > 0
    assert answer(client.post("/v1/label", **first), 202) == job
    assert len(every_item(client, "/v1/datasets")) == 1
