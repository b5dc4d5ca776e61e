"""The embedded service with its data folder on a small tmpfs, which the tests fill or lock."""

import contextlib
import errno
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.cluster import training_child
from tests.support.labelling import (
    QUICK,
    answer,
    download,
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

LEASE_SECONDS = 2
MOST_FILES = 2000


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The mount is in the service's own namespace, so it needs no root and cannot be left over."""
    folder = tmp_path_factory.mktemp("full-disk")
    (folder / "data").mkdir()
    on_small_disk = [find_program("unshare", "util-linux"), "--map-root-user", "--mount"]
    mounting = f"mount -t tmpfs -o size=16m,nr_inodes={MOST_FILES} tmpfs data"
    on_small_disk += ["sh", "-c", f'{mounting} && exec "$@"', "sh"]
    if subprocess.run([*on_small_disk, "true"], cwd=folder).returncode:
        missing("Mounting a small tmpfs needs user namespaces. Allow them, or run as root.")
    program = [*on_small_disk, GRAPHLABEL]
    with Deployment(
        folder, program=program, sweep_seconds=0.3, lease_seconds=LEASE_SECONDS
    ) as service:
        yield service


@pytest.fixture(scope="module")
def api(service):
    return service.serve()


@pytest.fixture(scope="module")
def disk(service, api):
    """The data folder as the service sees it."""
    return Path(f"/proc/{api.pid}/root{service.data_dir}")


def _runs_out_of_room():
    return pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC)


@contextlib.contextmanager
def full(disk):
    """Of names as well as bytes, or a small file could slip in while the reserve is lent."""
    filler = disk / "filler"
    filler.mkdir()
    with _runs_out_of_room():
        (filler / "bytes").write_bytes(bytes(2**24))
    with _runs_out_of_room():
        for number in range(MOST_FILES):
            (filler / str(number)).touch()
    try:
        yield
    finally:
        shutil.rmtree(filler)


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


def run_beside(api, *command):
    """Among the mounts that the service sees."""
    entering = [find_program("nsenter", "util-linux"), "--target", str(api.pid)]
    entering += ["--user", "--mount", "--preserve-credentials"]
    subprocess.run([*entering, *command], check=True)


@contextlib.contextmanager
def files_read_only(service, api):
    files = service.data_dir / "files"
    run_beside(api, "mount", "--bind", "--read-only", files, files)
    try:
        yield
    finally:
        run_beside(api, "umount", "--lazy", files)


@pytest.mark.parametrize(
    ("fault", "code"), [("full", "storage_full"), ("read-only", "storage_unavailable")]
)
def test_job_warns_of_the_cause_and_keeps_its_work(service, api, disk, fault, code):
    # A job first, as a child that is suspended before it is ready would never be given one.
    earlier = label_karate(api)
    child = training_child(api)
    child.suspend()
    job = start_job(api, earlier["dataset_id"], QUICK)

    with full(disk) if fault == "full" else files_read_only(service, api):
        child.resume()
        wait_until(lambda: get_job(api, job)["progress"]["stage"] == "saving", "the training")
        wait_until(lambda: get_job(api, job)["warnings"], "the warning")
        time.sleep(LEASE_SECONDS + 1)
        waiting = get_job(api, job)

    [warning] = waiting["warnings"]
    assert (waiting["status"], warning["code"]) == ("running", code)
    assert fault in warning["detail"]
    assert any(job in line and fault in line for line in api.log.splitlines())
    ended = wait_for_job(api, job)
    assert (ended["status"], ended["attempt"]) == ("succeeded", 1)
    assert ended["warnings"] == earlier["warnings"]
    assert download(api, job) == download(api, earlier["id"])


@pytest.mark.parametrize("path", ["jobs/{id}", "datasets/{dataset_id}?cascade=true"])
def test_deleting_works_and_makes_room(service, api, disk, path):
    job = label_karate(api)
    files = stored_files(disk)
    # An empty log has no room of its own to be written over.
    emptying = [".timeout 10000", "PRAGMA wal_checkpoint(TRUNCATE)"]
    run_beside(
        api, find_program("sqlite3", "sqlite3"), service.data_dir / "graphlabel.db", *emptying
    )

    with full(disk):
        assert api.client.delete(f"/v1/{path.format(**job)}").status_code == 204
        assert api.client.get(f"/v1/jobs/{job['id']}").status_code == 404
        assert stored_files(disk) < files
