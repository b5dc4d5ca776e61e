"""Cells as node ids and labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import CodedCells, as_text, matches
from graphlabel.ingest.content.exponents import refuse_rounded_floats, spelled_out
from graphlabel.ingest.content.reprs import without_scalar_types
from graphlabel.ingest.content.tables import Column, to_mask
from graphlabel.ingest.schemas.limits import Limits


def read_names(column: Column, limits: Limits, *, are_ids: bool = False) -> CodedCells:
    """Ids or labels exactly as they were sent. Only a number's layout is not part of it."""
    column.refuse_if_unusable()
    if column.is_list:
        column = _only_items(column)
    names = CodedCells.of(column.cells)
    if are_ids:
        refuse_rounded_floats(column)
        names = spelled_out(names, column) if column.table.is_sheet else names
    if column.table.escaped:
        bare = names.distinct
        if not column.table.is_download:
            bare = pc.replace_substring_regex(without_scalar_types(bare), r"^ *(\d*) *$", r"\1")
        names = names.recoded(pc.replace_substring_regex(bare, r"^'([=+\-@'\t\r\n])", r"\1"))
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


def read_ids(column: Column, limits: Limits) -> CodedCells:
    ids = read_names(column, limits, are_ids=True)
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
