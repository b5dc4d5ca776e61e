"""A Postgres that freezes, reached directly and through PgBouncer in transaction mode."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from graphlabel.settings import Settings
from graphlabel.store import UnavailableError
from graphlabel.store.sql import postgres as connections
from tests.support.api import problem
from tests.support.idle import serving_without_worker
from tests.support.processes import wait_until
from tests.support.servers import PgBouncer
from tests.support.stored import count, migrated_store, query, succeeded_job


@pytest.fixture
def pooled_url(postgres, postgres_url):
    with PgBouncer(postgres) as pooler:
        yield pooler.in_front_of(postgres_url)


@pytest.fixture(params=["postgres_url", "pooled_url"])
def database_url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "SILENCE_SECONDS", 0.5)


@contextlib.contextmanager
def frozen(server):
    server.freeze()
    try:
        yield
    finally:
        server.resume()


def test_every_request_gets_503_while_the_server_is_frozen(
    postgres, database_url, tmp_path, monkeypatch
):
    # Otherwise the check of the key would be the first to give up, and no route would be reached.
    monkeypatch.setattr("graphlabel.api.middleware.access.REMEMBER_SECONDS", 60)
    with serving_without_worker(tmp_path, database_url=database_url) as api:
        job = succeeded_job(api.store)
        paths = ["/metrics", "/v1/jobs", "/v1/datasets", "/v1/metrics", f"/v1/jobs/{job.id}/labels"]
        requests = [("GET", path) for path in paths] + [("DELETE", f"/v1/jobs/{job.id}")]
        # More than there are pooled connections, or threads.
        requests += [("GET", f"/v1/jobs/{job.id}")] * 60
        assert api.client.get("/v1/jobs").is_success

        with frozen(postgres), ThreadPoolExecutor(len(requests)) as pool:
            answers = list(pool.map(lambda each: api.client.request(*each, timeout=10), requests))

        for answer in answers:
            problem(answer, 503, "database_unavailable")
        wait_until(lambda: api.client.get(f"/v1/jobs/{job.id}").is_success, "the API to recover")


def test_a_freeze_ends_a_statement_that_is_under_way(postgres, store, impatient):
    with contextlib.ExitStack() as stack:
        connection = stack.enter_context(store.database.read())
        stack.enter_context(frozen(postgres))
        with pytest.raises(Exception, match="stopped answering"):
            connection.exec_driver_sql("SELECT 1")
        with pytest.raises(UnavailableError):
            store.database.check()


def test_a_slow_statement_is_not_taken_for_a_freeze(store, impatient):
    assert query(store, "SELECT 1 FROM pg_sleep(1.2)") == [(1,)]


def test_behind_a_pooler_all_works_and_no_session_is_changed(pooled_url, tmp_path):
    limits = (
        "SELECT current_setting('lock_timeout'), "
        "current_setting('idle_in_transaction_session_timeout')"
    )
    with migrated_store(Settings(data_dir=tmp_path, database_url=pooled_url)) as store:
        job = succeeded_job(store)
        # Often enough for the driver to prepare the statement, if it were allowed to.
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(store.jobs.get, [job.id] * 60)) == [job] * 60
        assert count(store, "report_labels") == job.nodes
        with store.database.write() as first, store.database.write() as second:
            for connection in (first, second):
                assert connection.exec_driver_sql(limits).one() == ("15s", "10s")

    with psycopg.connect(pooled_url.replace("+psycopg", ""), autocommit=True) as other_client:
        assert [other_client.execute(limits).fetchone() for _ in range(2)] == [("0", "0")] * 2
