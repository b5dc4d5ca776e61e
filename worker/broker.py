"""Wake-ups over Celery. The database is the queue: a message only says "there is work".

They are broadcast, so a busy worker cannot swallow one that an idle worker should have had, and
none is kept or delivered twice. Workers also look for work unasked, so none is ever missed.
"""

import threading
from collections.abc import Callable
from urllib.parse import parse_qs, urlencode

import structlog
from celery import Celery
from kombu import Connection
from kombu.common import Broadcast

from graphlabel.store import UnavailableError
from graphlabel.store.errors import SetupError

log = structlog.get_logger()

_TASK = "graphlabel.wake"
_EXCHANGE = "graphlabel.work"
_TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 2, "max_retries": 0}


class Broker:
    def __init__(self, url: str) -> None:
        self._queue = Broadcast(_EXCHANGE)
        self._app = Celery("graphlabel", broker=_with_certificate_checks(url), set_as_current=False)
        self._app.conf.update(
            task_queues=[self._queue],
            task_default_queue=_EXCHANGE,
            task_ignore_result=True,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        self._pending = threading.Event()
        try:
            connection = self._app.connection()
            connection.get_transport_cls()
            connection.as_uri()
            # An unescaped / would put the end of the password in the path, and so in the log.
            if "://" not in url or "@" in (connection.virtual_host or ""):
                raise ValueError
        except (KeyError, TypeError, ValueError, ImportError):
            raise SetupError(
                "invalid_setting",
                "GRAPHLABEL_BROKER_URL must be like redis://host:6379/0. A password goes before "
                "the host, after a colon, with any / in it written as %2F. "
                "ssl_cert_reqs may be required or none.",
            ) from None
        threading.Thread(target=self._send_forever, daemon=True).start()

    def wake(self) -> None:
        """Returns at once, whether or not the broker is up."""
        self._pending.set()

    def check(self) -> None:
        self._using_connection(lambda connection: connection.connect())

    def listen(self, wake: Callable[[], None]) -> None:
        """Run a Celery worker in the background, for the rest of the process's life."""

        def look_for_work() -> None:
            wake()

        self._app.task(look_for_work, name=_TASK, shared=False)
        # Celery looks a task up in the default app when it comes to run it.
        self._app.set_default()
        consumer = self._app.WorkController(
            pool="solo", without_mingle=True, without_gossip=True, without_heartbeat=True
        )
        threading.Thread(target=consumer.start, daemon=True).start()

    def _send_forever(self) -> None:
        while self._pending.wait():
            self._pending.clear()
            try:
                self._using_connection(self._send)
            except UnavailableError as error:
                log.warning("wake_up_lost", cause=str(error.__cause__))

    def _send(self, connection: Connection) -> None:
        # Undeclared, the exchange is taken for a direct one, and no worker hears the message.
        self._app.send_task(
            _TASK, connection=connection, declare=[self._queue.exchange], retry=False
        )

    def _using_connection(self, action: Callable[[Connection], object]) -> None:
        try:
            with self._app.connection_for_write(transport_options=_TIMEOUTS) as connection:
                action(connection)
        # Each transport has its own errors.
        except Exception as error:
            raise UnavailableError(
                "broker_unavailable", "The broker does not answer. Jobs start a little later."
            ) from error


def _with_certificate_checks(urls: str) -> str:
    """Unless told otherwise, kombu takes any certificate. Semicolons set fallbacks apart."""

    def checked(url: str) -> str:
        address, _, query = url.partition("?")
        given = parse_qs(query)
        if not address.lower().startswith("rediss://"):
            return url
        defaults = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
        if given.get("ssl_cert_reqs") in (["none"], ["CERT_NONE"]):
            defaults["ssl_check_hostname"] = "false"
        added = urlencode({name: value for name, value in defaults.items() if name not in given})
        return f"{address}?{'&'.join(filter(None, [query, added]))}"

    return ";".join(map(checked, urls.split(";")))
