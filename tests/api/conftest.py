"""Clients of the shared service, and quick servers that have no worker."""

import contextlib

import pytest

from tests.support.api import succeeded_job, two_chains
from tests.support.idle import serving_without_worker


@pytest.fixture(scope="session")
def client(service):
    return service.client


@pytest.fixture(scope="session")
def job(client):
    """A succeeded job on `two_chains`, which no test changes."""
    return succeeded_job(client, two_chains(name="chains"))


@pytest.fixture
def start_api(tmp_path):
    """Starts an API of this test's own. Keyword arguments are settings."""
    with contextlib.ExitStack() as running:
        yield lambda **options: running.enter_context(serving_without_worker(tmp_path, **options))


@pytest.fixture(scope="session")
def idle(tmp_path_factory):
    """A client of a shared API that has no worker."""
    with serving_without_worker(tmp_path_factory.mktemp("idle")) as api:
        yield api.client
