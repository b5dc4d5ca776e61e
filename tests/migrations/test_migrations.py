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

from graphlabel.migrations import require_current, upgrade
from graphlabel.settings import Settings
from graphlabel.store import Idempotency
from graphlabel.store.database import Database
from graphlabel.store.errors import SetupError
from graphlabel.store.tables import metadata
from tests.support.stored import (
    CLASSES,
    SPEC,
    assert_same_dataset,
    count,
    migrated_store,
    query,
    result_for,
    ring,
    save,
)

# A data folder and a Postgres dump, as the first revision wrote them. Never write it again.
FIRST_REVISION = Path(__file__).with_name("first_revision.tar.xz")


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


def test_what_the_first_revision_wrote_is_all_there(old_store):
    store, results, saved = old_store, old_store.results, result_for(ring())
    child, parent = store.datasets.list().items
    waiting, failed, done = store.jobs.list().items

    assert_same_dataset(store.datasets.load(parent), ring())
    assert (parent.name, parent.report) == ("ring", {"files": ["edges.csv"]})
    assert store.datasets.encoding(parent) == {"size": {"mean": 1.5}}
    assert store.datasets.attributes(child, [2]).to_pylist() == [{"size": 20}]
    assert store.datasets.load(child).labels.names() == ["a", "b", None, None, None, "a"]

    assert (done.spec, done.warnings, failed.error_code) == (SPEC, saved.warnings, "diverged")
    rows = results.labels(done, probabilities=True).page().items
    assert [row["label"] for row in rows] == [*CLASSES] * 3
    assert np.allclose([list(row["probabilities"].values()) for row in rows], saved.probabilities)
    assert [row["rank"] for row in results.expanded(done).page().items] == [None, None, 1, 2]
    assert results.metrics(done) == saved.metrics
    assert results.model(done).config == {"hops": 2}
    assert [row["node_id"] for row in store.analyses.suspects(done).page().items] == ["n1", "n0"]
    assert store.analyses.embedding(done, "input").page().items[0]["x"] == 1.5
    assert query(store, "SELECT accuracy FROM report_metrics ORDER BY 1") == [(0.75,), (0.8,)]
    assert store.keys.authenticate("gl_example").name == "dashboard"
    assert store.recall(Idempotency("key", "content")) == waiting.id

    attempt = store.queue.claim("after the upgrade").attempt
    assert store.queue.publish(attempt, save(store, attempt), 1)
    assert count(store, "report_labels") == 12
