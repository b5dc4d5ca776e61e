"""Connections and transactions, on Postgres or SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from graphlabel.store.errors import SetupError, UnavailableError, storage_full

_POOL = {"pool_size": 10, "max_overflow": 10, "pool_timeout": 5, "hide_parameters": True}
_POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}
_SESSION_SETUP = {
    # A frozen process must not hold its locks for long.
    "postgresql": ["SET idle_in_transaction_session_timeout = '10s'", "SET lock_timeout = '15s'"],
    "sqlite": [
        "PRAGMA busy_timeout = 15000",
        "PRAGMA foreign_keys = ON",
        "PRAGMA journal_size_limit = 16777216",
    ],
}
_CATALOGUE_LOCK = int.from_bytes(b"graphlbl")
_OUTAGES = (
    exc.TimeoutError,
    psycopg.OperationalError,
    psycopg.InterfaceError,
    psycopg.errors.IdleInTransactionSessionTimeout,
    psycopg.errors.ReadOnlySqlTransaction,
    sqlite3.OperationalError,
)


class Database:
    def __init__(self, url: str | URL) -> None:
        self.engine = _create_engine(_parse(url))
        self.is_postgres = self.engine.dialect.name == "postgresql"
        event.listen(self.engine, "connect", self._set_up_session)

    @property
    def name(self) -> str:
        """For people, and without credentials."""
        url = self.engine.url
        return (
            f"the database {url.database} on {url.host}" if self.is_postgres else f"{url.database}"
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone."""
        with _outages_explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, exclusive: bool = False) -> Iterator[Connection]:
        """A transaction. Exclusive ones take turns, so what one has checked stays true."""
        with self.read() as connection:
            # The engine is in autocommit mode, which spares each read two round trips.
            connection.exec_driver_sql("BEGIN" if self.is_postgres else "BEGIN IMMEDIATE")
            if exclusive and self.is_postgres:
                connection.execute(select(func.pg_advisory_xact_lock(_CATALOGUE_LOCK)))
            yield connection
            # If this is not reached, the pool rolls back.
            connection.commit()

    def prepare(self) -> None:
        """Put SQLite in the lasting mode in which readers and the writer never block each other."""
        if self.is_postgres:
            return
        # Changing the mode fails at once, whatever the busy timeout, if another process is at it.
        with suppress(UnavailableError), self.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def check(self) -> None:
        with self.read() as connection:
            connection.execute(select(1))

    def _set_up_session(self, driver_connection: Any, _record: object) -> None:
        for statement in _SESSION_SETUP[self.engine.dialect.name]:
            driver_connection.execute(statement)


def _parse(url: str | URL) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = URL.create("unknown")
    # An unescaped @ would put the end of the password in the host's name, and so in errors.
    if parsed.get_backend_name() in ("postgres", "postgresql") and "@" not in (parsed.host or ""):
        query = {**_POSTGRES_OPTIONS, **parsed.query}
        return parsed.set(drivername="postgresql+psycopg", query=query)
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise SetupError(
        "invalid_setting",
        "GRAPHLABEL_DATABASE_URL must be a postgresql:// URL, with any @ in its password written "
        "as %40, or sqlite:///path.",
    )


def _create_engine(url: URL) -> Engine:
    if url.drivername == "sqlite":
        folder = Path(str(url.database)).parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError("invalid_setting", f"Cannot keep data in {folder}.") from error
    return create_engine(url, isolation_level="AUTOCOMMIT", pool_pre_ping=True, **_POOL)


@contextmanager
def _outages_explained() -> Iterator[None]:
    try:
        yield
    except (exc.SQLAlchemyError, psycopg.Error) as error:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        state = getattr(cause, "sqlite_errorname", None) or type(cause).__name__
        if state in ("SQLITE_FULL", "DiskFull"):
            raise storage_full("database") from cause
        if state in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "InsufficientPrivilege"):
            raise SetupError("database_unusable", "The database cannot be used.") from cause
        if isinstance(cause, _OUTAGES):
            raise UnavailableError(
                "database_unavailable", "The database does not answer. Try again shortly."
            ) from cause
        raise
