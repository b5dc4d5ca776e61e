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
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.numerals import decimal_mark
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.formats.text import line_at
from graphlabel.ingest.messages import count, library_errors, quote
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.roles.header import SAMPLE_ROWS, find_start, tidy, usual_width

_FORMATS = {",": "csv", ";": "csv", "|": "csv", "\t": "tsv", " ": "space-separated text"}
# `#python` may be a node, so a comment's mark is followed by a space or another mark.
_COMMENT = r"(?:[#%](?:[ #%][^\n]*)?|// [^\n]*|sep=.|```\w*)(?=\n)"
_MARKS = "\t;,|"
_HEAD = 1 << 20
_MOST_SKIPPED = 1_000_000

# A cell may hold a whole document.
csv.field_size_limit(2**31 - 1)


def read_delimited(text: str, reading: Reading) -> Table:
    """Every cell as text. Whether the first row is a header is left open."""
    text = text if text.endswith("\n") else f"{text}\n"
    delimiter = reading.options.delimiter or _detect_delimiter(text)
    reading.format = _FORMATS[delimiter]
    text = _without_padding(_without_comments(text, delimiter, reading), delimiter)
    with library_errors(reading.file, reading.format):
        text, start, width = _from_first_row(text, delimiter, reading)
    reading.limits.check("columns", width, reading.file)
    # An empty line costs a whole row of cells, however short it is.
    reading.limits.check("document_cells", text.count("\n\n") * width - len(text), reading.file)
    _check_quotes(text, delimiter, start, reading)
    sheet = _without_hashed_rows(tidy(_parse(text, delimiter, start, width, reading)), reading)
    return replace(sheet, decimal=reading.options.decimal or _decimal(sheet, delimiter))


def _sample_lines(text: str) -> list[str]:
    lines = re.finditer(rf"(?m)^(?!{_COMMENT})[^\S\n]*+\S.*", text)
    return [line[0][:_HEAD] for line in islice(lines, SAMPLE_ROWS)]


def _detect_delimiter(text: str) -> str:
    lines = [re.sub(r'"[^"]*"|[^\t;,|"]{99,}', "text", line)[:300] for line in _sample_lines(text)]
    if not lines or (names.plain(lines[0]) in names.ID and lines[0].replace("_", "").isalpha()):
        return ","

    def titles_between(mark: str) -> int:
        return max(names.count_usual(line.split(mark)) * (mark in line) for line in lines[:10])

    # Names hold spaces, so a space separates only where nothing else does.
    common = [mark for mark in _MARKS if 2 * sum(mark in line for line in lines) > len(lines)]
    named = [mark for mark in _MARKS if titles_between(mark) > (mark not in common)]
    marks = named or common or [" "]
    if len(marks) == 1:
        return marks[0]
    # Cells often hold commas, and hardly ever tabs.
    if marks[0] == "\t" and all(re.search(r"[^;,|]\t", line) for line in lines):
        return "\t"
    from clevercsv import Detector  # Slow to import, and few files get this far.

    shapes = re.sub(r"[^\d\s;,|.-]+", "a", "\n".join(lines))
    dialect = Detector().detect(shapes, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter in marks else marks[0]


def _quoted(delimiter: str) -> str:
    return rf'(?<![^\n {re.escape(delimiter)}])"(?:[^"]++|"")*+"'


def _outside_quotes(pattern: str, replacement: str, text: str, delimiter: str) -> str:
    if '"' not in text:
        return re.sub(pattern, replacement, text)
    either = rf"({_quoted(delimiter)})|{pattern}"
    return re.sub(either, lambda match: match[1] or replacement, text)


def _without_comments(text: str, delimiter: str, reading: Reading) -> str:
    """Comments become empty lines, so that rows keep their numbers."""
    leading = re.match(rf"(?:(?:{_COMMENT})?\n)*+", text)
    head, body = (text[: leading.end()], text[leading.end() :]) if leading else ("", text)
    blanks = "\n" * head.count("\n")
    # numpy and SNAP write the header as the last comment.
    last = head.rstrip("\n").rpartition("\n")[2].lstrip("#% ")
    titles, first = (line.split(delimiter.strip(" ") or None) for line in (last, _first_line(body)))
    is_header = len(titles) == len(first) and not names.count_usual(first)
    if is_header and (names.count_usual(titles) > 1 or names.find(titles[:1], ("id", "nodeid"))):
        blanks = f"{blanks[1:]}{last}\n"
    elif head.strip():
        reading.note("Skipped the comments above the table.")
    if any(mark[0] in body and f"\n{mark}" in body for mark in ("#", "%", "//", "```")):
        bare = _outside_quotes(rf"(?<=\n){_COMMENT}", "", body, delimiter)
        if len(bare) < len(body):
            reading.note("Skipped comment lines in the table.")
        body = bare
    return blanks + body


def _first_line(text: str) -> str:
    return text[:_HEAD].lstrip("\n").partition("\n")[0]


def _without_alignment(text: str) -> str:
    """A run of spaces is one separator, unless each stands beside an empty cell."""
    bare = re.sub(_quoted(" "), "text", text) if '"' in text else text
    first, *lines = _sample_lines(bare) or [""]
    gaps = first.count(" ")
    if first.split(" ") == first.split() and all(line.count(" ") == gaps for line in lines):
        rows = bare.strip("\n").count("\n") + 1
        if bare.count(" ") == gaps * rows and "\t" not in bare:
            return text
    text = _outside_quotes(r"[ \t]{2,}|\t", " ", text, " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")


def _without_padding(text: str, delimiter: str) -> str:
    """Spaces that lay a file out are dropped. Those that only some cells have are theirs."""
    if delimiter == " ":
        return _without_alignment(text)
    lines = [re.sub(r'"[^"]*"', '""', line) for line in _sample_lines(text)]
    mark = re.escape(delimiter)
    rows = [line for line in lines if delimiter in line]
    body = "\n".join(rows[len(rows) > 2 :])
    if f"{delimiter} " in body and not re.search(rf"{mark}[^ \n]", body):
        text = _outside_quotes(rf"(?<! ) *+{mark} *+", delimiter, text, delimiter)
    if len(lines) > 1 and all(line.endswith(" ") for line in lines):
        text = re.sub(r"(?<! ) ++\n", "\n", text)
    return text


def _from_first_row(text: str, delimiter: str, reading: Reading) -> tuple[str, int, int]:
    """The text from the table's first row on, the number of rows above that, and its width."""
    stripped = text.lstrip("\n")
    blank = len(text) - len(stripped)
    head = stripped[: stripped.find("\n", _HEAD) + 1 or None]
    reader = csv.reader(io.StringIO(head), delimiter=delimiter)
    rows, ends = [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    if not rows:
        return "", blank, 1
    start = find_start(rows)
    if start:
        reading.note(f"Skipped {count(start, 'row')} above the table.")
        stripped = stripped.split("\n", ends[start])[-1]
    first, *body = [row for row in rows[start:] if any(row)] or [[""]]
    if body and all(len(row) == len(first) + 1 for row in body):
        if not any(row[-1].strip() for row in body):
            return stripped.replace("\n", f"{delimiter}\n", 1), blank + start, len(first) + 1
        if _has_row_names(stripped, body):
            return delimiter + stripped, blank + start, len(first) + 1
    is_header = names.count_usual(first) or len(body) < 2
    return stripped, blank + start, len(first) if is_header else usual_width(rows[start:])


def _has_row_names(text: str, body: list[list[str]]) -> bool:
    """R's write.table starts each row with its name, and gives that column no title."""
    leading = [row[0] for row in body]
    is_counted = leading == [str(number + 1) for number in range(len(body))]
    is_quoted = all(line.startswith('"') for line in text[:_HEAD].split("\n", 2)[:2])
    return len(set(leading)) == len(leading) and (is_quoted or (is_counted and len(body) > 9))


def _check_quotes(text: str, delimiter: str, start: int, reading: Reading) -> None:
    """A quote that is never closed would swallow the rows after it."""
    if '"' not in text:
        return
    edge = rf"\n{re.escape(delimiter)}"
    closed = rf'"(?:[^"]++|"")*+"(?= *[{edge}])|"(?:[^"\n]++|"")*+"'
    sound = re.match(rf'(?:[^"]++|(?<=[^{edge}])"|{closed})*+', text)
    if sound and sound.end() < len(text):
        raise InvalidInputError(
            "unclosed_quote",
            f"{reading.file}, row {start + line_at(text, sound.end())}: a quote opens a cell and "
            'does not close it. Close it, or put the cell in quotes and write this one as "".',
        )


def _parse(text: str, delimiter: str, start: int, width: int, reading: Reading) -> Table:
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def skip_or_stop(row: pyarrow.csv.InvalidRow) -> str:
        has_data = row.text.strip(f' \t"{delimiter}') and row.text.lstrip()[:1] not in "#%"
        if has_data or len(skipped) > _MOST_SKIPPED:
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    columns = [str(position) for position in range(width)]
    # A block must hold a whole row. Small ones are quicker, unless columns are many.
    block_size = (32 if width > 4 or '"' in text else 4) << 20
    with library_errors(reading.file, reading.format):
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
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string())),
            )
        except pa.ArrowInvalid:
            if not ragged:
                raise
            row = ragged[0]
            raise InvalidInputError(
                "ragged_row",
                f"{reading.file}, row {start + row.number}: {quote(row.text)} has "
                f"{count(row.actual_columns, 'field')} where the table has {width}. Give every "
                f"row the same number, and put quotes around cells that hold {quote(delimiter)}.",
            ) from None
    if skipped:
        reading.note(f"Skipped {count(len(skipped), 'line')} of comment or empty space.")
    numbers = np.arange(len(table) + len(skipped), dtype=np.int32) + start + 1
    cells = by_position(table.columns)
    return Table(
        reading.file, cells, None, np.delete(numbers, skipped) if skipped else numbers, escaped=True
    )


def _without_hashed_rows(sheet: Table, reading: Reading) -> Table:
    """Among numbered nodes, `#3,4` is a row that someone switched off."""
    leading = sheet.cells["0"]
    hashed = matches(leading, "^#")
    hashed[:1] = False
    if not hashed.any() or not (matches(leading, r"^\d+$") | hashed)[1:].all() or hashed[1:].all():
        return sheet
    reading.note(f"Skipped {count(int(hashed.sum()), 'row')} that began with #.")
    return sheet.keep(~hashed)


def _decimal(sheet: Table, delimiter: str) -> str | None:
    columns = list(sheet.cells.values())[:50]
    sample = pa.array([cell for cells in columns for cell in cells[:200].to_pylist()], pa.string())
    if shown := decimal_mark(sample):
        return shown
    has_commas = matches(sample, r"^[+-]?\d+,\d{3}$").any()
    if delimiter == ";":
        return "," if has_commas else None
    return None if has_commas and delimiter != "," else "."
