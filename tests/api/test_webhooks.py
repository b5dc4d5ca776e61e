"""These servers have no worker, so nothing is ever sent."""

from tests.support.api import PROPAGATE, answer, problem, two_chains

HOOK = {"url": "https://hooks.test/in", "events": ["job.canceled"]}


def test_no_host_is_allowed_by_default(idle):
    detail = problem(idle.post("/v1/webhooks", json=HOOK), 422, "host_not_allowed")
    assert "GRAPHLABEL_WEBHOOK_HOSTS" in detail
    assert answer(idle.get("/v1/webhooks"))["items"] == []


def test_a_webhook_shows_its_secret_once_and_lists_its_deliveries(start_api):
    client, once = start_api(webhook_hosts="hooks.test").client, {"Idempotency-Key": "one"}
    for events in ([], ["job.started"]):
        problem(client.post("/v1/webhooks", json=HOOK | {"events": events}), 422, "invalid_request")
    created = answer(client.post("/v1/webhooks", json=HOOK, headers=once), 201)
    assert answer(client.post("/v1/webhooks", json=HOOK, headers=once), 201) == created
    assert created.pop("secret").startswith("whsec_")
    path = f"/v1/webhooks/{created['id']}"
    assert answer(client.get("/v1/webhooks"))["items"] == [answer(client.get(path))] == [created]

    job = answer(client.post("/v1/label", json=two_chains(spec=PROPAGATE)), 202)
    canceled = answer(client.post(f"/v1/jobs/{job['id']}/cancel"))
    (delivery,) = answer(client.get(f"{path}/deliveries"))["items"]
    assert (delivery["status"], delivery["attempts"]) == ("queued", 0)
    assert (delivery["body"]["type"], delivery["body"]["data"]) == ("job.canceled", canceled)
    assert answer(client.get(f"{path}/deliveries?status=failed"))["items"] == []

    assert client.delete(path).status_code == 204
    for response in (client.delete(path), client.get(f"{path}/deliveries")):
        problem(response, 404, "webhook_not_found")
