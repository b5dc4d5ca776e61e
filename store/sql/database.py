"""Connections and transactions, on Postgres or SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from graphlabel.store.errors import SetupError, StorageFullError, UnavailableError, storage_full
from graphlabel.store.sql import postgres
from graphlabel.store.sql.reserve import Reserve

_POOL = {"pool_size": 10, "max_overflow": 10, "pool_timeout": 5, "hide_parameters": True}
_SQLITE_SETUP = (
    "PRAGMA busy_timeout = 15000",
    "PRAGMA foreign_keys = ON",
    "PRAGMA journal_size_limit = 16777216",
)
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
        self._watch = postgres.Watch(self.engine) if self.is_postgres else None
        self._reserve = None
        if not self.is_postgres:
            event.listen(self.engine, "connect", _set_up_sqlite)
            self._reserve = Reserve(Path(str(self.engine.url.database)).parent)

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
        with _outages_explained():
            if self._watch is not None:
                self._watch.refuse_if_frozen()
            with self.engine.connect() as connection:
                yield connection

    @contextmanager
    def write(self, *, exclusive: bool = False, use_reserve: bool = False) -> Iterator[Connection]:
        """A transaction. Exclusive ones take turns, so what one has checked stays true.

        `use_reserve` is for small ones that must work on a full disk: deletions, and leases.
        """
        with self._room(use_reserve), self.read() as connection:
            # The engine is in autocommit mode, which spares each read two round trips.
            connection.exec_driver_sql(postgres.BEGIN if self.is_postgres else "BEGIN IMMEDIATE")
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

    def close(self) -> None:
        self.engine.dispose()
        if self._reserve is not None:
            self._reserve.close()

    def _room(self, use_reserve: bool) -> AbstractContextManager[None]:
        if use_reserve and self._reserve is not None:
            return self._reserve.lent(economize=self._rewind_log)
        return nullcontext()

    def _rewind_log(self) -> None:
        """After a checkpoint, SQLite writes over its log and does not lengthen it."""
        with suppress(StorageFullError, UnavailableError), self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")


def _set_up_sqlite(driver_connection: Any, _record: object) -> None:
    for statement in _SQLITE_SETUP:
        driver_connection.execute(statement)


def _parse(url: str | URL) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = URL.create("unknown")
    # An unescaped @ would put the end of the password in the host's name, and so in errors.
    if parsed.get_backend_name() in ("postgres", "postgresql") and "@" not in (parsed.host or ""):
        query = {**postgres.URL_DEFAULTS, **parsed.query}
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
