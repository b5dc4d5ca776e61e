"""Celery alone. tests/system/test_cluster.py shows that a wake-up starts a real worker's job."""

import re
import sys

import pytest

from graphlabel.store import UnavailableError
from graphlabel.store.errors import SetupError
from graphlabel.worker.broker import Broker
from tests.support.processes import Process, wait_until
from tests.support.servers import Redis

# In a process of its own, because a listener lasts as long as its process.
LISTENER = """
import logging, os, sys, threading
from graphlabel.worker.broker import Broker
logging.basicConfig()
Broker(sys.argv[1]).listen(lambda: os.write(1, b"woken\\n"))
threading.Event().wait()
"""


def test_a_wake_up_reaches_a_worker_before_and_after_redis_restarts(redis_server, tmp_path):
    broker = Broker(redis_server.url)

    def wake_it():
        before = worker.log.count("woken")
        wait_until(lambda: broker.wake() or worker.log.count("woken") > before, "a wake-up")

    with Process([sys.executable, "-c", LISTENER, redis_server.url], tmp_path / "log") as worker:
        wake_it()

        redis_server.stop()
        broker.wake()
        with pytest.raises(UnavailableError):
            broker.check()
        wait_until(lambda: "Connection to broker lost" in worker.log, "it to notice")
        redis_server.start()

        broker.check()
        wake_it()


@pytest.mark.parametrize(
    "url", ["redis://:12/hunter2@127.0.0.1:1/0", "redis://127.0.0.1:1/0?password=hunter2"]
)
def test_a_password_that_celery_would_misread_is_refused_unprinted(url):
    with pytest.raises(SetupError, match="GRAPHLABEL_BROKER_URL") as refusal:
        Broker(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("certified_for", "query", "refusal"),
    [
        ("IP:127.0.0.1", "", "self.signed"),
        ("IP:127.0.0.1", "?ssl_ca_certs={}", None),
        ("DNS:other.invalid", "?ssl_ca_certs={}", "mismatch"),
        ("DNS:other.invalid", "?ssl_ca_certs={}&ssl_check_hostname=false", None),
        ("DNS:other.invalid", "?ssl_cert_reqs=none", None),
    ],
)
def test_a_certificate_is_checked_unless_the_url_says_otherwise(
    tmp_path, certified_for, query, refusal
):
    with Redis(tmp_path, certified_for) as server:
        broker, cause = Broker(server.url + query.format(server.certificate)), ""
        try:
            broker.check()
        except UnavailableError as error:
            cause = str(error.__cause__)
    assert re.search(f"certificate verify failed.*{refusal}", cause) if refusal else not cause


def test_a_worker_checks_the_certificate_too(tmp_path):
    with (
        Redis(tmp_path, "IP:127.0.0.1") as server,
        Process([sys.executable, "-c", LISTENER, server.url], tmp_path / "log") as worker,
    ):
        assert wait_until(lambda: "certificate verify failed" in worker.log, "its refusal")
