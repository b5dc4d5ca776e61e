import pytest
from standardwebhooks import Webhook

from tests.support.api import answer, succeeded_job, two_chains
from tests.support.processes import wait_until
from tests.support.receiver import Receiver


@pytest.mark.parametrize("way", ["embedded", "celery"])
def test_a_receiver_that_fails_twice_gets_the_event_on_the_third_try_across_a_restart(
    way, deployment, request
):
    with Receiver(500, 503) as receiver:
        deployment.settings |= {"webhook_hosts": receiver.host, "log_level": "debug"}
        if way == "celery":
            deployment.settings["database_url"] = request.getfixturevalue("postgres_url")
            deployment.settings["broker_url"] = request.getfixturevalue("redis_server").url
            deployment.run("migrate")
        api = deployment.serve()
        sender = deployment.worker() if way == "celery" else api
        wanted = {"url": receiver.url, "events": ["job.succeeded"]}
        webhook = answer(api.client.post("/v1/webhooks", json=wanted), 201)
        job = succeeded_job(api.client, two_chains())

        def delivery():
            (only,) = answer(api.client.get(f"/v1/webhooks/{webhook['id']}/deliveries"))["items"]
            return only

        wait_until(lambda: delivery()["response_status"] == 503, "the second failure")
        sender.kill()
        assert len(receiver.calls) == 2
        sender.start()
        wait_until(lambda: delivery()["status"] == "succeeded", "the third try")

    events = [Webhook(webhook["secret"]).verify(call.body, call.headers) for call in receiver.calls]
    assert events == [delivery()["body"]] * 3
    assert {call.headers["webhook-id"] for call in receiver.calls} == {delivery()["id"]}
    assert events[0]["type"] == "job.succeeded"
    assert events[0]["data"] == answer(api.client.get(f"/v1/jobs/{job['id']}"))
    assert (delivery()["attempts"], delivery()["error"]) == (3, None)
    assert webhook["secret"].removeprefix("whsec_") not in deployment.logs()
    assert receiver.url not in deployment.logs()
