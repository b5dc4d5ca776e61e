"""Rows at a sheet's ends that are not data: its sizes, its units and its totals."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.numerals import MISSING, are_numbers, is_number
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import examples
from graphlabel.ingest.roles.other_ids import OtherIds

_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 40
_NO_ID = r"^\s*(|[-–—#]+|\(.*\)|\[.*\]|<.*>|units?:?|id|text|str|string|int|integer)\s*$"
_UNIT = r"^[(\[]?([cmkµn]m|[mkµ]g|ml|ms|sec|years?|days?|hours?|°[CF]|k?hz|kwh|usd|eur)[)\]]?$"


def without_totals(sheet: Table, context: FileContext, others: OtherIds) -> tuple[Table, Findings]:
    title, last = sheet.cells["0"][-1:], len(sheet) - 1
    is_total = len(sheet) > 2 and matches(title, r"^(grand )?totals?:?$|^sum:?$")[0]
    is_edge = context.part == "edges" and all(str(cells[-1]) for cells in sheet.cells.values())
    if not is_total or others.has(title)[0] or is_edge:
        return sheet, NO_FINDINGS
    warning = context.warning("totals_skipped", f"{sheet.row(last)} holds totals, and was skipped.")
    return sheet.only_rows(np.arange(len(sheet)) < last), warning


def without_sizes(sheet: Table, context: FileContext) -> tuple[Table, Findings]:
    """Many lists of edges open with the numbers of their nodes and edges."""
    is_open = context.part in ("edges", "graph") and context.options.header is None
    if not is_open or len(sheet.cells) != 2 or len(sheet) < 6:
        return sheet, NO_FINDINGS
    nodes, edges = (str(cells[0]) for cells in sheet.cells.values())
    if edges != str(len(sheet) - 1):
        return sheet, NO_FINDINGS
    body = sheet.only_rows(np.arange(len(sheet)) > 0)
    ids = {id_ for cells in body.cells.values() for id_ in pc.unique(cells).to_pylist()}
    if nodes != str(len(ids)):
        return sheet, NO_FINDINGS
    return body, context.warning(
        "rows_skipped",
        f"{sheet.row(0)} gives the numbers of nodes and edges, and was skipped. If it is an edge, "
        "set the option header to false.",
    )


def refuse_units(table: Table, others: OtherIds) -> None:
    """A second row of the header has words over the columns of numbers, and no node's id."""
    if len(table) < 2:
        return
    usual = column_names.ID + column_names.SOURCE + column_names.TARGET
    named = column_names.find(table.cells, usual)[:2]
    ids = named or table.names[:1]
    has_unit_first = matches(table.cells[ids[0]][:1], _UNIT)[0] and not named
    apart = {*(() if has_unit_first else ids), *column_names.find(table.cells, column_names.LABEL)}
    names = [name for name in table.names[:_SAMPLE_COLUMNS] if name not in apart]
    top = pa.array([str(table.cells[name][0]) for name in names], pa.string())
    is_word = ~is_number(top) & ~matches(top, MISSING)
    if not is_word.any():
        return
    over_numbers = np.array([are_numbers(table.cells[name][1:_SAMPLE_ROWS]) for name in names])
    units = top.filter(is_word & over_numbers)
    if not len(units) or (is_number(top) & over_numbers).any():
        return
    first_ids = pa.array([str(table.cells[name][0]) for name in ids])
    is_header_like = matches(first_ids, _NO_ID).all() or (
        len(table) > 2 and (len(pc.unique(units)) > 1 or matches(units, _UNIT).all())
    )
    if is_header_like and not others.has(first_ids.filter(matches(first_ids, r"\w"))).any():
        raise InvalidInputError(
            "units_row",
            f"{table.file}, {table.row(0)}: it has {examples(units)} over columns of numbers, so "
            "it looks like a row of units or a second header. Remove it.",
        )
