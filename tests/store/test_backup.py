"""Runs the manual's backup and restore commands, on a store that is open and has a running job."""

import os
import re
import shutil
import subprocess

import pytest

from graphlabel.settings import Settings
from graphlabel.store import Role
from graphlabel.store.cleanup.orphans import remove_orphans
from graphlabel.store.queue.claims import Queue
from tests.support.processes import find_program
from tests.support.requirements import ROOT
from tests.support.stored import (
    count,
    migrated_store,
    running_job,
    save,
    stored_folders,
    succeeded_job,
)


@pytest.fixture(params=["Embedded", "Postgres"])
def kind(request):
    return request.param


@pytest.fixture
def database_urls(request, kind):
    """Of the original, and of an empty database."""
    if kind == "Embedded":
        find_program("sqlite3", "sqlite3")
        yield "", ""
        return
    postgres = request.getfixturevalue("postgres")
    with postgres.database() as original, postgres.database() as empty:
        yield original.replace("+psycopg", ""), empty.replace("+psycopg", "")


def test_a_backup_restores_results_keys_and_unfinished_jobs(kind, database_urls, tmp_path):
    section = (ROOT / "docs/operations.md").read_text().split(f"### {kind}\n")[1]
    back_up, restore, *_ = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    data, (original, empty) = tmp_path / "graphlabel-data", database_urls

    def run(commands, url):
        variables = {"GRAPHLABEL_DATABASE_URL": url, "GRAPHLABEL_STORAGE_URL": str(data / "files")}
        subprocess.run(
            ["sh", "-ec", commands], cwd=tmp_path, env=os.environ | variables, check=True
        )

    with migrated_store(Settings(data_dir=data, database_url=original)) as store:
        key, done = store.keys.create("admin", Role.WRITE), succeeded_job(store)
        labels = store.results.labels(done, probabilities=True).page().items
        interrupted = running_job(store)
        save(store, interrupted)
        Queue(store.database, -1, store.jobs.run_end_hooks).renew(interrupted, "saving", 0.99)
        remove_orphans(store, 3600)
        folders = stored_folders(store)
        run(back_up, original)

    shutil.rmtree(data if kind == "Embedded" else data / "files")
    run(restore, empty)

    with migrated_store(Settings(data_dir=data, database_url=empty)) as store:
        assert (remove_orphans(store, -2), stored_folders(store)) == ([], folders)
        assert store.keys.authenticate(key).name == "admin"
        assert store.results.labels(store.jobs.get(done.id), None, True).page().items == labels
        assert store.queue.requeue_expired() == [interrupted.work_id]
        attempt = store.queue.claim("after the restore").attempt
        assert store.queue.publish(attempt, save(store, attempt), 1)
        assert succeeded_job(store).seq == 3
        store.leftovers.clear()
        assert count(store, "label_rows") == 3 * len(labels)
