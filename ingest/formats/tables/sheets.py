"""Where the table stands in a sheet of text: below any titles, and within empty margins."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Table, by_position, to_mask
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.messages import count

SAMPLE_ROWS = 60
_PREAMBLE_ROWS = 20


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The most common number of fields. Later rows win a tie, as titles come first."""
    widths = Counter(len(row) for row in reversed(rows) if _filled(row))
    return widths.most_common(1)[0][0] if widths else 0


def find_start(rows: Sequence[Sequence[str]]) -> tuple[int, Findings]:
    """How many of a sheet's first rows are a title or notes above its table."""
    start = _count_rows_above(rows)
    return start, note(f"Skipped {count(start, 'row')} above the table.") if start else NO_FINDINGS


def _count_rows_above(rows: Sequence[Sequence[str]]) -> int:
    used = [index for index, row in enumerate(rows) if _filled(row)][:_PREAMBLE_ROWS]
    width = usual_width(rows)
    starts = [index for index in used if len(rows[index]) == width]
    for index in starts:
        row = rows[index]
        usual = column_names.count_usual(row)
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
    if not re.search(r"[^\W\d]{2}", row[0]) or column_names.count_usual(row) > 1:
        return False
    is_phrase = _filled(row) == 1 and " " in row[0].strip()
    if is_set_apart:
        return len(row) != width or is_phrase or _filled(row) == 1 < width - 1
    return is_phrase and (len(row) != width or width > 2)


def without_empty_margins(sheet: Table) -> Table:
    """Without empty rows, and without the empty columns beside the table."""
    blank = np.ones(len(sheet), bool)
    for cells in sheet.cells.values():
        if blank.any():
            blank &= to_mask(pc.equal(pc.utf8_trim_whitespace(cells), ""))
    columns = list(sheet.only_rows(~blank).cells.values())
    for side in (0, -1):
        while len(columns) > 2 and not pc.max(pc.binary_length(columns[side])).as_py():
            columns.pop(side)
    return replace(sheet.only_rows(~blank), cells=by_position(columns))
