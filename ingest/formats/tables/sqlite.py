"""SQLite databases: their ordinary tables and declared keys. No SQL of the file's own is run."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, note
from graphlabel.ingest.formats.format import ForeignKey, ParsedTable, TableFilter
from graphlabel.ingest.formats.raw_bytes import file_size
from graphlabel.ingest.formats.tables.sqlite_cells import MOST_KEY_BYTES, to_chunk, to_column
from graphlabel.ingest.messages import examples, library_errors, quote, unreadable

_FORMAT = "a SQLite database"
_CHUNK_ROWS = 5_000
_SMALLEST_ROW_BYTES = 4
_PLAIN_TABLE = re.compile(r"\s*create\s+table\b", re.IGNORECASE)
# Full-text and spatial indexes keep their state in ordinary tables, named after their own.
_SHADOWS = (
    *("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat"),
    *("node", "parent", "rowid"),
)
_COMPUTED_ON_READING = 2
"""What `table_xinfo` says of a generated column that is not stored."""


@dataclass(frozen=True)
class _DeclaredColumn:
    name: str
    type: str
    default: str
    place_in_key: int


@dataclass(frozen=True)
class _DeclaredTable:
    name: str
    rows: int
    columns: tuple[_DeclaredColumn, ...]
    foreign_keys: tuple[ForeignKey, ...]


def is_sqlite(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


def read_sqlite(file: IO[bytes], context: FileContext, is_wanted: TableFilter) -> list[ParsedTable]:
    size, limits = file_size(file), context.limits
    with library_errors(context.file, _FORMAT), _opened_read_only(file) as database:
        names = _plain_tables(database)
        if not names:
            raise InvalidInputError(
                "empty_file",
                f"{context.file} has no tables. Views are not read, and neither is a -wal file: "
                "save a whole copy with VACUUM INTO, and send that.",
            )
        names = list(filter(is_wanted, names))
        limits.check("files", len(names), f"The number of tables in {context.file}")
        # Every size is checked before the first row is read.
        declared = [_describe(database, name, size, context) for name in names]
        limits.check("values", sum(t.rows * len(t.columns) for t in declared), context.file)
        # A column that was added later takes no room, yet gives every row its default.
        defaults = sum(t.rows * len(column.default) for t in declared for column in t.columns)
        limits.check_expansion(size, defaults, context.file)
        return [_read_table(database, table, size, context) for table in declared]


@contextmanager
def _opened_read_only(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        path = getattr(file, "name", None)
        if not isinstance(path, str) or not Path(path).is_file():
            copy = stack.enter_context(tempfile.NamedTemporaryFile())
            shutil.copyfileobj(file, copy)
            copy.flush()
            path = copy.name
        # `immutable` takes no lock and makes no journal, whatever the file's journal mode.
        address = f"{Path(path).resolve().as_uri()}?mode=ro&immutable=1"
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        for setting in ("trusted_schema = off", "query_only = on", "cell_size_check = on"):
            database.execute(f"pragma {setting}")
        database.set_authorizer(_allow_plain_reads)
        yield database


def _allow_plain_reads(
    action: int, first: str | None, second: str | None, schema: str | None, view: str | None
) -> int:
    is_read = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_PRAGMA)
    is_ours = action == sqlite3.SQLITE_FUNCTION and second in ("count", "typeof", "length")
    return sqlite3.SQLITE_OK if (is_read or is_ours) and not view else sqlite3.SQLITE_DENY


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _plain_tables(database: sqlite3.Connection) -> list[str]:
    listed = database.execute("select name, sql from sqlite_master where type = 'table'").fetchall()
    plain = {name for name, sql in listed if _PLAIN_TABLE.match(sql or "")}
    shadows = {f"{name}_{end}" for name, _ in listed if name not in plain for end in _SHADOWS}
    return sorted(name for name in plain - shadows if not name.lower().startswith("sqlite_"))


def _describe(
    database: sqlite3.Connection, name: str, size: int, context: FileContext
) -> _DeclaredTable:
    columns = tuple(
        _DeclaredColumn(column, kind.lower(), default or "", place)
        for _, column, kind, _, default, place, hidden in database.execute(
            f"pragma table_xinfo({_quoted(name)})"
        )
        if hidden != _COMPUTED_ON_READING
    )
    context.limits.check("columns", len(columns), f"{context.file}, table {quote(name)},")
    # The pages of a damaged file may lead in circles, so the count has an end.
    most = size // _SMALLEST_ROW_BYTES
    (rows,) = database.execute(
        f"select count(*) from (select 1 from {_quoted(name)} not indexed limit {most})"
    ).fetchone()
    if rows == most:
        raise unreadable(context.file, _FORMAT, f"the table {quote(name)} is damaged")
    parts = sorted(database.execute(f"pragma foreign_key_list({_quoted(name)})"))
    foreign_keys = []
    for _, group in groupby(parts, lambda part: part[0]):
        _, _, parents, own, theirs, *_ = zip(*group, strict=True)
        foreign_keys.append(ForeignKey(own, parents[0], tuple(filter(None, theirs))))
    return _DeclaredTable(name, rows, columns, tuple(foreign_keys))


def _read_table(
    database: sqlite3.Connection, declared: _DeclaredTable, size: int, context: FileContext
) -> ParsedTable:
    in_key = sorted(
        (each.place_in_key, each.name) for each in declared.columns if each.place_in_key
    )
    primary_key = tuple(name for _, name in in_key)
    keys = {*primary_key, *(name for key in declared.foreign_keys for name in key.columns)}
    keys.update(each.name for each in declared.columns if column_names.looks_like_id(each.name))
    database.text_factory = str
    try:
        chunks = _read_chunks(database, declared, keys, size, context)
    except sqlite3.OperationalError:
        # SQLite stores whatever bytes it was given as text. This way of reading them is slower.
        database.text_factory = partial(str, encoding="utf-8", errors="replace")
        chunks = _read_chunks(database, declared, keys, size, context)
    cells = {each.name: to_column(chunks.pop(each.name), each.type) for each in declared.columns}
    binary = [name for name in cells if cells[name] is None]
    cells |= dict.fromkeys(binary, pa.nulls(declared.rows, pa.string()))
    decimal, unusable = context.options.decimal or ".", dict.fromkeys(binary, "BLOB")
    return ParsedTable(
        declared.name,
        "sqlite",
        Table(context.file, cells, decimal=decimal, unusable=unusable),
        note(f"Skipped the binary data in {examples(binary)}.") if binary else NO_FINDINGS,
        primary_key,
        declared.foreign_keys,
    )


def _read_chunks(
    database: sqlite3.Connection,
    declared: _DeclaredTable,
    keys: set[str],
    size: int,
    context: FileContext,
) -> dict[str, list[pa.Array]]:
    selected = ", ".join(map(_without_large_blobs, declared.columns))
    cursor = database.execute(f"select {selected} from {_quoted(declared.name)} not indexed")
    chunks: dict[str, list[pa.Array]] = {column.name: [] for column in declared.columns}
    unpacked = 0
    while rows := cursor.fetchmany(_CHUNK_ROWS):
        for name, values in zip(chunks, zip(*rows, strict=True), strict=True):
            chunks[name].append(to_chunk(values, is_key=name in keys))
            unpacked += chunks[name][-1].nbytes
        context.limits.check_expansion(size, unpacked, context.file)
    return chunks


def _without_large_blobs(column: _DeclaredColumn) -> str:
    name = _quoted(column.name)
    if re.search("int|char|text|real|floa|doub|date|time|bool", column.type):
        return name
    is_large = f"typeof({name}) = 'blob' and length({name}) > {MOST_KEY_BYTES}"
    return f"case when {is_large} then x'' else {name} end"
