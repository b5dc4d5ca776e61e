"""A SQLite column as cells of one type. SQLite lets each of its cells have any type."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import as_text, matches, value_as_text
from graphlabel.ingest.content.records import to_cells
from graphlabel.ingest.content.tables import Cells

MOST_KEY_BYTES = 32
"""Binary cells up to this size may be keys, such as UUIDs and hashes."""


def to_chunk(values: Sequence[Any], is_key: bool) -> pa.Array:
    """A chunk of nothing but binary data keeps that type, with empty cells."""
    with suppress(pa.ArrowException, OverflowError):
        chunk = pa.array(values)
        if not pa.types.is_binary(chunk.type):
            return chunk
    texts = [
        _binary_as_text(v, is_key) if isinstance(v, bytes) else value_as_text(v) for v in values
    ]
    return pa.array(texts, pa.string()) if any(texts) else pa.nulls(len(values), pa.binary())


def _binary_as_text(value: bytes, is_key: bool) -> str | None:
    if not is_key or not 0 < len(value) <= MOST_KEY_BYTES:
        return None
    return str(UUID(bytes=value)) if len(value) == 16 else value.hex()


def to_column(chunks: list[pa.Array], declared_type: str) -> Cells | None:
    """None if it holds binary data alone."""
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if types == {pa.binary()}:
        return None
    cells = _of_one_type(chunks, types - {pa.binary()})
    if "bool" in declared_type and pa.types.is_integer(cells.type):
        return (
            cells.cast(pa.bool_()) if set(pc.unique(cells).to_pylist()) <= {0, 1, None} else cells
        )
    if "json" in declared_type and pa.types.is_string(cells.type):
        return _json_lists(cells)
    return cells


def _of_one_type(chunks: list[pa.Array], types: set[pa.DataType]) -> Cells:
    if types and pa.string() not in types:
        common = pa.float64() if pa.float64() in types else pa.int64()
        # The cast fails for a whole number that a float would round.
        with suppress(pa.ArrowInvalid):
            return pa.chunked_array([chunk.cast(common) for chunk in chunks]).combine_chunks()
    return pa.chunked_array([as_text(chunk) for chunk in chunks], pa.string())


def _json_lists(cells: Cells) -> Cells:
    if matches(cells.drop_null(), r"^\s*(\[|null\s*$)").all():
        with suppress(ValueError, RecursionError):
            return to_cells([text and json.loads(text) for text in cells.to_pylist()])
    return cells
