"""Celery alone. tests/system/test_cluster.py shows that a wake-up starts a real worker's job."""

import sys

import pytest

from graphlabel.store import UnavailableError
from graphlabel.store.errors import SetupError
from graphlabel.worker.broker import Broker
from tests.support.processes import Process, wait_until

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
