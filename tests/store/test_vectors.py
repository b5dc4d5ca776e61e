from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graphlabel.settings import Settings
from tests.support.stored import migrated_store, ring, stored_folders, upload

VECTORS = np.arange(6 * 384, dtype=np.float32).reshape(6, 384)


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    url = request.getfixturevalue("s3_url") if request.param == "s3" else None
    with migrated_store(Settings(data_dir=tmp_path, storage_url=url)) as store:
        yield store


def test_relabelled_datasets_share_vectors_which_go_with_the_last_of_them(store):
    datasets = store.datasets
    parent, other = datasets.create(upload()), datasets.create(upload())
    child = datasets.relabel(parent, ring().labels)
    datasets.vectors(parent)["ab"] = VECTORS
    assert datasets.vectors(parent).get("cd") is datasets.vectors(other).get("ab") is None

    datasets.delete(parent.id)
    datasets.delete(other.id)
    assert (datasets.vectors(child).get("ab") == VECTORS).all()
    datasets.delete(child.id)
    assert datasets.vectors(child).get("ab") is None
    assert stored_folders(store) == set()


def test_what_a_killed_writer_left_is_never_read_and_is_cleared(store):
    record = store.datasets.create(upload())
    folder, vectors = f"graphs/{record.graph_id}/vectors/ab", store.datasets.vectors(record)
    with store.files.write(f"{folder}/draft.npy") as file:
        file.write(b"\x93NUMPY")
    assert vectors.get("ab") is None
    vectors["ab"] = VECTORS
    assert store.files.names_in(folder) == ["vectors.npy"]


def test_racing_writers_leave_one_whole_file(store):
    record = store.datasets.create(upload())

    def write_and_read(_):
        store.datasets.vectors(record)["ab"] = VECTORS
        return store.datasets.vectors(record).get("ab")

    with ThreadPoolExecutor(4) as pool:
        assert all((read == VECTORS).all() for read in pool.map(write_and_read, range(4)))
    assert store.files.names_in(f"graphs/{record.graph_id}/vectors/ab") == ["vectors.npy"]
