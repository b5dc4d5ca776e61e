import pytest

from graphlabel.settings import Settings
from graphlabel.store import UnavailableError
from graphlabel.worker.broker import Broker
from tests.support.processes import wait_until
from tests.support.stored import SPEC, migrated_store, upload


def test_a_wake_up_reaches_a_worker_before_and_after_redis_restarts(deployment, redis_server):
    settings = {"data_dir": deployment.folder, "broker_url": redis_server.url}
    broker = Broker(redis_server.url)

    def job_ends_when_announced():
        job = store.jobs.submit_with_dataset(upload(), SPEC)
        wait_until(lambda: broker.wake() or store.jobs.get(job.id).status.finished, "the job")
        return store.jobs.get(job.id).status == "succeeded"

    with migrated_store(Settings(**settings)) as store:
        # It never looks for work unasked, so only Celery can tell it of a job.
        worker = deployment.worker(**settings, sweep_seconds=3600)
        wait_until(lambda: "worker_ready" in worker.log, "the worker")
        assert job_ends_when_announced()

        redis_server.stop()
        broker.wake()
        with pytest.raises(UnavailableError):
            broker.check()
        redis_server.start()

        broker.check()
        assert job_ends_when_announced()
        assert worker.stop() == 0
