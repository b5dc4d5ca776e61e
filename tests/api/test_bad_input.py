import errno
import os
import signal

import anyio
import psutil
import pytest

from graphlabel.api.errors.problems import as_http_error
from graphlabel.api.uploads.parser_pool import MAX_IDLE_BYTES, ParserPool
from graphlabel.core.errors import InvalidInputError
from tests.support.api import form, problem, two_chains

JSON_ROUTES = ["/v1/datasets", "/v1/label", "/v1/jobs", "/v1/datasets/{dataset_id}/labels"]
JSON_ROUTES += ["/v1/jobs/{id}/predict"]
BROKEN_JSON = {
    "empty": b"",
    "cut short": b'{"nodes": [',
    "not an object": b"[1]",
    "not UTF-8": b'{"name": "\xff"}',
    "lone surrogate": rb'{"name": "\ud800"}',
    "lone surrogate as a field": rb'{"\udc00": 1}',
    "NUL": rb'{"name": "\u0000", "dataset_id": "\u0000"}',
    "deep": b'{"spec": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "huge integer": b'{"nodes": [{"id": ' + b"9" * 10_000 + b"}]}",
    "Infinity": b'{"nodes": [{"id": "p"}], "edges": [["a", "p", Infinity]]}',
    "infinity": b'{"nodes": [{"id": "p", "features": [1e999, 0]}]}',
}


@pytest.mark.parametrize("body", BROKEN_JSON.values(), ids=BROKEN_JSON)
def test_broken_json_is_refused_on_every_route(client, job, body):
    for route in JSON_ROUTES:
        headers = {"Content-Type": "application/json"}
        response = client.post(route.format(**job), content=body, headers=headers)
        assert response.status_code == 422, (route, response.text)


@pytest.mark.parametrize(
    "spec",
    [
        '{"alpha": NaN}',
        '{"seed": 100000000000000000000000}',
        '{"method": "supervised", "runs": 1e400}',
        '{"method": ["supervised"]}',
        '{"method": "supervised", "model": {"name": {}}}',
        r'{"\u0000": 1}',
        "[]",
    ],
)
def test_a_broken_spec_is_refused_however_it_is_sent(client, job, spec):
    request = f'{{"dataset_id": "{job["dataset_id"]}", "spec": {spec}}}'
    problem(client.post("/v1/jobs", content=request), 422, "invalid_spec")
    assert client.post("/v1/label", **form(spec=spec)).status_code == 422


@pytest.mark.parametrize(
    "query",
    [
        "cursor=x",
        "cursor=-1",
        "cursor=" + "9" * 30,
        "cursor=%ED%A0%80",
        "limit=0",
        "limit=" + "9" * 5000,
    ],
    ids=lambda query: query[:20],
)
def test_bad_paging_is_refused_on_every_list(client, job, query):
    for route in ("/v1/datasets", "/v1/jobs", "/v1/metrics", job["labels_url"]):
        assert client.get(f"{route}?{query}").status_code == 422, route


@pytest.mark.parametrize(
    ("url", "status", "code"),
    [
        ("/v1/jobs/%00", 400, "malformed_request"),
        ("/v1/jobs?dataset_id=a%00", 400, "malformed_request"),
        ("/v1/jobs/%ED%A0%80", 404, "job_not_found"),
        ("/v1/jobs/{id}/labels?min_confidence=nan", 422, "invalid_request"),
        ("/v1/jobs/{id}/labels?format=xml", 422, "invalid_request"),
        ("/v1/metrics?since=0001-01-01T00:00:00%2B10:00", 422, "invalid_request"),
        ("/v1/nothing", 404, "not_found"),
        ("/v1/label", 405, "method_not_allowed"),
    ],
)
def test_a_bad_url_is_a_problem(client, job, url, status, code):
    problem(client.get(url.format(**job)), status, code)


def test_a_wrong_method_is_told_all_the_right_ones(idle):
    assert idle.put("/v1/jobs/any").headers["allow"] == "DELETE, GET"


@pytest.mark.parametrize("content_type", ["multipart/form-data", "multipart/form-data; boundary=x"])
def test_a_broken_form_is_a_problem(idle, content_type):
    response = idle.post("/v1/datasets", content="oops", headers={"Content-Type": content_type})
    problem(response, 400, "malformed_request")


def test_a_form_that_is_cut_short_stores_nothing(idle):
    whole = idle.build_request("POST", "/v1/datasets", **form())
    headers = {"Content-Type": whole.headers["content-type"]}
    cut = whole.read().rpartition(b"z,dog")[0]
    problem(idle.post("/v1/datasets", content=cut, headers=headers), 400, "malformed_request")


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(start_api, tmp_path, monkeypatch):
    spool = tmp_path / "spool"
    spool.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(spool))
    client = start_api(max_upload_bytes=10_000).client
    for upload in (form(edges="a,b\n" * 5000), {"json": two_chains(name="n" * 20_000)}):
        whole = client.build_request("POST", "/v1/datasets", **upload)
        headers = {"Content-Type": whole.headers["content-type"]}
        response = client.post("/v1/datasets", content=iter([whole.read()]), headers=headers)
        assert "GRAPHLABEL_MAX_UPLOAD_BYTES" in problem(response, 413, "body_too_large")
    assert list(spool.iterdir()) == []


def test_a_job_request_is_small(idle):
    problem(idle.post("/v1/jobs", content=b" " * 2**21), 413, "body_too_large")


def test_a_parser_that_dies_or_swells_is_replaced():
    async def crash_and_go_on():
        parsers = ParserPool()
        with pytest.raises(InvalidInputError, match="damaged"):
            await parsers.run(os._exit, 1)
        kept = await parsers.run(os.getpid)
        assert await parsers.run(os.getpid) == kept
        await parsers.run(exec, f"import sys; sys.ballast = b'x' * {MAX_IDLE_BYTES}")
        assert not psutil.pid_exists(kept)

    anyio.run(crash_and_go_on)


def test_a_light_upload_does_not_wait_behind_others():
    async def overtake():
        parsers = ParserPool(at_once=1)
        async with anyio.create_task_group() as others:
            others.start_soon(parsers.run, signal.pause)
            await anyio.wait_all_tasks_blocked()
            with anyio.fail_after(120):
                assert await parsers.run(int, "7", light=True) == 7
            others.cancel_scope.cancel()

    anyio.run(overtake)


def test_a_full_disk_is_named_and_a_bug_gives_nothing_away():
    assert as_http_error(OSError(errno.ENOSPC, "No space left")).status == 507
    bug = as_http_error(RuntimeError("postgresql://user:secret@db"))
    assert (bug.status, "secret" in bug.detail) == (500, False)


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ({"edges": None}, "body.edges: Input should be a valid array or an object"),
        ({"edges": [[1, 2], {"source": 1}]}, "body.edges.1.target: Field required"),
        (
            {"edges": {"cites": [3]}},
            "body.edges.cites.0: Input should be a valid array or an object",
        ),
        ({"nodes": [{"id": 1, "str": 2}]}, "body.nodes.0.str: Extra inputs are not permitted"),
        (
            {"nodes": [{"id": 1, "features": [0, [1]]}]},
            "body.nodes.0.features.1: Input should be a valid number",
        ),
    ],
)
def test_a_field_with_several_forms_is_named_plainly(idle, body, detail):
    assert problem(idle.post("/v1/datasets", json=body), 422, "invalid_request") == detail
