"""What the benchmarks of a running service share: starting it, waiting for it and weighing it."""

import contextlib
import tempfile
from pathlib import Path

import psutil

from tests.support.cluster import cluster
from tests.support.labelling import answer
from tests.support.service import Deployment


@contextlib.contextmanager
def working_folder(keep=None):
    """The folder `keep`, or else one that is deleted afterwards."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = (keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


@contextlib.contextmanager
def running_service(folder, mode="embedded", **settings):
    """The deployment and its API. The mode `celery` adds Postgres, Redis and one worker."""
    with cluster(folder) if mode == "celery" else Deployment(folder) as service:
        if mode == "celery":
            service.worker(**settings)
        yield service, service.serve(**settings)


def wait_for_success(api, job_id):
    """The job once it has succeeded, however long that takes."""
    job = {"finished_at": None}
    while not job["finished_at"]:
        job = answer(api.client.get(f"/v1/jobs/{job_id}", headers={"Prefer": "wait=60"}))
    assert job["status"] == "succeeded", job
    return job


def resident_bytes(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total
