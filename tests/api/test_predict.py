import json

import pytest

from tests.support.api import WAIT, answer, every_item, problem, two_chains

NEW = {
    "nodes": [{"id": "007", "features": [0.9, 0]}, {"id": 7, "features": [0, 0.9]}],
    "edges": [["007", "a"], ["x", 7]],
}


def test_new_nodes_are_labelled_and_nothing_is_stored(client, job):
    url = f"/v1/jobs/{job['id']}/predict"
    rows = answer(client.post(url, json=NEW))["items"]
    assert [(row["node_id"], row["label"]) for row in rows] == [("007", "cat"), ("7", "dog")]
    assert "probabilities" not in rows[0]
    first = answer(client.post(url, json=NEW, params={"probabilities": True}))["items"][0]
    assert first["probabilities"]["cat"] == rows[0]["confidence"]
    assert sum(first["probabilities"].values()) == pytest.approx(1)
    assert every_item(client, job["labels_url"]) == job["labels"]


def test_an_existing_id_is_refused(client, job):
    response = client.post(f"/v1/jobs/{job['id']}/predict", json={"nodes": [{"id": "a"}]})
    assert "'a'" in problem(response, 422, "existing_id")


def test_a_job_predicts_only_once_it_has_succeeded(idle):
    queued = answer(idle.post("/v1/label", json=two_chains()), 202)
    problem(idle.post(f"/v1/jobs/{queued['id']}/predict", json=NEW), 409, "job_not_succeeded")


def test_suspects_are_the_given_labels_and_suggestions_are_not(client, job):
    def node_ids(route):
        page = answer(client.get(f"/v1/jobs/{job['id']}/{route}", headers=WAIT))
        return {row["node_id"] for row in page["items"]}

    assert node_ids("suspects") == {"a", "x"}
    assert {"b", "y"} <= node_ids("suggestions") <= set("bcyz")


def test_a_page_of_the_expanded_set_can_be_sent_back(client, job):
    page = answer(client.get(f"/v1/jobs/{job['id']}/expanded"))
    url = f"/v1/datasets/{job['dataset_id']}/labels?dry_run=true"
    as_file = {"labels": ("page.json", json.dumps(page))}
    for request in ({"json": page}, {"json": {"labels": page["items"]}}, {"files": as_file}):
        assert answer(client.post(url, **request))["labeled"]["train"] == len(page["items"])
