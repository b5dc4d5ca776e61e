"""Connections to a Postgres that may freeze, and may stand behind a pooler such as PgBouncer.

A frozen server's kernel keeps its connections open, so no time-out of TCP or of the server ends a
call. A slow statement is just as silent. A new connection tells the two apart.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import Engine, event

T = TypeVar("T")

SILENCE_SECONDS = 2
# Long enough to turn away the calls that queued up behind the one that found the server frozen.
_TURN_AWAY_SECONDS = 0.5

# A frozen process must not hold its locks for long. LOCAL, as a pooler shares sessions out.
BEGIN = (
    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '15s'"
)
URL_DEFAULTS = {
    "client_encoding": "utf8",
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}


class _Silence(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__("the server has stopped answering")


class _WatchedConnection(psycopg.Connection[Any]):
    server_answers: Callable[[], bool] | None = None
    """Asked during a silence. Without it only quick statements run, so a silence is enough."""

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        try:
            return super().wait(self._minding_silence(gen), *arguments, **options)
        except _Silence:
            self.pgconn.finish()
            raise

    def _minding_silence(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes an exchange ten times a second, whether or not its socket is ready."""
        try:
            awaited, heard_at = next(exchange), time.monotonic()
            while True:
                ready = yield awaited
                if ready or time.monotonic() - heard_at > SILENCE_SECONDS:
                    if not (ready or (self.server_answers and self.server_answers())):
                        raise _Silence
                    heard_at = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result


class Watch:
    """Opens an engine's connections, and ends their calls when the server is frozen."""

    def __init__(self, engine: Engine) -> None:
        arguments, options = engine.dialect.create_connect_args(engine.url)
        self._open = partial(_WatchedConnection.connect, *arguments, **options, autocommit=True)
        self._frozen_until = 0.0
        event.listen(engine, "do_connect", self._connect)
        event.listen(engine, "checkout", self._allow_slow_statements)
        event.listen(engine, "checkin", self._expect_quick_statements)

    def refuse_if_frozen(self) -> None:
        if time.monotonic() < self._frozen_until:
            raise _Silence

    def _connect(self, *_: object) -> _WatchedConnection:
        self.refuse_if_frozen()
        try:
            connection = self._open()
            # A pooler makes up a process id of its own for each client.
            its_process = connection.execute("SELECT pg_backend_pid()").fetchone()
            if its_process == (connection.info.backend_pid,):
                connection.execute("SET lock_timeout = '15s'")
            else:
                connection.prepare_threshold = None
        except (psycopg.errors.ConnectionTimeout, _Silence):
            self._frozen_until = time.monotonic() + _TURN_AWAY_SECONDS
            raise
        return connection

    def _server_answers(self) -> bool:
        try:
            self._connect().close()
        except psycopg.Error as error:
            # A refusal, such as "too many clients", is an answer too.
            return not isinstance(error, psycopg.errors.ConnectionTimeout | _Silence)
        return True

    def _allow_slow_statements(self, connection: Any, *_: object) -> None:
        connection.server_answers = self._server_answers

    def _expect_quick_statements(self, connection: Any, *_: object) -> None:
        """Its next statement is the pool's ping."""
        if connection is not None:
            connection.server_answers = None
