"""Fixtures for every test folder.

Imports stay inside the fixtures, so that tests/core runs where only the science is installed.
"""

import gc

import pytest

# These folders' files take longest. Were one begun last, the other test process would sit idle.
SLOW_FOLDERS = ("tests/system/", "tests/web/")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """After shuffling, whose order is kept among the slow files and among the others."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FOLDERS))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports torch and much else, which the garbage collector need never walk."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and sample files beside the checkout."""
    from tests.support.requirements import shared_folder

    return shared_folder()


@pytest.fixture(scope="session")
def postgres():
    from tests.support.servers import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database of this test's own."""
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """Runs the test twice, on an empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def redis_server(tmp_path):
    """A Redis of this test's own, which it may stop, flush and start again."""
    from tests.support.servers import Redis

    with Redis(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    from tests.support.servers import S3

    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3_url(s3_server, monkeypatch):
    """An empty bucket, with this process's AWS variables pointing at its server."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server.create_bucket()


@pytest.fixture
def deployment(tmp_path):
    """Starts real `graphlabel` processes. Their logs are shown if the test fails."""
    from tests.support.service import Deployment

    with Deployment(tmp_path) as deployment:
        yield deployment
        print(deployment.logs())


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One embedded service that tests share. None of them may create a key in it."""
    from graphlabel.core.text.choice import DEFAULT_ENCODER
    from tests.support.service import Deployment

    with Deployment(tmp_path_factory.mktemp("service")) as deployment:
        yield deployment.serve(webhook_hosts="127.0.0.1", text_encoders=DEFAULT_ENCODER)
