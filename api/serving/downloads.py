"""Rows as a CSV, JSON Lines, Parquet or Excel file, written a batch at a time.

All but JSON Lines spread an object such as `probabilities` over columns: `probabilities.cat`.
CSV and Excel have no lists, so there a node's tags are JSON text.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from graphlabel.api.serving.workbooks import write_xlsx
from graphlabel.store.files.tag_lists import TAG_LIST, as_json

FileFormat = Literal["csv", "jsonl", "parquet", "xlsx"]

_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_FORMULA = r"^[=+\-@'\t\r]"
# More than CSV asks for: readers that guess separators or skip comments leave quoted text whole.
_NEEDS_QUOTES = r'[",;\t\r\n]|^[#%\s]|\s$'


def write_csv(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    names = schema.empty_table().flatten().column_names
    yield _csv_lines([pa.array([name]) for name in names])
    for batch in batches:
        columns = pa.table(batch).flatten().columns
        yield _csv_lines([column.combine_chunks() for column in columns])


def write_jsonl(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    for batch in batches:
        yield b"".join(to_json(row) + b"\n" for row in batch.to_pylist())


def write_parquet(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    sink = io.BytesIO()
    with pq.ParquetWriter(sink, schema.empty_table().flatten().schema) as writer:
        for batch in batches:
            writer.write_table(pa.table(batch).flatten())
            yield _drain(sink)
    yield _drain(sink)


class Format(NamedTuple):
    media_type: str
    write: Callable[[pa.Schema, Iterable[pa.RecordBatch]], Iterator[bytes]]


FORMATS: dict[FileFormat, Format] = {
    "csv": Format("text/csv", write_csv),
    "jsonl": Format("application/x-ndjson", write_jsonl),
    "parquet": Format("application/vnd.apache.parquet", write_parquet),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx),
}


def download(
    name: str, file_format: FileFormat, schema: pa.Schema, batches: Iterator[pa.RecordBatch]
) -> StreamingResponse:
    """The first batch is read here, while a failure can still become a status."""
    first = list(islice(batches, 1))
    media_type, write = FORMATS[file_format]
    return StreamingResponse(
        write(schema, chain(first, batches)),
        media_type=media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}.{file_format}"'},
    )


def _drain(sink: io.BytesIO) -> bytes:
    written = sink.getvalue()
    sink.seek(0)
    sink.truncate()
    return written


def _csv_lines(columns: list[pa.Array]) -> bytes:
    # Arrow's own writer quotes either all text or none.
    cells = [_csv_cells(column).fill_null("") for column in columns]
    lines = _joined(pc.binary_join_element_wise(*cells, ","), "\n")
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
    return bytes(whole[0].as_buffer())


def _csv_cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return pc.strftime(column, "%Y-%m-%dT%H:%M:%SZ")
    text = as_json(column) if column.type == TAG_LIST else column.cast(pa.string())
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return text
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER)
    )
    text = pc.if_else(is_formula, _joined("'", text), text)
    quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, _NEEDS_QUOTES), quoted, text)


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
