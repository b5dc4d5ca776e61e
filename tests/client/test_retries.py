import signal
import threading
import uuid
from email.utils import formatdate
from time import time

import pytest

from graphlabel import ApiError, Client, UnreachableError
from graphlabel.client.connection import retry_after
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, GIVEN, TRUTH, labels_of, write_chains
from tests.support.flaky import FlakyProxy, answer_with, cut_answer, lose_answer, lose_request
from tests.support.processes import HOST, free_port

BUSY = {"code": "queue_full", "detail": "Too many jobs are waiting."}


@pytest.fixture
def proxy(service):
    with FlakyProxy(service) as proxy:
        yield proxy


@pytest.fixture
def flaky(proxy):
    with Client(proxy.url, retry_seconds=5) as client:
        yield client


def test_lost_requests_and_answers_make_one_dataset_and_one_job(proxy, flaky, client, tmp_path):
    for line in ("POST /v1/datasets", "POST /v1/jobs", "GET /v1/jobs/[^/]+", "POST .*/labels"):
        proxy.spoil(line, lose_request, lose_answer, answer_with(503))
    proxy.spoil("GET .*/labels", cut_answer, answer_with(502, text="<html>"))
    name = uuid.uuid4().hex

    result = flaky.label(
        edges=write_chains(tmp_path)["edges"], labels=GIVEN, name=name, **PROPAGATE
    )
    corrected = result.add_labels({"7": "01"})

    assert labels_of(result.labels()) == TRUTH
    assert [each for each in client.datasets() if each.name == name] == [corrected, result.dataset]
    assert list(client.jobs(dataset=result.dataset)) == [result.job]
    keys = [request.headers["idempotency-key"] for request in proxy.seen("POST .*")]
    assert (len(keys), len(set(keys))) == (12, 3)


def test_retry_after_is_obeyed(proxy, flaky, result):
    proxy.spoil("POST /v1/jobs", answer_with(429, json=BUSY, headers={"Retry-After": "1"}))

    flaky.submit(result.dataset, PROPAGATE)

    first, second = proxy.seen("POST /v1/jobs")
    assert second.time - first.time >= 1


def test_retry_after_may_be_a_date_or_nonsense():
    assert 50 < retry_after({"retry-after": formatdate(time() + 60, usegmt=True)}) <= 60
    assert retry_after({"retry-after": "soon"}) == retry_after({}) == 0


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (answer_with(429, json=BUSY, headers={"Retry-After": "3600"}), "queue_full"),
        (answer_with(500, json={"code": "internal_error", "detail": "No."}), "internal_error"),
        (answer_with(200, text="<html>Sign in</html>"), "unexpected_answer"),
        (answer_with(404, json={"detail": "Not Found"}), "unexpected_answer"),
        (answer_with(301, headers={"Location": "/moved"}), "unexpected_answer"),
    ],
)
def test_what_waiting_would_not_mend_is_raised_at_once(proxy, flaky, fault, code):
    proxy.spoil(".*", fault)
    with pytest.raises(ApiError) as raised:
        flaky.job("any")
    assert (raised.value.code, len(proxy.seen(".*"))) == (code, 1)


def test_retrying_ends(proxy):
    proxy.spoil(".*", *[lose_request] * 100)
    with Client(proxy.url, retry_seconds=0.3) as client, pytest.raises(UnreachableError):
        client.job("any")
    assert 1 < len(proxy.seen(".*")) < 10


def test_a_service_that_is_not_running_is_named():
    url = f"http://{HOST}:{free_port()}"
    with Client(url, retry_seconds=0) as client, pytest.raises(UnreachableError, match=url):
        client.job("any")


def test_a_cut_download_leaves_the_old_file(proxy, result, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    proxy.spoil("GET .*/labels", cut_answer)
    with Client(proxy.url, retry_seconds=0) as client, pytest.raises(UnreachableError):
        client.wait(result.job).save(tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_deletion_whose_answer_was_lost_succeeds(proxy, flaky, client):
    dataset = client.upload(edges=EDGES)
    proxy.spoil("DELETE .*", lose_answer)
    flaky.delete_dataset(dataset)
    with pytest.raises(ApiError, match="no dataset"):
        flaky.delete_dataset(dataset)


def test_rows_that_are_being_computed_are_awaited(proxy, flaky, result):
    proxy.spoil("GET .*/expanded", answer_with(202, json={}, headers={"Retry-After": "0"}))
    assert list(flaky.wait(result.job).expanded()) == list(result.expanded())


def test_ctrl_c_cancels_a_job_whose_id_has_not_arrived(idle):
    def interrupt(exchange):
        exchange.forward()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with FlakyProxy(idle) as proxy, Client(proxy.url) as client:
        proxy.spoil("POST /v1/jobs", interrupt)
        with pytest.raises(KeyboardInterrupt):
            client.label(edges=EDGES, labels=GIVEN)
        signal.signal(signal.SIGINT, previous)

        assert [job.status for job in client.jobs()] == ["canceled"]


def test_lists_follow_their_pages(proxy, flaky, client):
    def in_pages_of_two(exchange):
        exchange.path += "?limit=2"
        exchange.answer(exchange.forward())

    for _ in range(3):
        client.upload(edges=EDGES)
    proxy.spoil("GET /v1/datasets", in_pages_of_two)

    assert list(flaky.datasets()) == list(client.datasets())
    assert len(proxy.seen("GET /v1/datasets")) > 1
