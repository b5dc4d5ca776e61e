"""Parquet."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import all_warnings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import library_errors, quote, unreadable

_MOST_KEY_BYTES = 64


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


def read_parquet(file: IO[bytes], context: FileContext) -> ParsedFile:
    limits, packed = context.limits, file.read()
    with library_errors(context.file, "Parquet"):
        metadata = pq.read_metadata(pa.BufferReader(packed))
        limits.check("columns", metadata.num_columns, context.file)
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        values = sum(chunk.num_values for chunk in chunks)
        limits.check("values", max(values, metadata.num_rows), context.file)
        size = 8 * values + sum(chunk.total_uncompressed_size for chunk in chunks)
        limits.check_expansion(len(packed), size, context.file)
        # Text stays in its dictionary until its full size is known.
        texts = list({c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY"})
        # With no thread of Arrow's at work, none can hold `packed` while the interpreter exits.
        opened = pq.ParquetFile(pa.BufferReader(packed), read_dictionary=texts, pre_buffer=False)
        table = opened.read(use_threads=False)
        table.validate(full=True)
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        size = sum(_text_bytes(chunk) for cells in table.columns for chunk in cells.chunks)
        limits.check_expansion(len(packed), size, context.file)
        if len(set(table.column_names)) < table.num_columns:
            raise unreadable(context.file, "a table", "two columns have the same name")
        simple = dict(zip(table.column_names, map(_simple_cells, table.columns), strict=True))
        cells = dict(_index(table)) | simple
    unusable = {name: str(table[name].type) for name in simple if simple[name] is None}
    cells |= dict.fromkeys(unusable, pa.nulls(len(table), pa.string()))
    warnings = (
        context.warning("column_skipped", f"column {quote(name)} has a type that cannot be used.")
        for name in unusable
    )
    content = Table(context.file, cells, decimal=context.options.decimal or ".", unusable=unusable)
    return ParsedFile("parquet", content, all_warnings(warnings))


def _text_bytes(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and not pa.types.is_primitive(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return _text_bytes(cells.flatten()) if _is_list(cells.type) else 0


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not (
        pa.types.is_map(kind)
    )


def _index(table: pa.Table) -> Iterator[tuple[str, pa.Array]]:
    """pandas keeps an index of evenly spaced numbers in the metadata alone."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and (index["name"] or index["start"] or index["step"] != 1):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(table):
                yield str(index["name"] or "index"), pa.array(numbers, pa.int64())


def _simple_cells(cells: pa.ChunkedArray) -> Cells | None:
    """As a simple type, or as lists of one, if they can be cast to it."""
    if isinstance(cells.type, pa.UuidType):
        return _hex_digits(cells.cast(cells.type.storage_type))
    is_list = _is_list(cells.type)
    kind = _simple_type(cells.type.value_type if is_list else cells.type)
    if kind is None:
        return None
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if pa.types.is_decimal(cells.type):
            return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+$", "")
        simple = cells.cast(pa.list_(kind) if is_list else kind)
        if not pa.types.is_fixed_size_binary(cells.type) or not matches(simple, r"\pC").any():
            return simple
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return _hex_digits(cells.cast(pa.binary()))
    return None


def _hex_digits(cells: pa.ChunkedArray) -> Cells | None:
    """Keys that are a few bytes of one length, such as UUIDs and hashes, as they are printed."""
    shortest, longest = pc.min_max(pc.binary_length(cells)).as_py().values()
    if shortest != longest or (longest or 0) > _MOST_KEY_BYTES:
        return None
    keys = pc.unique(cells).drop_null()
    texts = [str(UUID(bytes=key)) if longest == 16 else key.hex() for key in keys.to_pylist()]
    return pa.array(texts, pa.string()).take(pc.index_in(cells, value_set=keys))


def _simple_type(kind: pa.DataType) -> pa.DataType | None:
    """Booleans, numbers and text are all that the rest of the package has to know."""
    if pa.types.is_dictionary(kind):
        return _simple_type(kind.value_type)
    if pa.types.is_nested(kind):
        return None
    if pa.types.is_float16(kind):
        return pa.float32()
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    return kind if is_number or pa.types.is_boolean(kind) else pa.string()
