import hashlib
import json
import lzma
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from graphlabel.api.schemas.datasets import Dataset
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.specs.methods import parse_spec
from graphlabel.migrations import require_current, upgrade
from graphlabel.settings import Settings
from graphlabel.store import DatasetRecord, Idempotency
from graphlabel.store.errors import SetupError
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import metadata
from tests.support.stored import (
    CLASSES,
    assert_same_dataset,
    count,
    migrated_store,
    query,
    result_for,
    ring,
    save,
)

# A data folder and a Postgres dump, as the first revision wrote them.
FIRST_REVISION = Path(__file__).with_name("first_revision.tar.xz")
# The JSON that it stored for an upload, and for a job of each method.
FIRST_DOCUMENTS = Path(__file__).with_name("first_documents.json.xz")


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.engine.dispose()


def test_the_history_produces_the_declared_schema(database):
    upgrade(database)
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        for table in metadata.sorted_tables:
            key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_processes_that_start_together_migrate_once(database_url, tmp_path):
    def start(_):
        with migrated_store(Settings(data_dir=tmp_path, database_url=database_url)) as store:
            return count(store, "installation")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [1] * 4


def test_a_schema_that_is_behind_or_ahead_is_refused(database):
    with pytest.raises(SetupError, match="graphlabel migrate"):
        require_current(database)
    upgrade(database)
    require_current(database)

    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'from the future'")
    with pytest.raises(SetupError, match="newer graphlabel"):
        upgrade(database)


def test_the_old_data_is_never_written_again():
    """Users have such data. If it no longer loads, give the new field a default, or migrate it."""
    old = FIRST_REVISION.read_bytes() + FIRST_DOCUMENTS.read_bytes()
    assert hashlib.sha256(old).hexdigest().startswith("4e48fc2e56aaf44d")


def assert_keeps(loaded, stored):
    """Every stored value is still there. Later versions may add fields."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            assert_keeps(loaded[name], value)
    elif isinstance(stored, list):
        for pair in zip(loaded, stored, strict=True):
            assert_keeps(*pair)
    else:
        assert loaded == stored


def test_the_first_revisions_specs_metrics_and_reports_still_load():
    stored = json.loads(lzma.decompress(FIRST_DOCUMENTS.read_bytes()))
    for job in stored["jobs"]:
        assert_keeps(parse_spec(job["spec"]).model_dump(), job["spec"])
        assert_keeps(Metrics.model_validate(job["metrics"]).model_dump(), job["metrics"])
    dataset = Dataset.stored(DatasetRecord.model_validate(stored["dataset"]))
    assert_keeps(dataset.model_dump(mode="json"), stored["dataset"]["report"])


@pytest.fixture(params=["sqlite", "postgres"])
def old_store(request, tmp_path):
    with tarfile.open(FIRST_REVISION) as archive:
        archive.extractall(tmp_path, filter="data")
    url = None
    if request.param == "postgres":
        url = request.getfixturevalue("postgres_url")
        with closing(psycopg.connect(url.replace("+psycopg", ""), autocommit=True)) as connection:
            connection.execute((tmp_path / "postgres.sql").read_text())
    with migrated_store(Settings(data_dir=tmp_path, database_url=url)) as store:
        yield store


def test_what_the_first_revision_wrote_is_all_there(old_store, tmp_path):
    store, results, saved = old_store, old_store.results, result_for(ring())
    child, parent = store.datasets.list().items
    waiting, failed, done = store.jobs.list().items

    assert_same_dataset(store.datasets.load(parent), ring())
    assert (parent.name, parent.report) == ("ring", {"files": ["edges.csv"]})
    assert store.datasets.encoding(parent) == {"size": {"mean": 1.5}}
    assert store.datasets.attributes(child, [2]).to_pylist() == [{"size": 20}]
    assert store.datasets.load(child).labels.names() == ["a", "b", None, None, None, "a"]

    assert_keeps(done.spec.model_dump(), {"method": "label_propagation", "alpha": 0.4, "seed": 0})
    assert (done.warnings[0].code, failed.error_code) == ("few_labels", "diverged")
    rows = results.labels(done, probabilities=True).page().items
    assert [row["label"] for row in rows] == [*CLASSES] * 3
    assert np.allclose([list(row["probabilities"].values()) for row in rows], saved.probabilities)
    assert [row["rank"] for row in results.expanded(done).page().items] == [None, None, 1, 2]
    metrics = json.loads((tmp_path / f"files/results/{done.id}.1/metrics.json").read_text())
    assert_keeps(results.metrics(done).model_dump(), metrics)
    assert results.model(done).config == {"hops": 2}
    assert [row["node_id"] for row in store.analyses.suspects(done).page().items] == ["n1", "n0"]
    assert store.analyses.embedding(done, "input").page().items[0]["x"] == 1.5
    assert query(store, "SELECT accuracy FROM report_metrics ORDER BY 1") == [(0.75,), (0.8,)]
    assert store.keys.authenticate("gl_example").name == "dashboard"
    assert store.recall(Idempotency("key", "content")) == waiting.id
    assert store.recall(Idempotency("key", "content", caller="any API key")) == waiting.id

    attempt = store.queue.claim("after the upgrade").attempt
    assert store.queue.publish(attempt, save(store, attempt), 1)
    assert count(store, "report_labels") == 12
