"""A user's tables as they stand at one moment, copied with their keys into a SQLite file."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from graphlabel.client.databases.catalog import (
    Catalog,
    ForeignKey,
    Place,
    closest_spelling,
    find_name,
)
from graphlabel.client.databases.cells import cell
from graphlabel.client.databases.database import Database
from graphlabel.client.databases.transactions import in_transaction
from graphlabel.client.databases.withholding import withheld_columns
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.column_names import looks_like_id

CHUNK_ROWS = 5_000
_BINARY = sa.LargeBinary | sa.BINARY | sa.VARBINARY
_STORED_AS = (
    (sa.Boolean, "BOOLEAN"),
    (sa.Integer, "INTEGER"),
    (sa.Float, "REAL"),
    (sa.DateTime, "DATETIME"),
    (sa.Date, "DATE"),
    (sa.ARRAY | sa.JSON, "JSON"),
    (sa.String | sa.Uuid, "TEXT"),
)


def copy_tables(
    database: Database, file: Path, options: Mapping[str, Any], *, is_alone: bool
) -> dict[str, Any]:
    """Returns the upload's options, less the ignored tables that the service will never see.

    Unless the database `is_alone` in the upload, a name that it lacks may be another file's.
    """
    ignored = ignored_tables(options)

    def copy_all(connection: sa.Connection) -> list[str]:
        catalog = Catalog(connection, database.schemas)
        chosen = _chosen_tables(catalog, ignored, options.get("target_table"), is_alone)
        referred = {
            (catalog.name_of(key.to).casefold(), column.casefold())
            for place in chosen.values()
            for key in catalog.foreign_keys(place)
            for column in key.to_columns
        }

        def withheld(name: str, columns: list[str]) -> set[str]:
            named = withheld_columns(name, columns, options)
            return {each for each in named if (name.casefold(), each.casefold()) not in referred}

        with closing(sqlite3.connect(file)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            for name, place in chosen.items():
                try:
                    _copy_table(connection, catalog, place, copy, withheld)
                except sa.exc.SQLAlchemyError as error:
                    error.add_note(_advice(name))
                    raise
                except sqlite3.Error as error:
                    detail = f"The table {name!r} could not be copied to {file.parent}: {error}."
                    raise InvalidInputError("cannot_copy", f"{detail} {_advice(name)}") from None
            copy.commit()
        return [name for name in ignored if closest_spelling(name, catalog.tables) is None]

    others = in_transaction(database, copy_all)
    kept = {name: value for name, value in options.items() if name != "ignore_tables"}
    return kept | ({"ignore_tables": others} if others else {})


def ignored_tables(options: Mapping[str, Any]) -> list[str]:
    ignored = options.get("ignore_tables") or []
    if not isinstance(ignored, list) or not all(isinstance(name, str) for name in ignored):
        raise InvalidInputError("invalid_input", "`ignore_tables` must be a list of names.")
    return ignored


def read_chunks(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[Sequence[Any]]:
    with connection.execute(query.execution_options(yield_per=CHUNK_ROWS)) as result:
        yield from result.partitions(CHUNK_ROWS)


def _advice(table: str) -> str:
    return f"To do without the table {table!r}, name it in ignore_tables."


def _chosen_tables(
    catalog: Catalog, ignored: list[str], target: object, is_alone: bool
) -> dict[str, Place]:
    """Labels that an earlier run wrote would give the answers away, so they are never read."""
    left_out = {
        find_name(name, catalog.tables, "table")
        for name in ignored
        if is_alone or closest_spelling(name, catalog.tables)
    }
    chosen = {
        name: place
        for name, place in catalog.tables.items()
        if name not in left_out and not catalog.holds_our_labels(place)
    }
    if isinstance(target, str):  # Found wrong now, and not after a long copy.
        known = catalog.views() | catalog.tables
        if is_alone or closest_spelling(target, known):
            name = find_name(target, known, "table")
            if name in left_out:
                detail = f"The table {name!r} is both the target_table and in ignore_tables."
                raise InvalidInputError("invalid_input", detail)
            chosen[name] = known[name]
    if not chosen:
        raise InvalidInputError(
            "no_tables",
            f"There is no table to read in the schema {catalog.schemas[0]!r}. If yours are in "
            "another, name it.",
        )
    return chosen


def _copy_table(
    connection: sa.Connection,
    catalog: Catalog,
    place: Place,
    copy: sqlite3.Connection,
    withheld: Callable[[str, list[str]], set[str]],
) -> None:
    """A withheld column stays, without its cells, so that options and new rows may name it."""
    dialect, key = connection.dialect.name, catalog.primary_key(place)
    links = [link for link in catalog.foreign_keys(place) if not catalog.is_piece(link.to)]
    in_keys = {*key, *(name for link in links for name in link.columns)}
    columns = catalog.columns(place)
    binary = {
        name
        for name, kind in columns.items()
        if isinstance(kind, _BINARY) and name not in in_keys and not looks_like_id(name)
    }
    if binary == columns.keys():
        return
    types = {name: _stored_type(kind) for name, kind in columns.items()}
    if dialect == "sqlite":
        declared = catalog.declared_types(place)
        types = {name: declared[name] for name in columns}
    clauses = [f"{_quoted([name])} {kind and _quoted([kind])}" for name, kind in types.items()]
    clauses += [f"PRIMARY KEY ({_quoted(key)})"] * bool(key)
    clauses += [_foreign_key_clause(catalog, link) for link in links]
    name = _quoted([catalog.name_of(place)])
    copy.execute(f"CREATE TABLE {name} ({', '.join(clauses)})")

    table = place.with_columns(columns)
    empty = binary | (withheld(catalog.name_of(place), list(columns)) - set(key))
    cells = (
        sa.null().label(None) if name in empty else _readable(table.c[name], kind, dialect)
        for name, kind in columns.items()
    )
    query = sa.select(*cells).select_from(table)
    insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})"
    for rows in read_chunks(connection, query.order_by(*(table.c[name] for name in key))):
        copy.executemany(insert, (tuple(map(cell, row)) for row in rows))


def _stored_type(kind: TypeEngine[Any]) -> str:
    """Under no type, SQLite changes no value: it would round a number of twenty digits."""
    if getattr(kind, "unsigned", False):
        return ""
    return next((name for family, name in _STORED_AS if isinstance(kind, family)), "")


def _foreign_key_clause(catalog: Catalog, link: ForeignKey) -> str:
    columns = f"({_quoted(link.to_columns)})" if link.to_columns else ""
    table = _quoted([catalog.name_of(link.to)])
    return f"FOREIGN KEY ({_quoted(link.columns)}) REFERENCES {table} {columns}"


def _readable(
    column: sa.ColumnClause[Any], kind: TypeEngine[Any], dialect: str
) -> sa.ColumnElement[Any]:
    """Postgres has the date 'infinity', as for "valid until further notice". Python has not."""
    if dialect == "postgresql" and isinstance(kind, sa.Date | sa.DateTime):
        return sa.case((sa.func.isfinite(column), column))
    return column


def _quoted(names: Sequence[str]) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
