"""A job's labels as SQL rows, for dashboards and queries. The API reads the files instead."""

from contextlib import closing

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv
from sqlalchemy import Connection, delete, exists, select

from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.errors import ConflictError
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import label_rows
from graphlabel.store.sql.types import ESCAPES

_ROWS_PER_TRANSACTION = 20_000
_COLUMNS = ", ".join(label_rows.c.keys())


def write_label_rows(database: Database, attempt: Attempt, labels: pa.Table) -> None:
    """In short transactions. It can be repeated, as when the database restarts half way."""
    load = _copy if database.is_postgres else _insert
    for first in range(0, len(labels), _ROWS_PER_TRANSACTION):
        batch = _as_stored(labels.slice(first, _ROWS_PER_TRANSACTION), attempt, first)
        repeated = label_rows.c.position.between(first, first + len(batch) - 1)
        with database.write() as connection:
            # This takes no lock on the job, so a frozen writer cannot hold up its successor.
            if not connection.scalar(select(exists().where(attempt.is_running()))):
                raise ConflictError("lease_lost", "This attempt is no longer running.")
            attempt.mark(connection)
            connection.execute(delete(label_rows).where(attempt.owns_label_rows(), repeated))
            load(connection, batch)


def _as_stored(labels: pa.Table, attempt: Attempt, first: int) -> pa.Table:
    keys = {
        "job_seq": np.full(len(labels), attempt.work_seq),
        "attempt": np.full(len(labels), attempt.attempt),
        "position": first + np.arange(len(labels)),
    }
    columns = keys | {name: _escaped(labels[name]) for name in labels.column_names}
    return pa.table(columns).select(label_rows.c.keys())


def _escaped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """What AnyText does, a column at a time."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    column = column.cast(pa.large_string())
    for original, escape in ESCAPES.items():
        column = compute.replace_substring(column, original, escape)
    return column


def _copy(connection: Connection, batch: pa.Table) -> None:
    text = pa.BufferOutputStream()
    csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
    statement = f"COPY {label_rows.name} ({_COLUMNS}) FROM STDIN (FORMAT csv)"
    with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
        copy.write(text.getvalue().to_pybytes())


def _insert(connection: Connection, batch: pa.Table) -> None:
    places = ", ".join("?" * batch.num_columns)
    rows = list(zip(*(column.to_pylist() for column in batch.columns), strict=True))
    connection.exec_driver_sql(
        f"INSERT INTO {label_rows.name} ({_COLUMNS}) VALUES ({places})", rows
    )
