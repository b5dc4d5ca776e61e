"""Later rows of related tables, parsed as the first ones were.

They keep their keys as text, so they can be joined to whichever rows are stored by then. A row has
the columns of keys and names that `related.lookups` defines, and then its parsed values.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions import values
from graphlabel.ingest.additions.roles import as_known
from graphlabel.ingest.columns.encoders import RelatedEncoding, TableEncoding
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.content.column_names import plain
from graphlabel.ingest.content.records import Record, flatten_record, to_table
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext, printable_name
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.arrivals.nodes import no_related_tables
from graphlabel.ingest.related.keys import key_text
from graphlabel.ingest.related.lookups import ID, from_key, names_of, row_names, to_key

SentRecords = Mapping[str, Sequence[Mapping[str, Any]]]
"""Each table's rows in JSON, by the name that was sent."""


def related_encoding(encoding: RelatedEncoding | None) -> RelatedEncoding:
    if encoding is None:
        raise no_related_tables()
    return encoding


def known_table(name: str, encoding: RelatedEncoding, *, is_file: bool = False) -> str | None:
    """The table that is meant, or None for one that the dataset left out.

    A file's name may go on, as in `orders_march`.
    """
    names = [*encoding.tables, *encoding.ignored_tables]
    found = [each for each in names if each == name]
    found = found or [each for each in names if plain(each) == plain(name)]
    if is_file and not found:
        found = [each for each in names if name.casefold().startswith(each.casefold())]
    if not found:
        raise InvalidInputError(
            "unknown_table",
            f"The dataset has no table {quote(name)}. Its tables are "
            f"{examples(encoding.tables, 30)}. Use one of those names, or leave the table out.",
        )
    return meant if (meant := max(found, key=len)) in encoding.tables else None


def json_context(name: str, context: FileContext) -> FileContext:
    return replace(context, file=f"tables[{quote(printable_name(name))}]")


def flat_row(record: Mapping[str, Any], own: TableEncoding | None) -> Record:
    """An object is a cell if its name is a column's, as a database's JSON column was read."""
    if own and any(isinstance(value, Mapping) for value in record.values()):
        known = set(map(plain, [*own.unused, *(each.column for each in own.encoders)]))
        record = {
            name: json.dumps(value, ensure_ascii=False)
            if isinstance(value, Mapping) and plain(name) in known
            else value
            for name, value in record.items()
        }
    return flatten_record(record)


def json_table(
    records: Sequence[Mapping[str, Any]], own: TableEncoding | None, context: FileContext
) -> Table:
    table = to_table([flat_row(record, own) for record in records], context)
    if not table.cells:
        raise InvalidInputError("empty_file", f"{context.file}: these rows have no columns.")
    # A number that comes as text has the mark of the stored table, unless an option says otherwise.
    return replace(table, decimal=context.options.decimal)


def ignored_warning(context: FileContext) -> Findings:
    return context.warning("table_ignored", "the dataset left this table out, and so these rows.")


def read_table_rows(
    table: Table, name: str, encoding: RelatedEncoding, context: FileContext
) -> tuple[pa.Table, Findings]:
    """For any table but the target. A row without a key is taken, and nothing can refer to it."""
    own = encoding.tables[name]
    used = [encoder.column for encoder in own.encoders]
    table = as_known(table, dict.fromkeys([*used, *own.unused]))
    keys = key_columns(name, encoding)
    allowed = {*used, *own.unused, *(context.options.ignore_columns or ())}
    if unknown := [column for column in table.cells if column not in allowed]:
        raise InvalidInputError(
            "unknown_attribute",
            f"{table.file}: the table {quote(name)} has no column {examples(unknown)}. "
            f"Its columns are {examples(dict.fromkeys([*own.key, *keys, *used]), 30)}.",
        )
    ids = checked_keys(table, own.key, context)
    rows = keys_of_rows(table, ids, name, encoding)
    if (names := row_names(table, name, encoding)) is not None:
        rows = rows.append_column(names_of(name), names)
    parsed, findings = values.parsed_rows(
        values.with_decimal(table, own.decimal), own.encoders, context
    )
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns |= zip(parsed.column_names, parsed.columns, strict=True)
    lacking = [column for column in (*keys, *used) if column not in table.cells]
    return pa.table(columns), findings + lacking_warning(lacking, context)


def target_ids(table: Table, encoding: RelatedEncoding) -> pa.Array:
    """The node ids of rows of the target table, which has a key. They may repeat."""
    key = encoding.tables[encoding.target].key
    ids = _keys(table, key)
    Column(table, ",".join(key), ids).refuse(
        np.asarray(ids.is_null()),
        "missing_id",
        "the key is empty. Fill it in, as it is the id of the row's answer.",
    )
    return ids


def checked_keys(table: Table, key: Sequence[str], context: FileContext) -> pa.Array:
    ids = _keys(table, key)
    column = Column(table, ",".join(key), ids)
    first = positions(ids, ids)
    is_repeated = (first >= 0) & (first != np.arange(len(ids)))
    column.refuse(is_repeated, "repeated_id", "the key {} is listed twice. Keep one row for each.")
    context.limits.check("id_bytes", pc.max(pc.binary_length(ids)).as_py() or 0, table.file)
    return ids


def keys_of_rows(table: Table, ids: pa.Array, name: str, encoding: RelatedEncoding) -> pa.Table:
    """Each row's own key, those that it names, and those that others may name it by."""
    own_key, keys = encoding.tables[name].key, {ID: ids}
    for link in encoding.links:
        if link.source == name:
            keys[from_key(link)] = (
                ids if link.columns == own_key else _keys(table, link.columns, len(ids))
            )
        if link.target == name and (column := to_key(link, encoding)) != ID:
            keys[column] = _keys(table, link.to_columns, len(ids))
    return pa.table({column: cells.cast(pa.string()) for column, cells in keys.items()})


def key_columns(name: str, encoding: RelatedEncoding) -> list[str]:
    """The columns of a table's links, at either end, but for a key that is its own alone."""
    ends = [link.columns for link in encoding.links if link.source == name]
    ends += [link.to_columns for link in encoding.links if link.target == name]
    own_key = encoding.tables[name].key
    return list(dict.fromkeys(column for end in ends if end != own_key for column in end))


def lacking_warning(lacking: Sequence[str], context: FileContext) -> Findings:
    detail = f"it lacks the columns {examples(lacking)}, so their values count as missing."
    return context.warning("missing_values", detail) if lacking else NO_FINDINGS


def _keys(table: Table, columns: Sequence[str], rows: int | None = None) -> pa.Array:
    if columns and all(column in table.cells for column in columns):
        return key_text(table, columns)
    return pa.nulls(len(table) if rows is None else rows, pa.string())
