"""Excel workbooks."""

import warnings
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.numerals import decimal_mark
from graphlabel.ingest.content.records import text_length
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.formats.format import ParsedFile, ParsedTable, TableFilter
from graphlabel.ingest.formats.tables.sheets import SAMPLE_ROWS, find_start, without_empty_margins
from graphlabel.ingest.messages import examples, library_errors, quote

_EXCEL_ROWS = 1 << 20

# It warns of every style and extension that it does not keep.
warnings.filterwarnings("ignore", module="openpyxl")


class _EscapeKeepingReader(ExcelReader):  # type: ignore[misc]
    """openpyxl undoes half of a text's escapes, after which the rest cannot be told from text."""

    def read_strings(self) -> None:
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as strings:
                for _, element in iterparse(strings):
                    if element.tag.endswith("}si"):
                        self.shared_strings.append(Text.from_tree(element).content)
                        element.clear()


def is_xlsx(members: list[str]) -> bool:
    return "xl/workbook.xml" in members


def read_xlsx(file: IO[bytes], context: FileContext) -> ParsedFile:
    with library_errors(context.file, "an Excel workbook"):
        book = _open_workbook(file, context)
        sheet, choice = _choose_sheet(book, context)
        choice += Findings(sheets=tuple(each.title for each in book.worksheets))
        values = _read_sheet(sheet, context)
    table, titles = _to_table(values, context)
    return ParsedFile("xlsx", table, choice + titles)


def read_every_sheet(
    file: IO[bytes], context: FileContext, is_wanted: TableFilter
) -> list[ParsedTable]:
    """Each sheet that is not empty, or only the one that the option `sheet` names."""
    tables, cells = [], 0
    with library_errors(context.file, "an Excel workbook"):
        book = _open_workbook(file, context)
    for sheet in [_choose_sheet(book, context)[0]] if context.options.sheet else book.worksheets:
        is_alone = len(book.worksheets) == 1
        if not is_alone and not is_wanted(sheet.title):
            continue
        with library_errors(context.file, "an Excel workbook"):
            values = _read_sheet(sheet, context)
        cells += len(values) * max(map(len, values), default=0)
        context.limits.check("document_cells", cells, context.file)
        if values:
            table, titles = _to_table(values, context)
            tables.append(ParsedTable(None if is_alone else sheet.title, "xlsx", table, titles))
    return tables


def _open_workbook(file: IO[bytes], context: FileContext) -> Any:
    reader = _EscapeKeepingReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read()
    sheets = reader.wb.worksheets
    context.limits.check("files", len(sheets), f"The number of sheets in {context.file}")
    for sheet in sheets:
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
    return reader.wb


def _to_table(values: list[list[object]], context: FileContext) -> tuple[Table, Findings]:
    # Numbers that were typed as text may have a decimal comma. The others are spelled to match.
    texts = [cell for row in values[:200] for cell in row[:50] if isinstance(cell, str)]
    decimal = context.options.decimal or decimal_mark(pa.array(texts, pa.string())) or "."
    width = max(map(len, values), default=0) or 1
    context.limits.check("document_cells", width * len(values), context.file)
    rows = [[_spell(cell, decimal) for cell in row] + [""] * (width - len(row)) for row in values]
    start, titles = find_start(rows[:SAMPLE_ROWS])
    columns = (pa.array([row[at] for row in rows[start:]], pa.string()) for at in range(width))
    numbers = np.arange(start, len(rows)) + 1
    table = Table(context.file, by_position(columns), None, numbers, decimal=decimal, is_sheet=True)
    return without_empty_margins(table), titles


def _spell(cell: object, decimal: str) -> str:
    if isinstance(cell, str):
        # Control characters are stored as _x000D_, and an emoji may be two such halves.
        halves = unescape(cell).encode("utf-16", "surrogatepass") if "_x" in cell else None
        return halves.decode("utf-16", "replace") if halves else cell
    if isinstance(cell, int | float) and 1e15 <= abs(cell) < 1e300:
        # Excel keeps 15 digits. Spelled as it shows them, they are not taken for a whole id.
        return f"{cell:.14E}".replace(".", decimal)
    text = value_as_text(cell) or ""
    return text.replace(".", decimal) if isinstance(cell, float) else text


def _choose_sheet(book: Any, context: FileContext) -> tuple[Any, Findings]:
    """The one that the options name, else the one named after the part, else the likeliest."""
    wanted = context.options.sheet or context.part
    for sheet in book.worksheets:
        if sheet.title.casefold() == wanted.casefold():
            return sheet, NO_FINDINGS
    sheets = examples(book.sheetnames)
    if context.options.sheet:
        detail = f"{context.file} has no sheet {quote(wanted)}. It has {sheets}."
        raise InvalidInputError("unknown_sheet", detail)
    chosen = max(book.worksheets, key=lambda sheet: _likelihood(sheet, context))
    if len(book.worksheets) == 1:
        return chosen, NO_FINDINGS
    return chosen, context.warning(
        "sheet_chosen",
        f"only the sheet {quote(chosen.title)} was read. The option sheet chooses among {sheets}. "
        "If they are related tables, send the workbook as tables.",
    )


def _likelihood(sheet: Any, context: FileContext) -> tuple[bool, bool, int]:
    top = islice(sheet.iter_rows(values_only=True), SAMPLE_ROWS)
    cells = [str(cell)[:200] for row in top for cell in row[:50] if cell is not None]
    usual = column_names.SOURCE if context.part in ("edges", "graph") else column_names.ID
    return sheet.sheet_state == "visible", bool(column_names.find(cells, usual)), len(cells)


def _read_sheet(sheet: Any, context: FileContext) -> list[list[object]]:
    rows, cells, letters = [], 0, 0
    for values in islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS):
        cells += len(values)
        context.limits.check("document_cells", cells, context.file)
        row = list(values)
        while row and row[-1] in (None, ""):
            row.pop()
        letters += text_length(row)
        context.limits.check("document_bytes", letters, context.file)
        is_comment = len(row) == 1 and str(row[0]).startswith("# ")
        rows.append([] if is_comment else row)
    while rows and not rows[-1]:
        rows.pop()
    return rows
