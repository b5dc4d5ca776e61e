"""Excel workbooks."""

import warnings
from itertools import islice
from typing import IO, Any

import numpy as np
import openpyxl
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import spell
from graphlabel.ingest.content.numerals import decimal_mark
from graphlabel.ingest.content.records import text_length
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.messages import count, examples, library_errors, quote
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.roles.header import SAMPLE_ROWS, find_start, tidy

_EXCEL_ROWS = 1 << 20

# It warns of every style and extension that it does not keep.
warnings.filterwarnings("ignore", module="openpyxl")


def read_xlsx(file: IO[bytes], reading: Reading) -> Table:
    reading.format = "xlsx"
    with library_errors(reading.file, "an Excel workbook"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        values = _read_sheet(_choose_sheet(book, reading), reading)
    # Numbers that were typed as text may have a decimal comma. The others are spelled to match.
    texts = [cell for row in values[:200] for cell in row[:50] if isinstance(cell, str)]
    decimal = reading.options.decimal or decimal_mark(pa.array(texts, pa.string())) or "."
    width = max(map(len, values), default=0) or 1
    reading.limits.check("document_cells", width * len(values), reading.file)
    rows = [[_spell(cell, decimal) for cell in row] + [""] * (width - len(row)) for row in values]
    start = find_start(rows[:SAMPLE_ROWS])
    if start:
        reading.note(f"Skipped {count(start, 'row')} above the table.")
    columns = (pa.array([row[at] for row in rows[start:]], pa.string()) for at in range(width))
    numbers = np.arange(start, len(rows)) + 1
    return tidy(Table(reading.file, by_position(columns), None, numbers, decimal=decimal))


def _spell(cell: object, decimal: str) -> str:
    text = spell(cell) or ""
    return text.replace(".", decimal) if isinstance(cell, float) else text


def _choose_sheet(book: Any, reading: Reading) -> Any:
    """The one that the options name, else the one named after the part, else the likeliest."""
    reading.limits.check("files", len(book.worksheets), f"The number of sheets in {reading.file}")
    wanted = reading.options.sheet or reading.part
    for sheet in book.worksheets:
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
        if sheet.title.casefold() == wanted.casefold():
            return sheet
    sheets = examples(book.sheetnames)
    if reading.options.sheet:
        detail = f"{reading.file} has no sheet {quote(wanted)}. It has {sheets}."
        raise InvalidInputError("unknown_sheet", detail)
    chosen = max(book.worksheets, key=lambda sheet: _likelihood(sheet, reading))
    if len(book.worksheets) > 1:
        reading.warn(
            "sheet_chosen",
            f"only the sheet {quote(chosen.title)} was read. "
            f"The option sheet chooses among {sheets}.",
        )
    return chosen


def _likelihood(sheet: Any, reading: Reading) -> tuple[bool, bool, int]:
    top = islice(sheet.iter_rows(values_only=True), SAMPLE_ROWS)
    cells = [str(cell)[:200] for row in top for cell in row[:50] if cell is not None]
    usual = names.SOURCE if reading.part in ("edges", "graph") else names.ID
    return sheet.sheet_state == "visible", bool(names.find(cells, usual)), len(cells)


def _read_sheet(sheet: Any, reading: Reading) -> list[list[object]]:
    rows, cells, letters = [], 0, 0
    for values in islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS):
        cells += len(values)
        reading.limits.check("document_cells", cells, reading.file)
        row = list(values)
        while row and row[-1] in (None, ""):
            row.pop()
        letters += text_length(row)
        reading.limits.check("document_bytes", letters, reading.file)
        is_comment = len(row) == 1 and str(row[0]).startswith("# ")
        rows.append([] if is_comment else row)
    while rows and not rows[-1]:
        rows.pop()
    return rows
