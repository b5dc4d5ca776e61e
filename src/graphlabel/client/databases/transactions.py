"""Transactions on a user's database, and its failures as errors that hold no password."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, NullPool, create_engine, event, exc

from graphlabel.client.databases.addresses import Address
from graphlabel.client.databases.database import Database
from graphlabel.client.errors import UnreachableError
from graphlabel.core.errors import GraphLabelError, InvalidInputError

Answer = TypeVar("Answer")

# The level at which all of a transaction's reads see one moment.
_SNAPSHOT_LEVELS = {
    "postgresql": "REPEATABLE READ",
    "mysql": "REPEATABLE READ",
    "mariadb": "REPEATABLE READ",
    "oracle": "SERIALIZABLE",
    "mssql": "SNAPSHOT",
}
_CONNECT_SECONDS = "10"
_LONGEST_REASON = 400


def in_transaction(
    database: Database, work: Callable[[Connection], Answer], *, writes: bool = False
) -> Answer:
    """What `work` does not commit is rolled back.

    This is no context manager, because an error that one raises keeps the driver's as its context.
    """
    address, connection = database._address, None
    try:
        with ExitStack() as opened:
            engine = address.engine or _new_engine(address, opened)
            connection = opened.enter_context(engine.connect())
            _begin(connection, writes)
            return work(connection)
    except GraphLabelError:
        raise
    except Exception as error:
        if connection is not None and not isinstance(error, exc.SQLAlchemyError):
            raise
        failure = _explained(error, address, has_connected=connection is not None)
    raise failure


def _new_engine(address: Address, opened: ExitStack) -> Engine:
    url = address.url
    for_driver: dict[str, Any] = {}
    is_file = url.get_backend_name() == "sqlite" and "uri" not in url.query
    if is_file and not Path(url.database or "").is_file():  # Connecting would create it.
        raise InvalidInputError(
            "database_not_found",
            f"There is no SQLite file {url.database or ''!r}. Its URL is sqlite:///relative/path "
            "or sqlite:////absolute/path.",
        )
    if url.get_backend_name() == "postgresql" and url.get_driver_name() == "psycopg":
        url = url.set(query={"connect_timeout": _CONNECT_SECONDS, **url.query})
        for_driver["prepare_threshold"] = None  # A pooler may keep no prepared statement.
    engine = create_engine(url, poolclass=NullPool, hide_parameters=True, connect_args=for_driver)
    opened.callback(engine.dispose)
    if url.get_backend_name() == "sqlite":
        event.listen(engine, "connect", _accept_any_text)
    return engine


def _accept_any_text(driver_connection: Any, _record: object) -> None:
    """SQLite stores whatever bytes it was given as text."""
    driver_connection.text_factory = partial(str, encoding="utf-8", errors="replace")


def _begin(connection: Connection, writes: bool) -> None:
    kind = connection.dialect.name
    if kind in _SNAPSHOT_LEVELS:  # Also for writing, since the caller's engine may autocommit.
        level = "READ COMMITTED" if writes else _SNAPSHOT_LEVELS[kind]
        connection.execution_options(isolation_level=level)
    if kind == "postgresql" and not writes:
        connection.execution_options(postgresql_readonly=True)
    connection.begin()
    # Python's sqlite3 would begin only before an INSERT, and so after reads and CREATE TABLE.
    if kind == "sqlite" and not connection.connection.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _explained(error: Exception, address: Address, has_connected: bool) -> GraphLabelError:
    said = address.without_secrets(str(getattr(error, "orig", None) or error))
    reason = " ".join(said.split())[:_LONGEST_REASON].rstrip(".") or type(error).__name__
    if isinstance(error, ImportError | exc.NoSuchModuleError):
        return InvalidInputError(
            "database_driver_missing",
            f"No driver for {address.url.drivername}:// is installed: {reason}. Install one with "
            "pip, and name it in the URL, as in mysql+pymysql://. Those for postgresql:// and "
            "sqlite:// come with graphlabel.",
        )
    if not has_connected or getattr(error, "connection_invalidated", False):
        return UnreachableError(
            "database_unreachable",
            f"No connection to the database {address.name}: {reason}. Check its URL, and that it "
            "is running.",
        )
    advice = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
    return InvalidInputError(
        "database_refused", f"The database {address.name} refused: {reason}.{advice}"
    )
