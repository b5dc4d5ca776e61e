"""Excel workbooks."""

import warnings
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import openpyxl
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.cells import spell
from graphlabel.ingest.content import Table, by_position
from graphlabel.ingest.header import SAMPLE_ROWS, find_start, tidy
from graphlabel.ingest.messages import count, examples, library_errors, quote
from graphlabel.ingest.reading import Reading

_EXCEL_ROWS = 1 << 20

# It warns of every style and extension that it does not keep.
warnings.filterwarnings("ignore", module="openpyxl")


def read_xlsx(file: IO[bytes], reading: Reading) -> Table:
    reading.format = "xlsx"
    with library_errors(reading.file, "an Excel workbook"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        rows: list[list[str]] = []
        for sheet in _sheets(book, reading):
            rows = _read_sheet(sheet, reading)
            if any(rows):
                if len(book.worksheets) > 1:
                    reading.warn(
                        "sheet_chosen",
                        f"only the sheet {quote(sheet.title)} was read. The option sheet "
                        f"chooses among {examples(book.sheetnames)}.",
                    )
                break
    width = max(map(len, rows), default=0) or 1
    reading.limits.check("document_cells", width * len(rows), reading.file)
    rows = [row + [""] * (width - len(row)) for row in rows]
    start = find_start(rows[:SAMPLE_ROWS])
    if start:
        reading.note(f"Skipped {count(start, 'row')} above the table.")
    columns = (pa.array([row[at] for row in rows[start:]], pa.string()) for at in range(width))
    table = Table(reading.file, by_position(columns), None, np.arange(start, len(rows)) + 1)
    return replace(tidy(table), decimal=reading.options.decimal or ".")


def _sheets(book: Any, reading: Reading) -> list[Any]:
    """The sheet that the options name, else the one named after the part, else every one."""
    wanted = reading.options.sheet or reading.part
    named = [sheet for sheet in book.worksheets if sheet.title.casefold() == wanted.casefold()]
    if reading.options.sheet and not named:
        raise InvalidInputError(
            "unknown_sheet",
            f"{reading.file} has no sheet {quote(wanted)}. It has {examples(book.sheetnames)}.",
        )
    return named or [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _read_sheet(sheet: Any, reading: Reading) -> list[list[str]]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    rows, cells = [], 0
    for values in islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS):
        cells += len(values)
        reading.limits.check("document_cells", cells, reading.file)
        row = [spell(value) or "" for value in values]
        while row and not row[-1]:
            row.pop()
        rows.append([] if row and row[0].startswith("# ") and len(row) == 1 else row)
    while rows and not rows[-1]:
        rows.pop()
    return rows
