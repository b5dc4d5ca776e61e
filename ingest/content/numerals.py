"""Numbers, booleans and dates as people and spreadsheets spell them."""

import datetime
from contextlib import suppress
from dataclasses import dataclass

import dateutil.parser
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Floats
from graphlabel.ingest.content.cells import CodedCells, as_text, matches
from graphlabel.ingest.content.reprs import without_scalar_types
from graphlabel.ingest.content.tables import Cells, Column

MISSING = r"^\s*(|n/?a|-?nan|nat|<na>|null|none|\\N|\?|-|\.|#[a-z/0]+[!?]|#n/a)\s*$"
TRUE, FALSE = r"^\s*(true|yes|t|y)\s*$", r"^\s*(false|no|f|n)\s*$"
FLOAT32_MAX = float(np.finfo(np.float32).max)
FORTRAN_EXPONENT = r"(\d\.\d*)[dD]([+-]?\d)"

_USUAL_GAPS = pa.array(["", "NA", "NULL", "\\N"])
_NUMERIC_DATE = r"^\s*(?P<first>\d\d?)(?P<mark>[/.-])(?P<second>\d\d?)[/.-]\d\d"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"^\s*(\d{{4}}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})([T, ]+\d.{{2,30}})?\s*$"
)
# Ledgers write -5 as (5) or 5-. A comma in brackets may part a pair, unless it groups a sum.
_DEBIT = r"^(?:\([$€£¥]?(\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+\.\d\d)\)|(\d[\d.,]*)-)$"
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


@dataclass(frozen=True, eq=False)
class ParsedValues:
    values: Floats
    """NaN where a cell is missing or unreadable."""
    unreadable: Bools

    @property
    def readable(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))


def _number_pattern(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)"
    return rf"^[+-]?(({whole}({point}\d*)?|{point}\d+)(e[+-]?\d+)?|inf|infinity)$"


def _bare(cells: Cells) -> Cells:
    plain = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    plain = pc.replace_substring_regex(without_scalar_types(plain), FORTRAN_EXPONENT, r"\1e\2")
    return pc.replace_substring_regex(pc.utf8_trim(plain, " \t\n$€£¥%"), _DEBIT, r"-\1\2")


def is_number(cells: Cells) -> Bools:
    return matches(_bare(cells), f"{_number_pattern('.')}|{_number_pattern(',')}")


def are_numbers(cells: Cells) -> bool:
    """Whether some cells are numbers, and the rest are missing."""
    numeric = is_number(cells)
    return bool(numeric.any() and (numeric | matches(cells, MISSING)).all())


def decimal_mark(cells: Cells) -> str | None:
    """The mark shown by the numbers that can be read in one way only, if they agree."""
    point, comma = (matches(_bare(cells), _number_pattern(mark)) for mark in ".,")
    shown = [mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
    return shown[0] if len(shown) == 1 else None


def _read_with(cells: Cells, decimal: str) -> Floats:
    numbers = pc.if_else(matches(cells, _number_pattern(decimal)), cells, None)
    digits = pc.replace_substring_regex(numbers, "[, '’]" if decimal == "." else "[. '’]", "")
    return np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))


def plain_numbers(column: Column) -> Floats | None:
    """The quick way, which serves unless some cell is spelled in an unusual one."""
    cells = column.cells
    if column.is_text and column.table.decimal != ".":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".") if column.table.decimal else cells
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return np.asarray(cells.cast(pa.float64(), safe=False))
    if column.is_text:
        with suppress(pa.ArrowInvalid):
            filled = pc.if_else(pc.is_in(cells, value_set=_USUAL_GAPS), None, cells)
            return np.asarray(filled.cast(pa.float64()))
    return None


def parse_numbers(column: Column) -> ParsedValues:
    if (values := plain_numbers(column)) is not None:
        return ParsedValues(values, np.zeros(len(values), bool))
    coded = CodedCells.of(column.cells)
    bare = _bare(coded.distinct)
    point, comma = _read_with(bare, "."), _read_with(bare, ",")
    mark = decimal_mark(bare) or column.table.decimal
    if mark is None:
        column.refuse(
            ((point < comma) | (point > comma))[coded.codes],
            "ambiguous_number",
            '{} could hold a decimal or a thousands mark. Set the option decimal to "." or ",".',
        )
    likely, other = (comma, point) if mark == "," else (point, comma)
    return _spread(np.where(np.isnan(likely), other, likely), coded)


def plain_booleans(column: Column) -> Floats | None:
    if column.is_list:
        return None
    with suppress(pa.ArrowInvalid):
        return np.asarray(as_text(column.cells).cast(pa.bool_()).cast(pa.float64()))
    return None


def parse_booleans(column: Column) -> ParsedValues:
    if (values := plain_booleans(column)) is not None:
        return ParsedValues(values, np.zeros(len(values), bool))
    coded = CodedCells.of(column.cells)
    true, false = (matches(coded.distinct, pattern) for pattern in (f"{TRUE}|^1$", f"{FALSE}|^0$"))
    return _spread(np.select([true, false], [1.0, 0.0], np.nan), coded)


def looks_like_dates(cells: Cells) -> Bools:
    return matches(as_text(cells), _DATE)


def days_come_first(column: Column) -> bool:
    """Whether 01/02/2024 is in February, judged by the column's other dates."""
    coded = CodedCells.of(column.cells)
    parts = pc.extract_regex(coded.distinct, _NUMERIC_DATE)
    first, second = (
        np.asarray(pc.struct_field(parts, name).cast(pa.float64())) for name in ("first", "second")
    )
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).any())
    if matches(pc.struct_field(parts, "mark"), r"\.").any():
        return True
    column.refuse(
        ((first < second) | (first > second))[coded.codes],
        "ambiguous_date",
        "{} could start with the day or the month. Set the option day_first to true or false.",
    )
    return False


def parse_dates(column: Column, day_first: bool) -> ParsedValues:
    """Days since 1970."""
    if (plain := _plain_dates(column)) is not None:
        return ParsedValues(plain, np.zeros(len(plain), bool))
    coded = CodedCells.of(column.cells)
    texts = pc.if_else(looks_like_dates(coded.distinct), coded.distinct, None).to_pylist()
    days = [_days(text.strip(), day_first) if text else np.nan for text in texts]
    return _spread(np.array(days, float), coded)


def _plain_dates(column: Column) -> Floats | None:
    """The quick way, for ISO 8601. Millions of edges may each have a time of their own."""
    if column.is_text:
        filled = pc.if_else(pc.is_in(column.cells, value_set=_USUAL_GAPS), None, column.cells)
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                # Arrow is slow to fail on every cell, so a few are tried first.
                filled[:1000].cast(pa.timestamp("us", zone))
                microseconds = filled.cast(pa.timestamp("us", zone)).cast(pa.int64())
                days: Floats = np.asarray(microseconds.cast(pa.float64(), safe=False)) / 1e6 / 86400
                return days
    return None


def _days(text: str, day_first: bool) -> float:
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        try:
            day_first = day_first and not text[:4].isdigit()
            moment = dateutil.parser.parse(text, dayfirst=day_first, ignoretz=True)
        except (ValueError, ArithmeticError):
            return np.nan
    return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - _EPOCH).total_seconds() / 86400


def _spread(values: Floats, coded: CodedCells) -> ParsedValues:
    unreadable = np.isnan(values) & ~matches(coded.distinct, MISSING)
    return ParsedValues(values[coded.codes], unreadable[coded.codes])
