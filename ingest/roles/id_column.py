"""Which column of a table of nodes, features or labels holds the ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import SENTENCE, CodedCells, as_text, matches
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.other_ids import OtherIds

_ID_CANDIDATES = 30


def find_id_column(
    table: Table, free: list[str], context: FileContext, others: OtherIds
) -> tuple[str | None, Findings]:
    """One of the `free` columns, or None if the rows are to be matched by position."""

    def overlap(name: str) -> float:
        return _overlap(table, name, context, others)

    if usual := column_names.find(free, column_names.ID):
        # A table with both `id` and `node_id` means the one that the other files use.
        return max(usual, key=overlap) if usual[1:] else usual[0], NO_FINDINGS
    never_ids = column_names.LABEL + column_names.SPLIT
    free = [name for name in free if column_names.plain(name) not in never_ids]
    is_lone = len(table.cells) == 1 and context.part != "nodes"
    if not free or is_lone:
        return None, NO_FINDINGS
    if not table.header and context.part != "features":
        return free[0], NO_FINDINGS
    overlaps = {
        name: overlap(name)
        for name in (free[:_ID_CANDIDATES] if table.header else free[:1])
        if _could_be_ids(table, name, context)
    }
    # pandas' index matches numbered nodes by accident when a column beside it holds the ids.
    named = [name for name in overlaps if not column_names.is_row_index(name)]
    for name in filter(column_names.looks_like_id, named):
        if overlaps[name] > 0.5:
            return name, NO_FINDINGS
    first, *rest = free
    is_index = column_names.is_row_index(first) and _is_counter(table, first)
    has_more = len(rest) > 1 or bool(column_names.find(table.cells, column_names.LABEL))
    if is_index and has_more and rest and rest[0] in named:
        is_beside_ids = overlaps[rest[0]] > 0.9 or (context.part == "labels" and len(rest) > 1)
        first = rest[0] if is_beside_ids else first
    if overlaps.get(first, 0) <= 0.5 < max(overlaps.values(), default=0):
        return max(overlaps, key=overlaps.__getitem__), NO_FINDINGS
    if (
        context.part == "labels"
        or overlaps.get(first, 0) > 0.5
        or column_names.looks_like_id(first)
    ):
        return first, NO_FINDINGS
    holds_ids, findings = _holds_unnamed_ids(table, first, first in overlaps, context, others)
    return first if holds_ids else None, findings


def _holds_unnamed_ids(
    table: Table, first: str, is_candidate: bool, context: FileContext, others: OtherIds
) -> tuple[bool, Findings]:
    """Whether a first column holds ids, when neither its name nor the other files say so."""
    is_nodes = context.part == "nodes"
    if not len(others.distinct) and _is_the_text_to_label(table, first, context):
        return False, NO_FINDINGS
    if is_nodes and (len(table.cells) == 1 or column_names.is_row_index(first)):
        return True, NO_FINDINGS
    if not is_candidate:
        # Ids that repeat are a fault to name, and no reason to match rows by position.
        may_repeat = is_nodes and not table[first].is_list
        return may_repeat and _is_mostly_named(table, first, context, others), NO_FINDINGS
    is_row = others.has(pa.array(np.arange(len(table))))
    if is_row[:1].any() and is_row.sum() == len(others.distinct):
        return False, NO_FINDINGS
    is_text = not is_number(as_text(table.cells[first])).all()
    if is_text or len(others.distinct):
        return is_text or is_nodes, NO_FINDINGS
    return True, context.warning(
        "id_guessed",
        f"no column is named id, so {quote(first)} was read as the ids. If it is a feature, "
        "add a column of ids. If not, name it in the option id_column.",
    )


def _is_the_text_to_label(table: Table, name: str, context: FileContext) -> bool:
    """Texts differ from each other as ids do, but as ids they would say nothing of their class."""
    if not table[name].is_text or not table.header:
        return False
    labels = columns_named_by("label_column", table, context)
    labels += column_names.find(table.cells, column_names.LABEL + column_names.SPLIT)
    is_alone = set(table.cells) <= {name, *labels}
    return column_names.is_named_as_text(name) or (
        is_alone and 2 * matches(table.cells[name], SENTENCE).sum() > len(table)
    )


def _is_mostly_named(table: Table, name: str, context: FileContext, others: OtherIds) -> bool:
    values = pc.unique(as_text(table.cells[name]))
    return len(values) > len(table) / 2 and _overlap(table, name, context, others) > 0.5


def _could_be_ids(table: Table, name: str, context: FileContext) -> bool:
    if table[name].is_list:
        return False
    values = CodedCells.of(table.cells[name]).distinct
    if len(values) < len(table) and context.part != "labels":
        return False
    return bool(not is_number(values).all() or matches(values, r"^\s*-?\d+\s*$").all())


def _overlap(table: Table, name: str, context: FileContext, others: OtherIds) -> float:
    """How far a column and the other files name the same nodes, from 0 to 1."""
    values = pc.unique(as_text(table.cells[name]))
    most = len(table) if context.part == "labels" else min(len(table), len(others.distinct))
    return int(others.has(values).sum()) / max(most, 1)


def _is_counter(table: Table, name: str) -> bool:
    return bool(matches(as_text(table.cells[name]), r"^\d+$").all())
