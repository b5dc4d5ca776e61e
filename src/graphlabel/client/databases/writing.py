"""Labels, as a table of a user's database whose keys are those of the rows that they label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.types import TypeEngine, UserDefinedType

from graphlabel.client.answers.records import Table
from graphlabel.client.databases.catalog import (
    WRITTEN_AT,
    Catalog,
    Place,
    closest_spelling,
    find_name,
)
from graphlabel.client.databases.cells import cell
from graphlabel.client.databases.database import Database
from graphlabel.client.databases.reading import CHUNK_ROWS, ignored_tables, read_chunks
from graphlabel.client.databases.transactions import in_transaction
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.ingest import node_ids_of
from graphlabel.ingest.formats.tables.sqlite_cells import to_chunk, to_column

_CAN_UNDO_CREATE_TABLE = ("postgresql", "sqlite", "mssql")
_NODE_ID = sa.Text().with_variant(sa.Unicode(255), "mysql", "mariadb", "mssql", "oracle")
_LABEL_COLUMNS: dict[str, TypeEngine[Any]] = {
    "label": sa.UnicodeText(),
    "labels": sa.JSON(none_as_null=True).with_variant(sa.ARRAY(sa.Text), "postgresql"),
    "confidence": sa.Double(),
    "source": sa.UnicodeText(),
    "reviewer": sa.UnicodeText(),
}


class _Declared(UserDefinedType[Any]):
    """A type in its database's own words."""

    cache_ok = True

    def __init__(self, words: str) -> None:
        self.words = words

    def get_col_spec(self, **_: Any) -> str:
        return self.words


@dataclass(frozen=True)
class _Key:
    types: dict[str, TypeEngine[Any]]
    table: Place | None
    """None if the dataset was not made of tables, so that its ids are text."""


@dataclass(frozen=True)
class Destination:
    """The table to write. Each step refuses what it can already see, since a job may take hours."""

    database: Database
    table: str
    overwrite: bool

    def check_before_reading(self, options: Mapping[str, Any]) -> None:
        def check(connection: sa.Connection) -> None:
            catalog = Catalog(connection, self.database.schemas)
            ignored = {closest_spelling(name, catalog.tables) for name in ignored_tables(options)}
            self._place(connection, catalog, [*catalog.tables.keys() - ignored])

        in_transaction(self.database, check)

    def check_before_job(self, tables: Sequence[Table]) -> None:
        """It tries the statements out and takes them back, which shows a missing permission."""

        def rehearse(connection: sa.Connection) -> None:
            catalog = Catalog(connection, self.database.schemas)
            place = self._place(connection, catalog, [each.name for each in tables])
            key = _key_of(catalog, tables)
            if connection.dialect.name in _CAN_UNDO_CREATE_TABLE:
                _make_room(connection, catalog, place, key, ["label", "confidence", "source"], True)

        in_transaction(self.database, rehearse, writes=True)

    def write(self, tables: Sequence[Table], rows: pa.Table) -> int:
        """Returns how many rows it wrote. A row that has since been deleted gets no label."""
        rows = rows.filter(rows["label"].is_valid())
        fields = [name for name in _LABEL_COLUMNS if name in rows.column_names]

        def write_all(connection: sa.Connection) -> int:
            catalog = Catalog(connection, self.database.schemas)
            place = self._place(connection, catalog, [each.name for each in tables])
            key = _key_of(catalog, tables)
            keys, found = _keys_and_their_rows(connection, key, rows)
            table = _make_room(connection, catalog, place, key, fields, False)
            for records in _records(table, keys, found.select(fields)):
                connection.execute(table.insert(), records)
            connection.commit()
            return len(keys)

        return in_transaction(self.database, write_all, writes=True)

    def _place(self, connection: sa.Connection, catalog: Catalog, sources: list[str]) -> Place:
        schema, dot, name = self.table.rpartition(".")
        wanted = Place(catalog.schema_named(schema) if dot else catalog.schemas[0], name)
        longest = connection.dialect.max_identifier_length
        if not (name.strip() and name.isprintable()) or len(name.encode()) > longest:
            detail = f"The table to write needs a printable name of 1 to {longest} bytes."
            raise InvalidInputError("cannot_write", detail)
        place = catalog.existing(wanted)
        if place is None:
            return wanted
        if catalog.is_view(place) or catalog.is_piece(place):
            self._refuse("cannot_write", "is a view or a piece of a table. Choose another name")
        if not catalog.holds_our_labels(place):
            if closest_spelling(catalog.name_of(place), sources):
                self._refuse(
                    "source_table",
                    "exists and is among the tables that are read, so it is never replaced. "
                    "Choose another name, or if it holds nothing of value, name it in "
                    "ignore_tables and overwrite it",
                )
            if referring := catalog.tables_referring_to(place):
                self._refuse("source_table", f"has rows that {list_names(referring)} refer to")
        if not self.overwrite:
            self._refuse(
                "table_exists",
                "exists. Choose another name, or replace it with --overwrite or overwrite=True",
            )
        return place

    def _refuse(self, code: str, problem: str) -> NoReturn:
        raise InvalidInputError(code, f"The table {self.table!r} {problem}.")


def _key_of(catalog: Catalog, tables: Sequence[Table]) -> _Key:
    target = next((each for each in tables if each.target), None)
    if target is None:
        return _Key({"node_id": _NODE_ID}, None)
    if not target.key_columns:
        raise InvalidInputError(
            "no_key",
            f"The table {target.name!r} has no key, so labels could not be joined to its rows. "
            "Give it a primary key, or name a column of unique values in the option id_column.",
        )
    known = catalog.views() | catalog.tables
    place = known[find_name(target.name, known, "table")]
    columns, declared = catalog.columns(place), catalog.declared_types(place)
    names = [find_name(name, columns, "column") for name in target.key_columns]
    types = {
        name: _Declared(declared[name]) if name in declared else columns[name] for name in names
    }
    return _Key(types, place)


def _keys_and_their_rows(
    connection: sa.Connection, key: _Key, rows: pa.Table
) -> tuple[list[Sequence[Any]], pa.Table]:
    """The keys are read again, because an id is only text, and a key has to be its very value."""
    if key.table is None:
        return [(node,) for node in rows["node_id"].to_pylist()], rows
    query = sa.select(key.table.with_columns(key.types))
    keys = [tuple(row) for chunk in read_chunks(connection, query) for row in chunk]
    kinds = enumerate(key.types.values())
    ids = node_ids_of([_as_uploaded([each[at] for each in keys], kind) for at, kind in kinds])
    positions = pc.index_in(rows["node_id"].cast(pa.string()), value_set=ids.cast(pa.string()))
    if len(rows) and positions.null_count == len(rows):
        raise InvalidInputError(
            "no_matching_rows",
            f"No row of the table {key.table.table!r} has the id of a labelled node, such as "
            f"{rows['node_id'][0].as_py()!r}. Check that this is the database that was labelled.",
        )
    return [keys[at] for at in positions.drop_null().to_pylist()], rows.filter(positions.is_valid())


def _as_uploaded(values: list[Any], kind: TypeEngine[Any]) -> Any:
    """A key's column as the service found it in the copy of its table."""
    chunk = to_chunk([cell(value) for value in values], is_key=True)
    return to_column([chunk], (kind.words if isinstance(kind, _Declared) else repr(kind)).lower())


def _make_room(
    connection: sa.Connection,
    catalog: Catalog,
    place: Place,
    key: _Key,
    fields: list[str],
    is_rehearsal: bool,
) -> sa.TableClause:
    """An empty table. One of the same shape is only emptied, so that its views and grants stay."""
    taken = {name.casefold() for name in key.types}
    others = {
        f"graphlabel_{name}" if name in taken else name: _LABEL_COLUMNS[name] for name in fields
    } | {WRITTEN_AT: sa.DateTime(timezone=True)}
    table = sa.Table(
        place.table,
        sa.MetaData(),
        *(sa.Column(*each, primary_key=True, autoincrement=False) for each in key.types.items()),
        *(sa.Column(*each) for each in others.items()),
        schema=place.schema,
    )
    exists = catalog.existing(place) is not None
    if exists and is_rehearsal:
        connection.execute(table.delete().where(sa.false()))
    elif exists and _has_shape_of(catalog, place, table, key):
        connection.execute(table.delete())
    else:
        if exists:
            connection.execute(sa.schema.DropTable(table))
        connection.execute(sa.schema.CreateTable(table))
    typed = (sa.column(*each) for each in others.items())
    return sa.table(place.table, *map(sa.column, key.types), *typed, schema=place.schema)


def _has_shape_of(catalog: Catalog, place: Place, table: sa.Table, key: _Key) -> bool:
    columns, declared = catalog.columns(place), catalog.declared_types(place)
    return list(columns) == table.columns.keys() and all(
        declared[name] == kind.words
        if isinstance(kind, _Declared)
        else key.table is None or repr(columns[name]) == repr(kind)
        for name, kind in key.types.items()
    )


def _records(
    table: sa.TableClause, keys: list[Sequence[Any]], labels: pa.Table
) -> Iterator[list[dict[str, Any]]]:
    names, now = table.columns.keys(), datetime.now(UTC)
    for start in range(0, len(keys), CHUNK_ROWS):
        chunk = zip(*labels.slice(start, CHUNK_ROWS).to_pydict().values(), strict=True)
        yield [
            dict(zip(names, (*key, *cells, now), strict=True))
            for key, cells in zip(keys[start : start + CHUNK_ROWS], chunk, strict=True)
        ]
