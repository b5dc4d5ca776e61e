"""CSV, TSV and space-separated text."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.numerals import decimal_mark
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.tables.delimited_text import (
    HEAD_LENGTH,
    detect_delimiter,
    quotes_all_text,
    without_comments,
    without_padding,
)
from graphlabel.ingest.formats.tables.sheets import (
    SAMPLE_ROWS,
    find_start,
    usual_width,
    without_empty_margins,
)
from graphlabel.ingest.formats.text import line_at
from graphlabel.ingest.messages import count, library_errors, quote, unreadable

_FORMATS = {",": "csv", ";": "csv", "|": "csv", "\t": "tsv", " ": "space-separated text"}
_MOST_SKIPPED, _LONGEST_SKIP = 1_000_000, 50_000
_NAME_THE_FORMAT = " If rows list a node's neighbours, end the file's name in .adjlist or .sif."

# A cell may hold a whole document.
csv.field_size_limit(2**31 - 1)


def read_delimited(text: str, context: FileContext) -> ParsedFile:
    """Every cell as text. Whether the first row is a header is left open."""
    text = text if text.endswith("\n") else f"{text}\n"
    delimiter = context.options.delimiter or detect_delimiter(text, context.options.label_separator)
    _check_long_lines(text, delimiter, context)
    text, comments = without_comments(text, delimiter)
    text = without_padding(text, delimiter)
    with library_errors(context.file, _FORMATS[delimiter]):
        text, start, width, titles = _from_first_row(text, delimiter)
    context.limits.check("columns", width, context.file)
    # An empty line costs a whole row of cells, however short it is.
    context.limits.check("document_cells", text.count("\n\n") * width - len(text), context.file)
    _check_quotes(text, delimiter, start, context)
    sheet, skipped_lines = _parse(text, delimiter, start, width, context)
    sheet, hashed_rows = _without_hashed_rows(without_empty_margins(sheet))
    table = replace(sheet, decimal=context.options.decimal or _decimal(sheet, delimiter))
    return ParsedFile(_FORMATS[delimiter], table, comments + titles + skipped_lines + hashed_rows)


def _check_long_lines(text: str, delimiter: str, context: FileContext) -> None:
    """A line of millions of cells is refused before any step makes a list of them."""
    most, position = context.limits.max_columns, 0
    while delimiter != " " and position < len(text):
        start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
        separators = text[start:end].partition('"')[0].count(delimiter)
        if separators > most:
            # A cell in quotes may have opened on an earlier line.
            if text.count('"', 0, start) % 2:
                return
            row = f"{context.file}, row {line_at(text, start)},"
            context.limits.check("columns", separators + 1, row)
        # No line that is stepped over is long enough.
        position = end + most


def _from_first_row(text: str, delimiter: str) -> tuple[str, int, int, Findings]:
    """The text from the table's first row on, the number of rows above that, and its width."""
    stripped = text.lstrip("\n")
    blank = len(text) - len(stripped)
    head = stripped[: stripped.find("\n", HEAD_LENGTH) + 1 or None]
    reader = csv.reader(io.StringIO(head), delimiter=delimiter)
    rows, ends = [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    if not rows:
        return "", blank, 1, NO_FINDINGS
    start, findings = find_start(rows)
    if start:
        stripped = stripped.split("\n", ends[start])[-1]
    first, *body = [row for row in rows[start:] if any(row)] or [[""]]
    if body and all(len(row) == len(first) + 1 for row in body):
        if not any(row[-1].strip() for row in body):
            return (
                stripped.replace("\n", f"{delimiter}\n", 1),
                blank + start,
                len(first) + 1,
                findings,
            )
        is_matrix = first[: len(body)] == [row[0] for row in body]
        if is_matrix or _has_row_names(stripped, body):
            return delimiter + stripped, blank + start, len(first) + 1, findings
    is_header = column_names.count_usual(first) or len(body) < 2
    width = len(first) if is_header else usual_width(rows[start:])
    return stripped, blank + start, width, findings


def _has_row_names(text: str, body: list[list[str]]) -> bool:
    """R's write.table starts each row with its name, and gives that column no title."""
    leading = [row[0] for row in body]
    is_counted = leading == [str(number + 1) for number in range(len(body))]
    is_quoted = all(line.startswith('"') for line in text[:HEAD_LENGTH].split("\n", 2)[:2])
    return len(set(leading)) == len(leading) and (is_quoted or (is_counted and len(body) > 9))


def _check_quotes(text: str, delimiter: str, start: int, context: FileContext) -> None:
    """A quote that is never closed would swallow the rows after it."""
    if '"' not in text:
        return
    edge = rf"\n{re.escape(delimiter)}"
    closed = rf'"(?:[^"]++|"")*+"(?= *[{edge}])|"(?:[^"\n]++|"")*+"'
    sound = re.match(rf'(?:[^"]++|(?<=[^{edge}])"|{closed})*+', text)
    if sound and sound.end() < len(text):
        raise InvalidInputError(
            "unclosed_quote",
            f"{context.file}, row {start + line_at(text, sound.end())}: a quote opens a cell and "
            'does not close it. Close it, or put the cell in quotes and write this one as "".',
        )


def _parse(
    text: str, delimiter: str, start: int, width: int, context: FileContext
) -> tuple[Table, Findings]:
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def skip_or_stop(row: pyarrow.csv.InvalidRow) -> str:
        has_data = row.text.strip(f' \t"{delimiter}') and row.text.lstrip()[:1] not in "#%"
        run_start = skipped[-_LONGEST_SKIP] if len(skipped) >= _LONGEST_SKIP else None
        is_endless = len(skipped) > _MOST_SKIPPED or run_start == row.number - 1 - _LONGEST_SKIP
        if has_data or is_endless:
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    columns = [str(position) for position in range(width)]
    # A block must hold a whole row. Small ones are quicker, unless columns are many.
    block_size = (32 if width > 4 or '"' in text else 4) << 20
    with library_errors(context.file, _FORMATS[delimiter]):
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader((text or "\n").encode()),
                # With threads, a faulty row's number is not known.
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=block_size, column_names=columns
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values='"' in text,
                    ignore_empty_lines=False,
                    invalid_row_handler=skip_or_stop,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(columns, pa.string()),
                    null_values=["NA"],
                    strings_can_be_null=quotes_all_text(text, delimiter),
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid as error:
            if not ragged and "straddl" in str(error):
                raise unreadable(
                    context.file, "a table", f"a row is longer than {block_size >> 20} MiB"
                ) from None
            if not ragged:
                raise
            row, could_be_lists = (
                ragged[0],
                context.part in ("edges", "graph") and delimiter in " \t",
            )
            raise InvalidInputError(
                "ragged_row",
                f"{context.file}, row {start + row.number}: {quote(row.text)} has "
                f"{count(row.actual_columns, 'field')} where the table has {width}. Give every "
                f"row the same number, and put quotes around cells that hold {quote(delimiter)}."
                + _NAME_THE_FORMAT
                * could_be_lists,
            ) from None
    numbers = np.arange(len(table) + len(skipped), dtype=np.int32) + start + 1
    findings = NO_FINDINGS
    if skipped:
        numbers = np.delete(numbers, skipped)
        findings = note(f"Skipped {count(len(skipped), 'line')} of comment or empty space.")
    cells = by_position(column.fill_null("") for column in table.columns)
    return Table(context.file, cells, None, numbers, escaped=True, is_sheet=True), findings


def _without_hashed_rows(sheet: Table) -> tuple[Table, Findings]:
    """Among numbered nodes, `#3,4` is a row that someone switched off."""
    leading = sheet.cells["0"]
    hashed = matches(leading, "^#")
    hashed[:1] = False
    if not hashed.any() or not (matches(leading, r"^\d+$") | hashed)[1:].all() or hashed[1:].all():
        return sheet, NO_FINDINGS
    skipped = count(int(hashed.sum()), "row")
    return sheet.only_rows(~hashed), note(f"Skipped {skipped} that began with #.")


def _decimal(sheet: Table, delimiter: str) -> str | None:
    columns = list(sheet.cells.values())[:50]
    sample = pa.array([cell for cells in columns for cell in cells[:200].to_pylist()], pa.string())
    if shown := decimal_mark(sample):
        return shown
    has_commas = matches(sample, r"^[+-]?\d+,\d{3}$").any()
    if delimiter == ";":
        return "," if has_commas else None
    return None if has_commas and delimiter != "," else "."
