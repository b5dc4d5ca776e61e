import socket
import time

import pytest

from graphlabel.api.middleware.access import REMEMBER_SECONDS
from graphlabel.store import Role
from tests.support.api import answer, problem, two_chains
from tests.support.processes import HOST

PUBLIC = ["/", "/healthz", "/readyz", "/docs", "/openapi.json", "/docs/static/swagger-ui.css"]


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def status_before_the_body(api, headers):
    """The answer to a POST whose announced body is never sent."""
    lines = [f"{name}: {value}" for name, value in ({"Host": HOST} | headers).items()]
    with socket.create_connection((HOST, api.port), timeout=30) as connection:
        connection.sendall("\r\n".join(["POST /v1/datasets HTTP/1.1", *lines, "", ""]).encode())
        return int(connection.makefile().readline().split()[1])


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_a_keyless_service_answers_its_own_page(idle, host):
    answer(idle.get("/v1/jobs", headers={"Host": host, "Origin": f"http://{host.lower()}"}))


@pytest.mark.parametrize(
    ("headers", "status", "code"),
    [
        ({"Host": "elsewhere.example"}, 403, "forbidden_host"),
        ({"Host": "127.0.0.1.elsewhere.example"}, 403, "forbidden_host"),
        ({"Host": "elsewhere.example"} | bearer("made-up"), 403, "forbidden_host"),
        ({"Origin": "https://elsewhere.example"}, 403, "forbidden_origin"),
        ({"Origin": "http://localhost:1"}, 403, "forbidden_origin"),
        ({"Origin": "null"}, 403, "forbidden_origin"),
        ({"X-Forwarded-For": "192.0.2.1"}, 401, "missing_key"),
    ],
)
def test_a_keyless_service_answers_no_one_else(idle, headers, status, code):
    problem(idle.post("/v1/datasets", headers=headers), status, code)


def test_named_hosts_and_origins_are_let_in(start_api):
    site = "https://dashboards.example"
    client = start_api(allowed_hosts="labels.example", cors_origins=site).client
    answer(client.get("/v1/jobs", headers={"Host": "labels.example:8000"}))
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "prefer"}
    assert client.options("/v1/label", headers={"Origin": site} | asking).is_success
    missing = client.get("/v1/jobs/nothing", headers={"Origin": site})
    problem(missing, 404, "job_not_found")
    assert missing.headers["access-control-allow-origin"] == site


def test_any_origin_is_not_enough_without_a_key(start_api):
    api = start_api(cors_origins="*")
    origin = {"Origin": "https://elsewhere.example"}
    problem(api.client.get("/v1/jobs", headers=origin), 403, "forbidden_origin")
    answer(
        api.client.get("/v1/jobs", headers=origin | bearer(api.store.keys.create("k", Role.READ)))
    )


def test_off_loopback_every_route_but_the_public_ones_needs_a_key(start_api):
    client = start_api(host="0.0.0.0").client
    assert [client.get(path).status_code for path in PUBLIC] == [200] * len(PUBLIC)
    for path, operations in answer(client.get("/openapi.json"))["paths"].items():
        for method in operations if path not in PUBLIC else ():
            response = client.request(method, path)
            assert "keys create" in problem(response, 401, "missing_key")
            assert response.headers["www-authenticate"] == "Bearer"


def test_a_first_key_shuts_the_door_and_revoking_the_last_keeps_it_shut(start_api):
    api = start_api()
    answer(api.client.get("/v1/jobs"))
    key = api.store.keys.create("only", Role.WRITE)
    time.sleep(2 * REMEMBER_SECONDS)
    problem(api.client.get("/v1/jobs"), 401, "missing_key")
    answer(api.client.get("/v1/jobs", headers=bearer(key) | {"Host": "labels.example"}))
    problem(api.client.delete("/v1/jobs/nothing", headers=bearer(key)), 404, "job_not_found")
    api.store.keys.revoke("only")
    time.sleep(2 * REMEMBER_SECONDS)
    problem(api.client.get("/v1/jobs", headers=bearer(key)), 401, "invalid_key")
    problem(api.client.get("/v1/jobs"), 401, "missing_key")


def test_a_read_key_reads_and_predicts_and_nothing_else(start_api):
    api = start_api()
    key = bearer(api.store.keys.create("reader", Role.READ))
    for path, operations in answer(api.client.get("/openapi.json"))["paths"].items():
        for method in operations:
            status = api.client.request(method, path, headers=key).status_code
            assert (status == 403) is (method != "get" and not path.endswith("/predict")), path


def test_refusals_come_before_the_body(start_api):
    api = start_api(max_upload_bytes=1000)
    read, write = (bearer(api.store.keys.create(role, role)) for role in Role)
    assert status_before_the_body(api, {"Content-Length": 500}) == 401
    assert status_before_the_body(api, {"Content-Length": 500} | read) == 403
    assert status_before_the_body(api, {"Content-Length": 1001} | write) == 413


def test_each_api_key_has_idempotency_keys_of_its_own(start_api):
    api = start_api()
    ann, bo, cy = (api.store.keys.create(name, Role.WRITE) for name in ("ann", "bo", "cy"))

    def created(key, name):
        headers = bearer(key) | {"Idempotency-Key": "1"}
        response = api.client.post("/v1/datasets", json=two_chains(name=name), headers=headers)
        return answer(response, 201)["id"]

    ids = [created(ann, "same"), created(bo, "same"), created(cy, "other")]
    assert len(set(ids)) == 3
    assert [created(ann, "same"), created(bo, "same"), created(cy, "other")] == ids
