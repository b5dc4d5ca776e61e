"""A real API server in this process, with no worker. It starts in a fraction of a second."""

import contextlib
import socket
import threading
from types import SimpleNamespace

import httpx
import uvicorn

from graphlabel.api.app import create_app
from graphlabel.migrations import upgrade
from graphlabel.settings import Settings
from graphlabel.store import Store
from tests.support.processes import HOST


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
            app.state.service.models.close()
