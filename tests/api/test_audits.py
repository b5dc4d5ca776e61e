import csv
import io

import openpyxl
import pytest

from graphlabel import Client
from tests.support.api import answer, every_item, problem, succeeded_job, two_chains


@pytest.fixture(scope="module")
def audits(client):
    """Where the audits of a job are. Only b and y have no real label."""
    body = two_chains()
    for node in body["nodes"]:
        node["attributes"] = {"name": f"={node['id']}", "age": len(node)}
    return f"/v1/jobs/{succeeded_job(client, body)['id']}/audits"


def test_an_audit_from_its_target_to_its_proven_rows(client, audits):
    def create():
        once = {"Idempotency-Key": audits}
        return answer(client.post(audits, json={"target_precision": 0.9}, headers=once), 201)

    audit = create()
    path = f"/v1/audits/{audit['id']}"
    assert create() == audit == answer(client.get(path)) == every_item(client, audits, limit=1)[0]
    assert (audit["population"], sorted(audit["node_ids"]), audit["low"]) == (2, ["b", "y"], None)
    sheet = client.get(f"{path}/sample?format=csv").text
    assert "cat" not in sheet + client.get(path).text
    problem(client.get(f"{path}/labels"), 409, "audit_incomplete")

    filled = {"labels": ("sample.csv", sheet.replace("\nb,,", "\nb,cat,"))}
    half = answer(client.post(f"{path}/answers", files=filled, data={"reviewer": "ann"}))
    assert (half["answered"], half["precision"], half["low"], half["proven"]) == (1, 1, None, None)
    done = answer(client.post(f"{path}/answers", json={"labels": [{"id": "y", "label": "dog"}]}))
    assert (done["answered"], done["low"], done["proven"]) == (2, 1, True)
    rows = csv.DictReader(io.StringIO(client.get(f"{path}/labels?format=csv").text))
    assert [(row["node_id"], row["label"]) for row in rows] == [("b", "cat"), ("y", "dog")]


def test_a_sample_has_attributes_in_the_client_and_is_answered_in_a_workbook(service, audits):
    audit = answer(service.client.post(audits, json={"min_confidence": 0, "size": 9}), 201)
    path = f"/v1/audits/{audit['id']}"
    with Client(service.url) as client:
        names = {row.node_id: row.attributes["name"] for row in client.audit_sample(audit["id"])}
    assert names == {"b": "=b", "y": "=y"}

    book = openpyxl.load_workbook(
        io.BytesIO(service.client.get(f"{path}/sample?format=xlsx").content)
    )
    for node, label, *_ in book.active.iter_rows(min_row=2):
        label.value = {"b": "cat", "y": "fox"}[node.value]
    book.save(filled := io.BytesIO())
    done = service.client.post(f"{path}/answers", files={"labels": ("s.xlsx", filled.getvalue())})
    assert (answer(done)["answered"], answer(done)["precision"]) == (2, 0.5)


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"size": 5},
        {"min_confidence": 0.5},
        {"min_confidence": 0.5, "size": 0},
        {"min_confidence": 0.5, "size": 5, "target_precision": 0.9},
        {"target_precision": 95},
    ],
)
def test_unclear_terms_are_refused(client, audits, body):
    assert problem(client.post(audits, json=body), 422, "invalid_request")


def test_a_bad_batch_stores_no_answer(client, audits):
    audit = answer(client.post(audits, json={"min_confidence": 0, "size": 9}), 201)
    path, good = f"/v1/audits/{audit['id']}", {"id": "b", "label": "cat"}
    for labels, code in (
        ([good, {"id": "a", "label": "cat"}], "not_in_sample"),
        ([good, {"id": "y", "label": "dog", "source": "predicted"}], "model_made_label"),
        ([{"id": "b", "label": None}], "no_labels"),
    ):
        problem(client.post(f"{path}/answers", json={"labels": labels}), 422, code)
    assert answer(client.get(path))["answered"] == 0
    problem(client.get("/v1/audits/nothing/sample"), 404, "audit_not_found")
