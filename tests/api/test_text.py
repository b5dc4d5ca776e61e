"""The shared service counts words by default, and offers the default encoder by name."""

import pytest

from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.settings import Settings
from tests.support.api import WAIT, answer, problem, succeeded_job
from tests.support.texts import TEXTS, tickets_body

ENCODED = {"effort": "fast", "text_encoder": DEFAULT_ENCODER}


@pytest.fixture(scope="module")
def first(client):
    return succeeded_job(client, tickets_body() | {"spec": ENCODED})


def run(client, dataset_id, spec):
    body = {"dataset_id": dataset_id, "spec": spec}
    job = answer(client.post("/v1/jobs", json=body, headers=WAIT), 202)
    assert job["status"] == "succeeded", job["error"]
    return job


def test_a_job_records_its_encoder_and_later_jobs_encode_nothing(client, first):
    used = first["text_encoder"]
    assert (used["model"], len(used["revision"])) == (DEFAULT_ENCODER, 40)
    assert used["encoded_cells"] == len(TEXTS)

    url = f"/v1/datasets/{first['dataset_id']}/labels"
    relabelled = answer(client.post(url, json={"labels": [{"id": "t2", "label": "billing"}]}), 201)
    for dataset_id in (first["dataset_id"], relabelled["id"]):
        assert run(client, dataset_id, ENCODED)["text_encoder"] == used | {"encoded_cells": 0}


def test_auto_follows_the_setting(client, first):
    job = run(client, first["dataset_id"], {"effort": "fast"})
    assert (job["spec"]["text_encoder"], job["text_encoder"]) == ("auto", None)
    assert Settings.model_fields["text_encoder"].default == DEFAULT_ENCODER


def test_predict_takes_raw_text(client, first):
    nodes = [{"id": f"n{row}", "attributes": {"ticket": TEXTS[row]}} for row in (0, 6)]
    rows = answer(client.post(f"/v1/jobs/{first['id']}/predict", json={"nodes": nodes}))["items"]
    assert [row["label"] for row in rows] == ["billing", "login"]


def test_a_spec_may_name_only_what_the_service_offers(start_api):
    client = start_api(text_encoder="ours/first", text_encoders="ours/second").client

    def submit(name):
        return client.post("/v1/label", json=tickets_body() | {"spec": {"text_encoder": name}})

    for name in ("auto", "none", "ours/first", "ours/second"):
        assert answer(submit(name), 202)["spec"]["text_encoder"] == name
    for name in ("theirs/model", DEFAULT_ENCODER):
        detail = problem(submit(name), 422, "invalid_spec")
        assert "'auto', 'none', 'ours/first', 'ours/second'" in detail
