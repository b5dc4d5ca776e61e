"""Cells as text, and as node ids and labels."""

import datetime
import json
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools, Ints
from graphlabel.ingest.content.tables import Cells, Column, to_mask
from graphlabel.ingest.schemas.options import Limits


def spell(value: object) -> str | None:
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
    """What `spell` does, for a column."""
    if pa.types.is_nested(cells.type):
        return pa.array(map(spell, cells.to_pylist()), pa.string())
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.string())
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    is_whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**63))
    whole = pc.if_else(is_whole, cells, None).cast(pa.int64(), safe=False)
    return pc.coalesce(whole.cast(pa.string()), cells.cast(pa.string()))


def matches(cells: Cells, pattern: str) -> Bools:
    return to_mask(pc.match_substring_regex(cells, pattern, ignore_case=True))


def is_among(cells: Cells, values: Cells) -> Bools:
    return to_mask(pc.is_in(cells, value_set=values, skip_nulls=True))


def positions(cells: Cells, values: Cells) -> Ints:
    """Where each cell is in `values`, or -1."""
    return np.asarray(pc.index_in(cells, value_set=values, skip_nulls=True).fill_null(-1))


@dataclass(frozen=True, eq=False)
class Coded:
    """Row i holds `distinct[codes[i]]`, so that work on text is done once for each value."""

    distinct: pa.Array
    codes: Ints

    @classmethod
    def of(cls, cells: Cells) -> "Coded":
        """Null becomes the empty text."""
        text = as_text(cells).fill_null("")
        # Numbers hash several times faster than text, which tells on millions of edges.
        is_numbered = len(text) > 10_000 and _are_plain_integers(text)
        coded = pc.dictionary_encode(text.cast(pa.int32()) if is_numbered else text)
        if isinstance(coded, pa.ChunkedArray):
            coded = coded.combine_chunks()
        return cls(coded.dictionary.cast(pa.string()), np.asarray(coded.indices))

    def recoded(self, distinct: pa.Array) -> "Coded":
        """With each distinct value replaced, which may make some of them equal."""
        if distinct.equals(self.distinct):
            return self
        merged = Coded.of(distinct)
        return Coded(merged.distinct, merged.codes[self.codes])

    def cells(self) -> pa.Array:
        return self.distinct.take(self.codes)

    def __getitem__(self, row: int) -> str:
        return str(self.distinct[self.codes[row]])


def _are_plain_integers(text: Cells) -> bool:
    """Whether each would be spelled the same after a trip through int32, as 007 would not."""
    if not pc.all(pc.ascii_is_decimal(text)).as_py():
        return False
    lengths = pc.binary_length(text)
    is_padded = pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))
    return pc.max(lengths).as_py() < 10 and not pc.any(is_padded).as_py()


def read_names(column: Column, limits: Limits) -> Coded:
    """Ids or labels exactly as they were sent. Only a number's layout is not part of it."""
    if column.is_list:
        column = _only_items(column)
    names = Coded.of(column.cells)
    if column.table.escaped:
        bare = pc.replace_substring_regex(names.distinct, r"^'([=+\-@'])", r"\1")
        names = names.recoded(pc.replace_substring_regex(bare, r"^ *(\d*) *$", r"\1"))
        # numpy and MATLAB save every number as 1.0000000e+00.
        if matches(names.distinct, r"^(-?\d\.\d{7,}e[+-]\d\d|nan)$").all():
            names = names.recoded(as_text(names.distinct.cast(pa.float64())))
    column.refuse(
        to_mask(pc.match_substring(names.distinct, "\0"))[names.codes],
        "nul_character",
        "{} holds a NUL character, which cannot be stored. Take it out.",
    )
    lengths = np.asarray(pc.binary_length(names.distinct))
    if lengths.max(initial=0) > limits.max_id_bytes:
        row = int(lengths[names.codes].argmax())
        limits.check("id_bytes", int(lengths.max()), column.where(row))
    return names


def read_ids(column: Column, limits: Limits) -> Coded:
    ids = read_names(column, limits)
    limits.check("nodes", len(ids.distinct), column.table.file)
    column.refuse(
        to_mask(pc.equal(ids.distinct, ""))[ids.codes],
        "missing_id",
        "the node id is empty. Fill it in, or remove the row.",
    )
    return ids


def unique_ids(column: Column, limits: Limits) -> pa.Array:
    ids = read_ids(column, limits)
    # Values are numbered as they first appear, so the first repeat breaks the count.
    column.refuse(
        ids.codes != np.arange(len(ids.codes)),
        "repeated_id",
        "node {} is listed twice. Keep one row for each node.",
    )
    return ids.distinct


def _only_items(column: Column) -> Column:
    lengths = np.asarray(pc.list_value_length(column.cells).fill_null(0))
    column.refuse(lengths > 1, "several_values", "{} is a list. Give one value for each node.")
    items = pc.list_element(pc.list_slice(column.cells, 0, 1, return_fixed_size_list=True), 0)
    return Column(column.table, column.name, items)
