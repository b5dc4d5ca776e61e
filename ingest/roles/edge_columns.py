"""Which columns of a table of edges hold the source, the target and the weight."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.numerals import parse_numbers
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.roles.bookkeeping import bookkeeping_roles
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.edge_ends import find_ends, third_could_be_an_end
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import FileOptions
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

_EDGE_OPTIONS = ("ignore_columns", "weight_column", "source_column", "target_column")


@dataclass(frozen=True, eq=False)
class EdgeRoles:
    source: str
    target: str
    weight: str | None
    others: list[str]
    """The columns that say something more about an edge."""
    reports: ColumnRoles
    """For all but those."""
    directed: bool | None
    """What the file declares."""


def assign_edge_roles(table: Table, context: FileContext) -> tuple[EdgeRoles, Findings]:
    ignored, weight, source, target = (
        columns_named_by(option, table, context) for option in _EDGE_OPTIONS
    )
    ends = find_ends(table, source, target, ignored + weight)
    others = [name for name in table.cells if name not in (*ends, *ignored)]
    weight = weight or _find_weight(table, others, ends)
    reasons = dict.fromkeys(ignored, "The option ignore_columns names it.")
    reasons |= {name: "Its name says so." for name in others if name.upper().endswith(":IGNORE")}
    if table.names[0] in others and column_names.is_row_index(table.names[0]):
        reasons[table.names[0]] = "It only numbers the rows."
    directed = table.directed
    if stated := _find_direction(table, others):
        reasons[stated[0]], directed = "It says whether the edges are directed.", stated[1]
    roles = {name: column_report(name, "ignored", reason) for name, reason in reasons.items()}
    roles |= bookkeeping_roles(table, others)
    roles |= {ends[0]: column_report(ends[0], "source"), ends[1]: column_report(ends[1], "target")}
    roles |= {name: column_report(name, "weight") for name in weight}
    others = [name for name in others if name not in roles]
    found = EdgeRoles(*ends, weight[0] if weight else None, others, roles, directed)
    findings = search_for_options(_EDGE_OPTIONS, table, context)
    is_guessed = not (table.header or ignored or source or target or context.options.weight_column)
    if is_guessed and table.is_sheet and ends == ("0", "1") and third_could_be_an_end(table):
        findings += context.warning(
            "columns_guessed",
            "it has no header, so its first two columns were read as an edge's ends. If the third "
            "holds nodes, set the options source_column and target_column. If each row is a node "
            "and its neighbours, end the file's name in .adjlist.",
        )
    return found, findings


def find_edge_columns(table: pa.Table, options: Mapping[str, str | None]) -> EdgeRoles:
    """The roles that an upload of this table would give."""
    context = FileContext("edges", "edges", FileOptions.model_validate(options), Limits())
    cells = dict(zip(table.column_names, table.columns, strict=True))
    return assign_edge_roles(Table(context.file, cells), context)[0]


def _find_direction(table: Table, others: list[str]) -> tuple[str, bool] | None:
    """Gephi's column `Type`, and whether it calls any edge directed."""
    for name in column_names.find(others, ("type",)):
        if table[name].is_text and matches(table.cells[name][:1], "directed|mutual").any():
            kinds = CodedCells.of(table.cells[name]).distinct
            if matches(kinds, "^((un)?directed|mutual|)$").all():
                return name, bool(matches(kinds, "^directed$").any())
    return None


def _find_weight(table: Table, others: list[str], ends: tuple[str, str]) -> list[str]:
    if table.header:
        return column_names.find(others, column_names.WEIGHT)[:1]
    place = "3" if ends == ("0", "2") else "2"
    return [name for name in others if name == place and parse_numbers(table[name]).readable]
