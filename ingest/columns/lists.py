"""Columns whose cells are lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Ints
from graphlabel.ingest.content.cells import as_text, matches
from graphlabel.ingest.content.numerals import MISSING
from graphlabel.ingest.content.reprs import without_list_types
from graphlabel.ingest.content.tables import Column


def list_items(column: Column) -> tuple[Ints, Column]:
    """The items of every list, and the row of each. A list may be written out as text."""
    lists = column.cells
    if not column.is_list:
        text = without_list_types(as_text(lists))
        bare = pc.utf8_trim(pc.replace_substring_regex(text, "[\"']", ""), "[](){} \n")
        bare = pc.if_else(pa.array(matches(bare, MISSING)), None, bare)
        is_spaced = not matches(bare, "[,;]").any() and matches(bare, r"^[\d\s.e+-]+$").any()
        lists = pc.split_pattern_regex(bare, r"\s+" if is_spaced else r"\s*[,;]\s*")
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.combine_chunks()
    rows = np.repeat(np.arange(len(lists)), np.asarray(pc.list_value_length(lists).fill_null(0)))
    return rows, Column(column.table.of_items(rows), column.name, lists.flatten())


def list_lengths(column: Column) -> Ints:
    return np.bincount(list_items(column)[0], minlength=len(column.cells))
