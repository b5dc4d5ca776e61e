"""Classes that are only described, and classes that cost more to miss."""

import csv

import pytest

from tests.support.api import WAIT, answer, every_item, problem, succeeded_job, two_chains
from tests.support.payments import payments_body
from tests.support.texts import DESCRIPTIONS, TEXTS, tickets_body

DESCRIBED = {"effort": "fast", "class_descriptions": DESCRIPTIONS}


def run(client, dataset_id, spec):
    body = {"dataset_id": dataset_id, "spec": spec}
    job = answer(client.post("/v1/jobs", json=body, headers=WAIT), 202)
    assert job["status"] == "succeeded", job["error"]
    return job


def codes(job):
    return {warning["code"] for warning in job["warnings"]}


@pytest.fixture(scope="module")
def unlabeled(client):
    return succeeded_job(client, tickets_body(labeled=False) | {"spec": DESCRIBED})


@pytest.fixture(scope="module")
def rare(client):
    return succeeded_job(client, payments_body() | {"spec": {"effort": "fast"}})


def test_a_job_without_labels_has_no_estimate(client, unlabeled):
    metrics = answer(client.get(f"/v1/jobs/{unlabeled['id']}/metrics"))
    assert [metrics[name] for name in ("estimate", "expansion", "baseline")] == [None] * 3
    assert "no_labels" in codes(unlabeled)
    assert every_item(client, "/v1/metrics", job_id=unlabeled["id"]) == []


def test_a_job_without_labels_gives_every_kind_of_row(client, unlabeled):
    url = f"/v1/jobs/{unlabeled['id']}"
    download = client.get(f"{url}/labels", params={"format": "csv", "probabilities": True})
    rows = list(csv.DictReader(download.text.splitlines()))
    assert {row["label"] for row in rows} == set(DESCRIPTIONS)
    assert "probabilities.login" in rows[0]
    assert "given" not in {row["source"] for row in rows + every_item(client, f"{url}/expanded")}
    assert every_item(client, f"{url}/suspects") == []
    assert every_item(client, f"{url}/suggestions")
    assert len(answer(client.get(f"{url}/embedding", headers=WAIT))["items"]) == len(TEXTS)
    node = answer(client.get(f"{url}/nodes", params={"node_id": "t0"}))
    assert (node["given_label"], node["similar"]) == (None, [])

    nodes = [{"id": "new", "attributes": {"ticket": TEXTS[6]}}]
    (row,) = answer(client.post(f"{url}/predict", json={"nodes": nodes}))["items"]
    assert row["label"] == rows[6]["label"]


def test_labels_for_one_class_bring_an_estimate(client, unlabeled):
    labels = [{"id": node, "label": "billing"} for node in ("t0", "t1")]
    url = f"/v1/datasets/{unlabeled['dataset_id']}/labels"
    dataset = answer(client.post(url, json={"labels": labels}), 201)
    job = run(client, dataset["id"], unlabeled["spec"])
    assert codes(job) & {"class_only_described", "no_labels"} == {"class_only_described"}
    assert answer(client.get(f"/v1/jobs/{job['id']}/metrics"))["estimate"]
    assert len(every_item(client, f"/v1/jobs/{job['id']}/suspects")) == len(labels)


def test_a_rare_class_has_a_baseline_a_ranking_and_a_warning(client, rare):
    metrics = answer(client.get(f"/v1/jobs/{rare['id']}/metrics"))
    assert metrics["baseline"] == pytest.approx(0.9, abs=0.05)
    assert [ranking["label"] for ranking in metrics["ranking"]] == ["fraud", "honest"]
    assert set(metrics["ranking"][0]["curve"][0]) == {"threshold", "count", "precision", "recall"}
    assert "rare_class" in codes(rare)


def test_costs_move_the_answers_and_not_the_probabilities(client, rare):
    costly = run(client, rare["dataset_id"], rare["spec"] | {"class_costs": {"fraud": 9}})
    nodes = [{"id": f"new{step}", "features": [step / 4]} for step in range(8)]

    def old(job):
        return every_item(client, f"/v1/jobs/{job['id']}/labels", probabilities=True, limit=1000)

    def new(job):
        url = f"/v1/jobs/{job['id']}/predict?probabilities=true"
        return answer(client.post(url, json={"nodes": nodes}))["items"]

    def frauds(rows):
        return {row["node_id"] for row in rows if row["label"] == "fraud"}

    for rows in (old, new):
        before, after = rows(rare), rows(costly)
        assert frauds(before) < frauds(after)
        assert [row["probabilities"] for row in before] == [row["probabilities"] for row in after]


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ({"class_costs": {"bird": 2}}, "unknown_class"),
        ({"class_descriptions": {"bird": "it flies"}}, "class_without_examples"),
    ],
)
def test_a_class_that_cannot_be_found_is_refused(idle, spec, code):
    assert "'bird'" in problem(idle.post("/v1/label", json=two_chains(spec=spec)), 422, code)
