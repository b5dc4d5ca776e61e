"""Every call goes to a receiver that the test has started."""

import threading
from contextlib import ExitStack, contextmanager

import pytest

from graphlabel.settings import Settings
from graphlabel.worker.webhooks import sending
from graphlabel.worker.webhooks.courier import Courier
from tests.support.processes import HOST, wait_until
from tests.support.receiver import SILENCE, Receiver
from tests.support.stored import SPEC, migrated_store, upload


@pytest.fixture
def store(tmp_path):
    with migrated_store(Settings(data_dir=tmp_path, webhook_hosts=HOST)) as store:
        yield store


@pytest.fixture
def listen(store):
    """Starts a receiver, with a `webhook` for canceled jobs."""
    with ExitStack() as running:

        def start(*answers):
            receiver = running.enter_context(Receiver(*answers))
            receiver.webhook = store.webhooks.create(receiver.url, ["job.canceled"])
            return receiver

        yield start


@contextmanager
def delivering(store, hosts=HOST, events=1):
    for _ in range(events):
        store.jobs.cancel(store.jobs.submit_with_dataset(upload(), SPEC).id)
    stopping = threading.Event()
    courier = Courier(store, Settings(webhook_hosts=hosts, lease_seconds=0.2), stopping)
    courier.start()
    try:
        yield
    finally:
        stopping.set()
        courier.woken.set()
        courier.join()


def listed(store, receiver):
    return store.webhooks.deliveries(receiver.webhook.id).items[::-1]


def first_failure(store, receiver):
    wait_until(lambda: listed(store, receiver)[0].error_code, "a failed call")
    return listed(store, receiver)[0]


def test_a_silent_receiver_holds_up_only_its_own_events_and_stopping_hands_them_back(store, listen):
    silent, prompt = listen(SILENCE), listen()
    with delivering(store, events=3):
        silent.call(1)
        prompt.call(3)
        assert [each.status for each in listed(store, silent)] == ["running", "queued", "queued"]
    assert [(each.status, each.error_code) for each in listed(store, silent)] == [
        ("queued", None)
    ] * 3


def test_a_silent_receiver_times_out(store, listen, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.2)
    silent = listen(SILENCE)
    with delivering(store):
        assert first_failure(store, silent).error_code == "timeout"


def test_a_redirect_is_not_followed(store, listen):
    with Receiver() as elsewhere:
        moved = listen((307, {"Location": elsewhere.url}))
        with delivering(store):
            failure = first_failure(store, moved)
    assert (failure.error_code, failure.response_status) == ("redirected", 307)
    assert elsewhere.connections == 0


def test_a_host_that_is_no_longer_allowed_is_not_connected_to(store, listen):
    receiver = listen()
    with delivering(store, hosts=""):
        assert first_failure(store, receiver).error_code == "host_not_allowed"
    assert receiver.connections == 0


def test_a_receiver_may_ask_for_a_pause_or_for_no_more_events(store, listen):
    busy, gone = listen((429, {"Retry-After": "600"})), listen(410)
    with delivering(store, events=2):
        paused = first_failure(store, busy)
        wait_until(lambda: store.webhooks.get(gone.webhook.id).disabled_at, "the webhook to end")
    store.jobs.cancel(store.jobs.submit_with_dataset(upload(), SPEC).id)

    assert (paused.due_at - paused.created_at).total_seconds() >= 600
    assert [each.status for each in listed(store, gone)] == ["canceled"] * 2
    assert len(gone.calls) == 1
