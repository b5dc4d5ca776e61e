"""Rows as an Excel workbook. Text stays text, and what a sheet cannot hold is refused."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import to_json

from graphlabel.core.errors import InvalidInputError
from graphlabel.store.files.tag_lists import TAG_LIST, as_json

MAX_ROWS = 2**20 - 1
"""Below the row of titles."""
MAX_COLUMNS = 2**14
MAX_CELL_LENGTH = 2**15 - 1
_CHUNK_BYTES = 2**20


def write_xlsx(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """A workbook is an archive, so nothing leaves until the last row is in it."""
    with tempfile.TemporaryDirectory(prefix="graphlabel-") as folder:
        path = Path(folder, "rows.xlsx")
        _write_workbook(path, titles_of(schema), fitting_a_sheet(schema, batches))
        with path.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def convert_to_xlsx(arrow_stream: Path, workbook: Path) -> None:
    """The stream holds what `fitting_a_sheet` gave."""
    with pa.OSFile(str(arrow_stream)) as file, pa.ipc.open_stream(file) as reader:
        _write_workbook(workbook, titles_of(reader.schema), reader)


def titles_of(schema: pa.Schema) -> list[str]:
    return list(schema.empty_table().flatten().column_names)


def check_sheet_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise _too_large(f"A sheet holds {MAX_ROWS:,} rows, and there are more. Filter them")
    if columns > MAX_COLUMNS:
        raise _too_large(
            f"A sheet holds {MAX_COLUMNS:,} columns, and there are {columns:,}. Ask for fewer"
        )


def fitting_a_sheet(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """The batches, until one has something that a workbook would lose."""
    titles, rows = titles_of(schema), 0
    check_sheet_size(rows, len(titles))
    for batch in batches:
        check_sheet_size(rows + len(batch), len(titles))
        for title, column in zip(titles, pa.table(batch).flatten().columns, strict=True):
            if pa.types.is_string(column.type):
                _check_lengths(title, column, rows)
            elif column.type == TAG_LIST:
                _check_lengths(title, pa.chunked_array([as_json(column)]), rows)
        rows += len(batch)
        yield batch


def _check_lengths(title: str, texts: pa.ChunkedArray, rows_before: int) -> None:
    could_be_long = pc.greater(pc.binary_length(texts), MAX_CELL_LENGTH).combine_chunks()
    for row in pc.indices_nonzero(could_be_long).to_pylist():
        # Excel counts an emoji as two characters.
        if len(texts[row].as_py().encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise _too_large(
                f"A cell holds {MAX_CELL_LENGTH:,} characters, and {title!r:.100} is longer in "
                f"row {rows_before + row + 1:,}. Leave it out"
            )


def _too_large(cause: str) -> InvalidInputError:
    return InvalidInputError("too_large_for_xlsx", f"{cause}, or choose csv or parquet.")


def _write_workbook(path: Path, titles: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    from xlsxwriter import Workbook  # Few processes need it.

    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    with Workbook(str(path), options) as book:
        sheet, bold, number = book.add_worksheet("rows"), book.add_format({"bold": True}), 0
        sheet.freeze_panes(1, 0)
        for place, title in enumerate(titles):
            sheet.set_column(place, place, min(max(len(title) + 2, 14), 40))
            sheet.write_string(0, place, title, bold)
        for batch in batches:
            columns = [column.to_pylist() for column in pa.table(batch).flatten().columns]
            for row in zip(*columns, strict=True):
                number += 1
                for place, value in enumerate(row):
                    _write_cell(sheet, number, place, value)


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    """XlsxWriter's own `write` would take some texts for formulas or links."""
    match value:
        case str():
            sheet.write_string(row, column, value)
        case None:
            pass
        case bool():
            sheet.write_boolean(row, column, value)
        case int() | float() if math.isfinite(value):
            sheet.write_number(row, column, value)
        case datetime():
            sheet.write_string(row, column, value.isoformat().replace("+00:00", "Z"))
        case _:
            sheet.write_string(row, column, to_json(value).decode())
