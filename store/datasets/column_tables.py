"""Typed columns as an Arrow table, whose fields say what kind each column is."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.data.columns import CategoryColumn, Column, NumberColumn, TextColumn

_DESCRIPTION = b"graphlabel"


def to_table(columns: Sequence[Column]) -> pa.Table:
    """A text's vectors are left out: they depend on the job's encoder."""
    arrays, fields = [], []
    for column in columns:
        array, description = _stored_form(column)
        arrays.append(array)
        metadata = {_DESCRIPTION: json.dumps(description)}
        fields.append(pa.field(column.name, array.type, metadata=metadata))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def to_columns(table: pa.Table) -> tuple[Column, ...]:
    return tuple(map(_restored, table.schema, table.columns))


def _stored_form(column: Column) -> tuple[pa.Array, dict[str, Any]]:
    if isinstance(column, NumberColumn):
        return pa.array(column.values), {"kind": column.kind}
    if isinstance(column, CategoryColumn):
        return pa.array(column.codes), {"kind": "category", "categories": column.categories}
    return pa.array(column.texts, pa.large_string()), {"kind": "text"}


def _restored(field: pa.Field, cells: pa.ChunkedArray) -> Column:
    description = json.loads(field.metadata[_DESCRIPTION])
    if description["kind"] == "text":
        return TextColumn(field.name, cells.to_pylist())
    # Arrow's own buffers are read-only.
    values = np.array(cells.to_numpy())
    if description["kind"] == "category":
        return CategoryColumn(field.name, tuple(description["categories"]), values)
    return NumberColumn(field.name, description["kind"], values)
