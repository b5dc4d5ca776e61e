from contextlib import closing

import pytest

from graphlabel.settings import Settings
from graphlabel.store import StorageFullError, Store, UnavailableError
from graphlabel.store.cleanup.orphans import remove_orphans
from graphlabel.store.errors import SetupError
from graphlabel.store.files.folder import FORMAT, Folder, new_id
from tests.support.processes import free_port
from tests.support.stored import (
    SPEC,
    assert_same_dataset,
    count,
    migrated_store,
    ring,
    running_job,
    save,
    stored_folders,
    succeeded_job,
    upload,
)

ANY_AGE = -2


def leave_orphan(store, path):
    Folder(store.files, path).write_manifest()
    return path


def test_everything_works_on_s3(s3_url, tmp_path):
    with migrated_store(Settings(data_dir=tmp_path, storage_url=f"{s3_url}/prefix")) as store:
        store.files.check()
        job = succeeded_job(store)
        record = store.datasets.get(job.dataset_id)

        assert_same_dataset(store.datasets.load(record), ring())
        assert store.datasets.attributes(record, [1])["size"].to_pylist() == [10]
        assert (
            store.results.labels(job, probabilities=True).page(1).items[0]["probabilities"]["NA"]
            == 1
        )
        assert store.results.probabilities(job).shape == (6, 2)

        orphan = leave_orphan(store, f"graphs/{new_id()}")
        assert remove_orphans(store, ANY_AGE) == [orphan]
        store.datasets.delete(record.id, with_jobs=True)
        assert stored_folders(store) == set()
    assert not (tmp_path / "files").exists()


def test_keys_in_an_s3_url_are_refused_unprinted(tmp_path):
    with pytest.raises(SetupError, match="AWS_SECRET_ACCESS_KEY") as refusal:
        Store(Settings(data_dir=tmp_path, storage_url="s3://key:hunter2/x@bucket/prefix"))
    assert "hunter2" not in str(refusal.value)


def test_only_old_orphans_of_our_own_are_swept(store):
    job = succeeded_job(store)
    save(store, running_job(store))
    leave_orphan(store, "graphs/kept-by-an-operator")
    wanted = stored_folders(store)
    orphans = {leave_orphan(store, path) for path in (f"graphs/{new_id()}", f"results/{job.id}.7")}

    assert remove_orphans(store, 3600) == []
    assert set(remove_orphans(store, ANY_AGE)) == orphans
    assert stored_folders(store) == wanted


def test_the_folder_of_a_waiting_jobs_next_attempt_is_no_orphan(embedded_store):
    # A backup's files are newer than its database, and a worker may claim the job mid-sweep.
    job = embedded_store.jobs.submit_with_dataset(upload(), SPEC)
    leave_orphan(embedded_store, f"results/{job.id}.1")
    assert remove_orphans(embedded_store, ANY_AGE) == []

    embedded_store.jobs.cancel(job.id)
    assert remove_orphans(embedded_store, ANY_AGE) == [f"results/{job.id}.1"]


def test_a_process_with_the_wrong_database_sweeps_nothing(embedded_store, tmp_path):
    succeeded_job(embedded_store)
    remove_orphans(embedded_store, ANY_AGE)
    mistaken = Settings(data_dir=tmp_path, database_url=f"sqlite:///{tmp_path}/empty.db")

    with migrated_store(mistaken) as store, pytest.raises(SetupError, match="another database"):
        remove_orphans(store, ANY_AGE)
    assert len(stored_folders(embedded_store)) == 3


def test_a_newer_format_is_refused(embedded_store):
    job = succeeded_job(embedded_store)
    embedded_store.results.folder(job).write_manifest(format=FORMAT + 1)
    with pytest.raises(SetupError, match="newer graphlabel"):
        embedded_store.results.labels(job)


def test_a_full_disk_stores_nothing(embedded_store, monkeypatch):
    def no_space(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", no_space)
    with pytest.raises(StorageFullError):
        embedded_store.datasets.create(upload())
    assert (count(embedded_store, "datasets"), stored_folders(embedded_store)) == (0, set())


def test_a_full_sqlite_database_says_so(embedded_store):
    with embedded_store.database.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(StorageFullError, match="database"):
        succeeded_job(embedded_store, ring(5000))


def test_a_database_that_is_down_is_unavailable(tmp_path):
    url = f"postgresql://nobody@127.0.0.1:{free_port()}/nothing"
    with (
        closing(Store(Settings(data_dir=tmp_path, database_url=url))) as store,
        pytest.raises(UnavailableError),
    ):
        store.jobs.get("any")
