"""Wires the API, the worker and the sweeper into the two kinds of long-running process."""

import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import structlog

from graphlabel.processes import loading_for_good
from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.cleanup.sweeper import Sweeper
from graphlabel.store.errors import SetupError
from graphlabel.worker import Worker

log = structlog.get_logger()

# A slow upload or download would otherwise hold up a stop for as long as it lasts.
_DRAIN_SECONDS = 3
# Longer than clients and load balancers keep an idle connection, so that they close it first.
_KEEP_ALIVE_SECONDS = 75


def run_api(store: Store, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    stop = _stop_on_signals()
    probes: dict[str, Callable[[], object]] = {}
    with ExitStack() as running:
        listener = running.enter_context(_listen(settings.host, settings.port))
        # The worker starts first, so that its child warms up while the API is being imported.
        if settings.broker_url is None:
            wake = running.enter_context(Worker(store, settings, give_up=stop.set)).wake
        else:
            from graphlabel.worker.broker import Broker

            broker = Broker(settings.broker_url)
            wake, probes["broker"] = broker.wake, broker.check
        running.enter_context(Sweeper(store, settings, wake))

        with loading_for_good():
            import uvicorn

            from graphlabel.api.app import create_app
            from graphlabel.api.middleware.head_limit import protocol_with_head_limit

        host, port = listener.getsockname()[:2]

        def is_stopping() -> bool:
            return server.should_exit

        app = create_app(
            settings, store, wake=wake, probes=probes, host=host, is_stopping=is_stopping
        )
        config = uvicorn.Config(
            app,
            http=protocol_with_head_limit(settings.max_header_bytes),
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        server = uvicorn.Server(config)

        def exit_when_stopped() -> None:
            server.should_exit = stop.wait()

        threading.Thread(target=exit_when_stopped, daemon=True).start()
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log.info("serving", url=url, embedded=settings.embedded)
        server.run([listener])


def run_worker(store: Store, settings: Settings, broker_url: str) -> None:
    """Work until SIGTERM or Ctrl-C."""
    from graphlabel.worker.broker import Broker

    stop = _stop_on_signals()
    broker = Broker(broker_url)
    sweeper = Sweeper(store, settings, broker.wake, owns_storage=False)
    with Worker(store, settings, give_up=stop.set) as worker, sweeper:
        broker.listen(worker.wake)
        # A signal that lands on another thread is only handled once this one wakes.
        while not stop.is_set():
            time.sleep(0.1)


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            "cannot_listen",
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --host or --port.",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
