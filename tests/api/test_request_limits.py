"""Every limit on a request is a setting, and is applied before the work that it bounds."""

import json
import socket
from pathlib import Path

import pytest

from graphlabel.api.errors.validation import parse_json
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import DatasetBody, LabelsBody, Limits, NewNodesBody
from graphlabel.settings import Settings
from tests.support.api import answer, form, problem, succeeded_job
from tests.support.processes import HOST

DEEP = json.loads('{"a":' * 67 + "1" + "}" * 67)


def test_deep_json_is_refused_wherever_it_is_sent(idle):
    dataset = answer(idle.post("/v1/datasets", **form()), 201)
    nodes = {"json": {"nodes": [{"id": "n", "attributes": DEEP}]}}
    for route, request in [
        ("/v1/datasets", nodes),
        ("/v1/label", nodes),
        ("/v1/jobs/any/predict", nodes),
        (f"/v1/datasets/{dataset['id']}/labels", {"json": {"labels": [DEEP]}}),
        ("/v1/jobs", {"json": {"dataset_id": "any", "spec": {"a": {"b": DEEP}}}}),
        ("/v1/label", form(spec=DEEP)),
        ("/v1/label", form(options=DEEP)),
    ]:
        assert "max_nesting" in problem(idle.post(route, **request), 422, "limit_exceeded"), route


@pytest.mark.parametrize(
    ("model", "field"),
    [
        (DatasetBody, "nodes"),
        (DatasetBody, "edges"),
        (NewNodesBody, "nodes"),
        (LabelsBody, "labels"),
    ],
)
@pytest.mark.parametrize("rest", [b"2, 3]}", b"1, " * 100_000 + b"never read"], ids=len)
def test_only_the_first_fault_is_looked_for(model, field, rest):
    with pytest.raises(InvalidInputError, match=rf"^body\.{field}\.0: [^;]*$"):
        parse_json(model, f'{{"{field}": [1, '.encode() + rest)


@pytest.mark.parametrize("padding", range(0, 40, 3))
def test_a_long_body_is_not_faulted_for_where_its_opening_ends(padding):
    edges = {"cites": [{"source": "é", "target": 1.5}] * 8000}
    text = json.dumps({"edges": edges, "nodes": [{"id": 1}]}, ensure_ascii=False)
    assert parse_json(NewNodesBody, (" " * padding + text).encode()).nodes[0].id == 1


def lists_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "list":
            yield schema
        schema = [value for key, value in schema.items() if key != "metadata"]
    for value in schema if isinstance(schema, list | tuple) else ():
        yield from lists_in(value)


@pytest.mark.parametrize("model", [DatasetBody, LabelsBody, NewNodesBody])
def test_every_list_in_a_large_body_stops_at_its_first_fault(model):
    assert all(each.get("fail_fast") for each in lists_in(model.__pydantic_core_schema__))


def test_limits_are_settings_and_a_refusal_names_its_own(start_api):
    limits = {"max_new_nodes": 2, "max_document_bytes": 900, "max_files": 1}
    client = start_api(max_json_bytes=100, max_predict_bytes=200, upload_limits=limits).client
    long_spec = {"class_descriptions": {"cat": "x" * 100}}
    for route, request, status, named in [
        ("/v1/jobs", {"content": " " * 101}, 413, "MAX_JSON_BYTES"),
        ("/v1/jobs", {"content": iter([b" " * 60] * 2)}, 413, "MAX_JSON_BYTES"),
        ("/v1/label", form(spec=long_spec), 413, "MAX_JSON_BYTES"),
        ("/v1/label", {"json": {"spec": long_spec}}, 422, "MAX_JSON_BYTES"),
        ("/v1/label", {"json": {"name": "x" * 900}}, 422, "max_document_bytes"),
        ("/v1/label", {"files": [("edges", ("e", "a,b"))] * 2000}, 422, "max_files"),
        ("/v1/jobs/any/predict", {"content": " " * 201}, 413, "MAX_PREDICT_BYTES"),
        ("/v1/jobs/any/predict", {"json": {"nodes": [{"id": 1}] * 3}}, 422, "max_new_nodes"),
    ]:
        assert named in answer(client.post(route, **request), status)["detail"]


def test_the_docs_state_every_limit():
    docs = Path(__file__).parents[2] / "docs"
    pages = "".join((docs / name).read_text() for name in ("operations.md", "formats.md"))
    names = [name.upper() for name in Settings.model_fields if name.startswith("max_")]
    assert [name for name in (*names, *Limits.model_fields) if f"`{name}`" not in pages] == []


def test_a_spec_of_many_faults_gets_a_short_answer(idle):
    spec = {f"field {number}": 0 for number in range(5000)}
    response = idle.post("/v1/jobs", json={"dataset_id": "any", "spec": spec})
    assert len(problem(response, 422, "invalid_spec")) < 5000
    assert "5,000 fields" in problem(
        idle.post("/v1/jobs", json=spec | {"dataset_id": "any"}), 422, "invalid_request"
    )


def test_a_long_url_or_header_is_a_problem(client):
    problem(client.get("/healthz", headers={"X-Padding": "x" * 140_000}), 431, "headers_too_large")
    assert client.get("/healthz", headers={"X-Padding": "x" * 100_000}).is_success
    with socket.create_connection((HOST, client.base_url.port)) as connection:
        connection.sendall(b"GET /v1/jobs?method=" + b"x" * 70_000 + b" HTTP/1.1\r\n\r\n")
        assert b"url_too_long" in connection.makefile("rb").read()


def test_a_header_that_never_ends_is_cut_off(client):
    with socket.create_connection((HOST, client.base_url.port)) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Padding: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"x" * (32 << 20))


def test_a_large_answer_is_streamed_from_another_process(service):
    classes, count = 300, 2000
    nodes = [{"id": row, "label": f"class {row}"} for row in range(classes)]
    edges = [[row, f"leaf {row}"] for row in range(classes)]
    job = succeeded_job(service.client, {"nodes": nodes, "edges": edges})
    new = {
        "nodes": [{"id": f"new {row}"} for row in range(count)],
        "edges": [[f"new {row}", row % classes] for row in range(count)],
    }
    response = service.client.post(f"/v1/jobs/{job['id']}/predict?probabilities=true", json=new)
    rows = answer(response)["items"]
    assert [row["label"] for row in rows] == [f"class {row % classes}" for row in range(count)]
    assert {len(row["probabilities"]) for row in rows} == {classes}
    api = service.tree()[0]
    assert not any("libtorch" in mapped.path for mapped in api.memory_maps())
