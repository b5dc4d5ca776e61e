"""No test here sends anything: no courier runs, and the host check is a pure function."""

import json

import pytest
from pydantic import ValidationError
from sqlalchemy import update

from graphlabel.core.errors import InvalidInputError
from graphlabel.settings import Settings
from graphlabel.store import Status
from graphlabel.store.queue.claims import Queue
from graphlabel.store.queue.shown_job import Job
from graphlabel.store.sql.tables import deliveries
from graphlabel.store.sql.types import now
from graphlabel.store.webhooks.deliveries import MAX_FAILURES, PAUSES, Deliveries, Missed
from graphlabel.store.webhooks.hosts import allowed_url
from tests.support.stored import SPEC, count, running_job, save, succeeded_job, upload

URL = "https://hooks.test/in"
ENDINGS = ["job.succeeded", "job.failed", "job.canceled"]


@pytest.fixture
def settings(database_url, tmp_path):
    return Settings(data_dir=tmp_path, database_url=database_url, webhook_hosts="hooks.test")


def sent_to(store, webhook):
    return store.webhooks.deliveries(webhook.id).items[::-1]


def cancel_a_job(store):
    return store.jobs.cancel(store.jobs.submit_with_dataset(upload(), SPEC).id)


def test_each_way_in_which_a_job_ends_is_announced_once(store):
    everything = store.webhooks.create(URL, ENDINGS)
    failures = store.webhooks.create(URL, ["job.failed"])
    queue, lapsing = store.queue, Queue(store.database, -1, store.jobs.run_end_hooks)

    done = succeeded_job(store)
    store.analyses.embedding(done, "input")
    assert queue.fail(queue.claim("an analysis is no job").attempt, "broken", "It broke.")
    assert queue.fail(running_job(store), "diverged", "It diverged.")
    assert queue.release(running_job(store))
    for _ in range(3):
        assert queue.retry(queue.claim("w").attempt, "worker_crashed", "It crashed.")
    store.jobs.submit(done.dataset_id, SPEC)
    for _ in range(3):
        assert [lapsing.claim("w").job_id] == queue.requeue_expired()
    store.jobs.cancel(cancel_a_job(store).id)
    running = running_job(store)
    publication = save(store, running)
    store.jobs.cancel(running.work_id)
    assert not queue.publish(running, publication, 1)

    events = [json.loads(each.body) for each in sent_to(store, everything)]
    jobs = [Job.of(job).model_dump(mode="json") for job in store.jobs.list().items[::-1]]
    assert [event["data"] for event in events] == jobs
    assert [event["type"] for event in events] == [f"job.{job['status']}" for job in jobs]
    codes = [json.loads(each.body)["data"]["error"]["code"] for each in sent_to(store, failures)]
    assert codes == ["diverged", "worker_crashed", "worker_lost"]


def test_a_delivery_backs_off_is_given_up_on_and_is_pruned(store):
    webhook = store.webhooks.create(URL, ENDINGS)
    cancel_a_job(store)
    for pause in (*PAUSES, None):
        claim = store.deliveries.claim("w")
        assert store.deliveries.retry(claim, Missed("refused", "No.", 500))
        assert store.deliveries.claim("w") is None
        store.deliveries.prune(-1 if pause else 60)
        with store.database.write() as connection:
            row = connection.execute(deliveries.select()).one()
            connection.execute(update(deliveries).values(due_at=now(-1)))
        assert pause is None or (row.due_at - row.started_at).total_seconds() >= pause

    (ended,) = sent_to(store, webhook)
    assert (ended.status, ended.attempt, ended.response_status) == ("failed", MAX_FAILURES, 500)
    assert store.deliveries.claim("w") is None
    store.deliveries.prune(-1)
    assert sent_to(store, webhook) == []


def test_a_worker_that_lost_its_lease_changes_no_delivery(store):
    webhook = store.webhooks.create(URL, ENDINGS)
    cancel_a_job(store)
    assert store.deliveries.claim("busy", [webhook.id]) is None
    stale = Deliveries(store.database, -1).claim("lost")
    store.deliveries.requeue_expired()
    fresh = store.deliveries.claim("successor")

    assert not store.deliveries.succeed(stale, 200)
    assert not store.deliveries.retry(stale, Missed("refused", "Gone.", 410))
    assert store.deliveries.succeed(fresh, 204)
    (done,) = sent_to(store, webhook)
    assert (done.status, done.attempt, done.error_code) == (Status.SUCCEEDED, 2, None)
    assert store.webhooks.get(webhook.id).disabled_at is None
    store.webhooks.delete(webhook.id)
    assert count(store, "deliveries") == 0


HOSTS = ["Hooks.test", "ported.test:8443", "[2001:db8::1]", "bücher.test"]


@pytest.mark.parametrize(
    "url",
    [
        "http://HOOKS.test:81/a?b",
        "https://ported.test:8443",
        "http://[2001:db8::1]:1",
        "http://bücher.test",
    ],
)
def test_a_listed_host_is_allowed(url):
    assert allowed_url(url, HOSTS) == url


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("https://other.test", "host_not_allowed"),
        ("https://ported.test", "host_not_allowed"),
        ("https://hooks.test.other.test", "host_not_allowed"),
        ("https://sub.hooks.test", "host_not_allowed"),
        ("https://other.test#@hooks.test", "host_not_allowed"),
        ("https://hooks.test@other.test", "invalid_url"),
        ("https://ann:password@hooks.test", "invalid_url"),
        ("ftp://hooks.test", "invalid_url"),
        ("hooks.test/in", "invalid_url"),
        ("http://hooks.test:99999", "invalid_url"),
        ("http://hooks.test/\r\nHost: other.test", "invalid_url"),
        ("http://xn--/", "invalid_url"),
    ],
)
def test_any_other_url_is_refused(url, code):
    with pytest.raises(InvalidInputError) as refusal:
        allowed_url(url, HOSTS)
    assert refusal.value.code == code


@pytest.mark.parametrize("hosts", ["https://hooks.test", "*", "hooks.test/in"])
def test_the_setting_takes_only_hosts(hosts):
    with pytest.raises(ValidationError, match="give hosts"):
        Settings(webhook_hosts=hosts)
