"""Where a table starts in a sheet of text, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import is_among, matches
from graphlabel.ingest.content.numerals import MISSING, is_number
from graphlabel.ingest.content.tables import Table, by_position, to_mask
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.reading import Reading

SAMPLE_ROWS = 60
_PREAMBLE_ROWS = 20
_SAMPLE_COLUMNS = 40


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The most common number of fields. Later rows win a tie, as titles come first."""
    widths = Counter(len(row) for row in reversed(rows) if _filled(row))
    return widths.most_common(1)[0][0] if widths else 0


def find_start(rows: Sequence[Sequence[str]]) -> int:
    """How many of a sheet's first rows are a title or notes above its table."""
    used = [index for index, row in enumerate(rows) if _filled(row)][:_PREAMBLE_ROWS]
    width = usual_width(rows)
    starts = [index for index in used if len(rows[index]) == width]
    for index in starts:
        row = rows[index]
        usual = names.count_usual(row)
        stands_out = all(
            _filled(line) < _filled(row) or len(line) != width for line in rows[:index]
        )
        if usual > 1 or (usual and stands_out and _filled(row) > 1):
            return index
    for index in starts:
        above = [rows[earlier] for earlier in used if earlier < index]
        is_set_apart = not _filled(rows[index - 1]) or _is_numbers(rows[index])
        is_below_titles = all(_is_title(row, width, is_set_apart) for row in above)
        if above and is_below_titles and not _is_title(rows[index], width, True):
            return index
    return used[0] if used else 0


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_numbers(row: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[\d.,eE+-]+", cell) for cell in row)


def _is_title(row: Sequence[str], width: int, is_set_apart: bool) -> bool:
    """Words that do not fit the table. A row that could be damaged data is no title."""
    if not re.search(r"[^\W\d]{2}", row[0]) or names.count_usual(row) > 1:
        return False
    is_phrase = _filled(row) == 1 and " " in row[0].strip()
    if is_set_apart:
        return len(row) != width or is_phrase or _filled(row) == 1 < width - 1
    return is_phrase and (len(row) != width or width > 2)


def tidy(sheet: Table) -> Table:
    """Without empty rows, and without the empty columns beside the table."""
    blank = np.ones(len(sheet), bool)
    for cells in sheet.cells.values():
        if blank.any():
            blank &= to_mask(pc.equal(pc.utf8_trim_whitespace(cells), ""))
    columns = list(sheet.keep(~blank).cells.values())
    for side in (0, -1):
        while len(columns) > 2 and not pc.max(pc.binary_length(columns[side])).as_py():
            columns.pop(side)
    return replace(sheet.keep(~blank), cells=by_position(columns))


def settle_header(sheet: Table, reading: Reading) -> Table:
    first = [str(cells[0]) for cells in sheet.cells.values()]
    header = reading.options.header
    if header is None:
        header = _has_header(sheet, first, reading)
    sheet = _without_totals(sheet, reading)
    if not header:
        return replace(sheet, header=False)
    titles = [cell.strip() or f"Unnamed: {index}" for index, cell in enumerate(first)]
    title, times = Counter(titles).most_common(1)[0]
    if times > 1:
        raise InvalidInputError(
            "repeated_column",
            f"{sheet.file}, {sheet.row(0)}: {times} columns are named {quote(title)}. "
            "Rename them, or set the option header to false if this row is data.",
        )
    # Files that were joined end to end repeat their header.
    repeats = _equal_to_first(sheet, first)
    if repeats.sum() > 1:
        reading.note(f"Skipped {count(int(repeats.sum()) - 1, 'repeat')} of the header.")
    body = sheet.keep(~repeats)
    # A header of 0, 1, 2 says no more than the positions do.
    cells = dict(zip(titles, body.cells.values(), strict=True))
    return replace(body, cells=cells, header=titles != sheet.names)


def _equal_to_first(sheet: Table, first: list[str]) -> np.typing.NDArray[np.bool_]:
    equal = np.ones(len(sheet), bool)
    for cells, value in zip(sheet.cells.values(), first, strict=True):
        if equal[1:].any():
            equal &= to_mask(pc.equal(cells, value))
    return equal


def _without_totals(sheet: Table, reading: Reading) -> Table:
    leading = sheet.cells["0"]
    last = leading[-1:]
    is_total = len(sheet) > 2 and matches(last, r"^(grand )?totals?:?$|^sum:?$")[0]
    if not is_total or reading.others.has(last)[0]:
        return sheet
    if reading.part == "edges" and all(str(cells[-1]) for cells in sheet.cells.values()):
        return sheet
    reading.warn("totals_skipped", f"{sheet.row(len(sheet) - 1)} holds totals, and was skipped.")
    return sheet.keep(np.arange(len(sheet)) < len(sheet) - 1)


def _has_header(sheet: Table, first: list[str], reading: Reading) -> bool:
    """Weigh the evidence, the surest first."""
    if names.count_usual(first) > 1 or not first[0].strip() or reading.names_a_column(first):
        return True
    if names.find(first[:1], ("id", "nodeid")) and reading.part != "edges":
        return True
    columns = list(sheet.cells.values())
    if len(columns) > _SAMPLE_COLUMNS:
        columns = columns[: _SAMPLE_COLUMNS - 1] + columns[-1:]
    top = pa.array([str(cells[0]) for cells in columns])
    ends = 2 if reading.part == "edges" else 1
    is_numeric = is_number(top)
    if is_numeric[:ends].any():
        return _is_counted_header(first, sheet, reading)
    body = sheet.keep(~_equal_to_first(sheet, first))
    ids = list(body.cells.values())[:ends]
    if reading.others.has(top[:ends]).any() or any(is_among(c, top[:ends]).any() for c in ids):
        return False
    if names.count_usual(first):
        return True
    if ends == 1 and _is_a_count(first[1:]) and (len(first) > 4 or len(reading.others.distinct)):
        return True
    over_numbers = np.array([_are_numbers(cells[1:SAMPLE_ROWS]) for cells in columns])
    if (over_numbers & ~is_numeric & ~matches(top, MISSING)).any():
        return True
    if is_numeric.any() or not len(body) or not all(cell.strip() for cell in first):
        return False
    if any(is_among(body.cells[name], top[int(name) :][:1]).any() for name in body.names[ends:8]):
        return False
    return _guess_header(body, first[:ends], reading)


def _are_numbers(cells: pa.Array) -> bool:
    numeric = is_number(cells)
    return bool(numeric.any() and (numeric | matches(cells, MISSING)).all())


def _is_counted_header(first: list[str], sheet: Table, reading: Reading) -> bool:
    """pandas names an array's columns 0, 1, 2…, which could also be a row of data."""
    if first != sheet.names:
        return False
    leading, last = (sheet.cells[name][1:SAMPLE_ROWS] for name in (first[0], first[-1]))
    if len(first) > 3 or len(leading) < 2:
        return len(first) > 3
    if reading.part not in ("edges", "labels"):
        return not matches(leading, r"^\d+$").all()
    return not is_number(leading).any() or (len(first) == 3 and bool(matches(last, r"\.").all()))


def _is_a_count(cells: list[str]) -> bool:
    """Whether they run like 0, 1, 2 or 2019, 2020, as the names of columns do."""
    if len(cells) < 2 or not re.fullmatch(r"[0-9]{1,4}", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _shape(text: str) -> str:
    """`n12` and `n7` have one shape, `Ann Lee` and `Bo Yi` another."""
    if len(text) == 1:
        return "letter"
    return re.sub(r"[A-Z]+", "A", re.sub(r"[^\W\dA-Z_]+", "a", re.sub(r"\d+", "9", text[:200])))


def _guess_header(body: Table, first: list[str], reading: Reading) -> bool:
    """All is text, and nothing else names what the first row does."""
    ids = pa.concat_arrays(
        [pa.array(body.cells[name][:2000].to_pylist()) for name in body.names[: len(first)]]
    )
    shapes = {_shape(text) for text in ids.to_pylist()}
    own = {_shape(text) for text in first}
    if own <= shapes and all("9" in shape or shape == "letter" for shape in own):
        return False
    if not own & shapes and len(shapes) <= 2 < len(body):
        return True
    # A row whose ids are strangers stands out only where the other rows' ids are not.
    is_connected = len(pc.unique(ids)) < 0.8 * len(ids)
    header = len(body) > 1 and bool(is_connected or reading.others.has(ids).mean() > 0.8)
    reading.warn(
        "header_guessed",
        f"the first row ({examples(first)}) was read as {'a header' if header else 'data'}. "
        f"If that is wrong, set the option header to {'false' if header else 'true'}.",
    )
    return header
