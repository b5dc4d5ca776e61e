"""The roles of an added table's columns. The first upload settled most of them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions.outline import Outline
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.bookkeeping import bookkeeping_roles
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.label_columns import find_label_details
from graphlabel.ingest.roles.node_columns import assign_node_roles, ignored_columns
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

_OPTIONS = ("id_column", "label_column", "ignore_columns", "feature_columns", "text_columns")


def as_known(table: Table, known: Collection[str]) -> Table:
    """With `Ticket ID` renamed to `ticket_id`, if that is how the first upload spelled it."""
    lacking = {column_names.plain(name): name for name in known if name not in table.cells}
    lacking.pop("", None)
    cells = {
        name if name in known else lacking.pop(column_names.plain(name), name): cells
        for name, cells in table.cells.items()
    }
    return replace(table, cells=cells)


def with_defaults(context: FileContext, **defaults: object) -> FileContext:
    """With these options where the user has set none."""
    unset = {k: v for k, v in defaults.items() if v and getattr(context.options, k) is None}
    return replace(context, options=context.options.model_copy(update=unset))


def known_roles(
    table: Table, outline: Outline, context: FileContext, others: OtherIds, id_name: str | None
) -> tuple[ColumnRoles, Findings]:
    """The columns that are not features. Without an id among them, the rows are new nodes."""
    if not table.header:
        is_matrix = context.part == "features" and len(table.cells) in outline.dimensions.values()
        alike = [
            file for file in outline.files if (file.part, file.header) == (context.part, False)
        ]
        places = {
            f"{column.role}_column": column.name
            for file in alike[:1]
            for column in file.columns
            if column.role in ("id", "label") and len(file.columns) == len(table.cells)
        }
        guided = with_defaults(context, feature_columns=is_matrix and table.names, **places)
        return assign_node_roles(table, guided, others, id_name)
    ids, labels, ignored = (columns_named_by(option, table, context) for option in _OPTIONS[:3])
    free = [name for name in table.cells if name not in (*ids, *labels, *ignored)]
    ids = [id_name] if id_name else ids or _id_columns(table, free, outline)
    free = [name for name in free if name not in ids and name not in outline.views_of_column]
    labels = labels or _with_role(free, outline, "label")
    unused = set(_with_role(free, outline, "ignored")) - set(_with_role(free, outline, "split"))
    free = [name for name in free if name not in labels and name not in unused]
    labels = labels or column_names.find(free, column_names.LABEL)
    if context.part == "labels":
        chosen = {"id_column": ids and ids[0], "label_column": labels and labels[0]}
        return assign_node_roles(table, with_defaults(context, **chosen), others)
    details, findings = find_label_details(table, free, context)
    roles = ignored_columns(table, ignored) | bookkeeping_roles(table, free) | details
    if free and free[0] == table.names[0] and column_names.is_row_index(free[0]):
        roles[free[0]] = column_report(free[0], "ignored", "It only numbers the rows.")
    if labels[:1] == ["label"] and "labels" in free:
        roles["labels"] = column_report("labels", "ignored", "It was read with `label`.")
    roles |= {name: column_report(name, "label") for name in labels[:1]}
    roles |= {name: column_report(name, "id") for name in ids}
    return roles, findings + search_for_options(_OPTIONS, table, context)


def _with_role(names: list[str], outline: Outline, role: str) -> list[str]:
    """Those that had it in the first upload."""
    known = set(outline.columns_with_role([role], of_edges=False))
    return [name for name in names if name in known]


def _id_columns(table: Table, free: list[str], outline: Outline) -> list[str]:
    """One, or none. A guess could replace known rows, so it goes by names alone."""
    unknown = [name for name in free if name not in outline.node_columns]
    found = _with_role(free, outline, "id") + column_names.find(unknown, column_names.ID)
    if found and column_names.is_row_index(found[0]) and _counts_from_the_start(table, found[0]):
        raise InvalidInputError(
            "ambiguous_ids",
            f"{table.file}: column {quote(found[0])} numbers the rows from the start again, so "
            "they would replace the project's first rows. To do that, name it in the option "
            "id_column. To add them as new rows, list it in ignore_columns.",
        )
    return found[:1]


def _counts_from_the_start(table: Table, name: str) -> bool:
    """As the index that pandas writes does from 0, and R's from 1."""
    cells = as_text(table.cells[name]).to_pylist()
    counts = (pa.array(first + np.arange(len(table))).cast(pa.string()) for first in (0, 1))
    return any(cells == each.to_pylist() for each in counts) and len(table) > 0
