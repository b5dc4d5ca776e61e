"""Two kinds of real server: one whole service that tests share, and quick ones with no worker."""

import contextlib
import socket
import threading
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from graphlabel.api.app import create_app
from graphlabel.migrations import upgrade
from graphlabel.settings import Settings
from graphlabel.store import Store
from tests.support.api import succeeded_job, two_chains
from tests.support.processes import HOST


@pytest.fixture(scope="session")
def client(service):
    return service.client


@pytest.fixture(scope="session")
def job(client):
    """A succeeded job on `two_chains`, which no test changes."""
    return succeeded_job(client, two_chains(name="chains"))


@contextlib.contextmanager
def serving_without_worker(folder, host=HOST, probes=None, **settings):
    """Its jobs stay queued. It always listens on loopback, whatever `host` it is told of."""
    settings = Settings(data_dir=folder, **settings)
    with contextlib.closing(Store(settings)) as store, socket.create_server((HOST, 0)) as listener:
        upgrade(store.database)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(settings, store, wake=lambda: None, probes=probes or {}, host=host)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        port = listener.getsockname()[1]
        try:
            with httpx.Client(
                base_url=f"http://{HOST}:{port}", timeout=90, trust_env=False
            ) as http:
                yield SimpleNamespace(client=http, store=store, port=port)
        finally:
            server.should_exit = True
            thread.join()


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
