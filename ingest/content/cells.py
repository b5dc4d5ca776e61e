"""Cells as text, and quick ways to search and compare them."""

import datetime
import json
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.columns import UNSPACED
from graphlabel.ingest.content.numbered_ids import (
    FEWEST_CELLS,
    are_compact,
    as_numbers,
    coded_numbers,
    first_positions,
)
from graphlabel.ingest.content.tables import Cells, to_mask

SENTENCE = rf"(\S+\s+){{3}}\S|[{UNSPACED}]{{8}}"
"""More words than most names have."""


def value_as_text(value: object) -> str | None:
    """A typed value as text: 7.0 as 7, True as true, and NaN as nothing."""
    match value:
        case None | str():
            return value
        case float() if value != value:
            return None
        case float() if value.is_integer():
            return str(int(value))
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)


def as_text(cells: Cells) -> Cells:
    """What `value_as_text` does, for a column."""
    if pa.types.is_nested(cells.type):
        return pa.array(map(value_as_text, cells.to_pylist()), pa.string())
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.string())
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    is_whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**63))
    whole = pc.if_else(is_whole, cells, None).cast(pa.int64(), safe=False)
    return pc.coalesce(whole.cast(pa.string()), cells.cast(pa.string()))


def matches(cells: Cells, pattern: str) -> Bools:
    return to_mask(pc.match_substring_regex(cells, pattern, ignore_case=True))


def is_among(cells: Cells, values: Cells) -> Bools:
    return positions(cells, values) >= 0


def positions(cells: Cells, values: Cells) -> Ints:
    """Where each cell is in `values`, or -1."""
    if len(values) > FEWEST_CELLS and (listed := as_numbers(values)) is not None:
        sought = as_numbers(cells)
        if sought is not None and are_compact(listed, sought):
            return first_positions(listed, int(max(listed.max(), sought.max())))[sought]
    return np.asarray(pc.index_in(cells, value_set=values, skip_nulls=True).fill_null(-1))


@dataclass(frozen=True, eq=False)
class CodedCells:
    """Row i holds `distinct[codes[i]]`, so that work on text is done once for each value."""

    distinct: pa.Array
    codes: Ints

    @classmethod
    def of(cls, cells: Cells) -> "CodedCells":
        """Null becomes the empty text."""
        text = as_text(cells).fill_null("")
        numbers = as_numbers(text) if len(text) > FEWEST_CELLS else None
        if numbers is not None and are_compact(numbers):
            distinct, codes = coded_numbers(numbers)
            return cls(pa.array(distinct).cast(pa.string()), codes)
        # Numbers hash several times faster than text, which tells on millions of edges.
        coded = pc.dictionary_encode(text if numbers is None else pa.array(numbers))
        if isinstance(coded, pa.ChunkedArray):
            coded = coded.combine_chunks()
        return cls(coded.dictionary.cast(pa.string()), np.asarray(coded.indices))

    def recoded(self, distinct: pa.Array) -> "CodedCells":
        """With each distinct value replaced, which may make some of them equal."""
        if distinct.equals(self.distinct):
            return self
        merged = CodedCells.of(distinct)
        return CodedCells(merged.distinct, merged.codes[self.codes])

    def cells(self) -> pa.Array:
        return self.distinct.take(self.codes)

    def __getitem__(self, row: int) -> str:
        return str(self.distinct[self.codes[row]])
