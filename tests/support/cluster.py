"""A team's deployment: Postgres, Redis, and as many APIs and Celery workers as are asked for."""

import contextlib

import psutil

from tests.support.processes import wait_until
from tests.support.servers import Postgres, Redis
from tests.support.service import Deployment


@contextlib.contextmanager
def cluster(folder, **settings):
    """A migrated `Deployment` with its own `postgres` and `redis`, and no process yet."""
    with Postgres() as postgres, Redis(folder) as redis:
        urls = {"database_url": postgres.url(), "broker_url": redis.url}
        with Deployment(folder, **urls, **settings) as deployment:
            deployment.postgres, deployment.redis = postgres, redis
            deployment.run("migrate")
            yield deployment


def training_child(worker):
    """The `psutil.Process` that trains for a worker or an embedded service."""

    def find():
        return next(filter(_is_trainer, worker.tree()[1:]), None)

    return wait_until(find, "a training child")


def _is_trainer(process):
    with contextlib.suppress(psutil.Error):
        return "train" in process.cmdline()
    return False


def worker_of(deployment, job_id):
    """The process that holds, or last held, a job."""
    [(name,)] = deployment.query("SELECT worker FROM report_jobs WHERE job_id = :id", id=job_id)
    pid = int(name.rpartition(":")[2])
    return next(each for each in deployment.processes if each.pid == pid)
