"""The embedded service with its data folder on a small tmpfs, which the tests fill."""

import contextlib
import errno
import subprocess
from pathlib import Path

import pytest

from tests.support.cluster import training_child
from tests.support.labelling import (
    QUICK,
    answer,
    get_job,
    karate_files,
    label_karate,
    post_karate,
    start_job,
    wait_for_job,
)
from tests.support.processes import find_program, wait_until
from tests.support.requirements import missing
from tests.support.service import GRAPHLABEL, Deployment


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The mount is in the service's own namespace, so it needs no root and cannot be left over."""
    folder = tmp_path_factory.mktemp("full-disk")
    (folder / "data").mkdir()
    on_small_disk = [find_program("unshare", "util-linux"), "--map-root-user", "--mount"]
    on_small_disk += ["sh", "-c", 'mount -t tmpfs -o size=16m tmpfs data && exec "$@"', "sh"]
    if subprocess.run([*on_small_disk, "true"], cwd=folder).returncode:
        missing("Mounting a small tmpfs needs user namespaces. Allow them, or run as root.")
    program = [*on_small_disk, GRAPHLABEL]
    with Deployment(folder, program=program, sweep_seconds=0.3) as service:
        yield service


@pytest.fixture(scope="module")
def api(service):
    return service.serve()


@pytest.fixture(scope="module")
def disk(service, api):
    """The data folder as the service sees it."""
    return Path(f"/proc/{api.pid}/root{service.data_dir}")


@contextlib.contextmanager
def full(disk):
    filler = disk / "filler"
    with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
        filler.write_bytes(bytes(2**24))
    try:
        yield
    finally:
        filler.unlink()


def stored_files(disk):
    return {path for path in disk.glob("files/**/*") if path.is_file()}


def test_upload_is_refused_and_stores_nothing(api, disk):
    earlier = label_karate(api)
    files, datasets = stored_files(disk), answer(api.client.get("/v1/datasets"))

    with full(disk):
        refusal = api.client.post("/v1/datasets", files=karate_files())
        labels = answer(api.client.get(earlier["labels_url"]))["items"]

    assert (refusal.status_code, refusal.json()["code"]) == (507, "storage_full")
    assert labels == earlier["labels"]
    assert answer(api.client.get("/v1/datasets")) == datasets
    assert stored_files(disk) == files
    assert post_karate(api)


def test_job_fails_with_the_cause_and_the_next_one_succeeds(api, disk):
    # A job first, as a child that is suspended before it is ready would never be given one.
    karate = label_karate(api)["dataset_id"]
    files = stored_files(disk)
    child = training_child(api)
    child.suspend()
    job = start_job(api, karate, QUICK)

    def is_logged():
        return any(job in line and "storage_full" in line for line in api.log.splitlines())

    with full(disk):
        child.resume()
        # With no room for the database either, the failure can only be recorded afterwards.
        wait_until(is_logged, "the job to meet the disk")
        assert get_job(api, job)["status"] != "succeeded"

    ended = wait_for_job(api, job)
    assert (ended["status"], ended["error"]["code"]) == ("failed", "storage_full")
    wait_until(lambda: stored_files(disk) == files, "its partial results to be cleared")
    assert label_karate(api)["attempt"] == 1
