"""Which raw columns help a person to recognise a node."""

import pyarrow as pa

from graphlabel.ingest.columns.selection import COPY_NOTES
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.interpretation.draft import NodeAttribute
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.schemas.report import ColumnRoles

_FEWEST, _MOST = 32, 256
_MOST_CELLS = 8_000_000


def most_attributes(rows: int) -> int:
    """As many columns as a person might read. Each is stored as text, so a long table has fewer."""
    return max(_FEWEST, min(_MOST, _MOST_CELLS // max(rows, 1)))


def readable_columns(
    table: Table, ids: pa.Array, roles: ColumnRoles, context: FileContext
) -> list[NodeAttribute]:
    """Not the labels, not what the user left out, and not hundreds of numbers."""
    hidden = {*columns_named_by("ignore_columns", table, context), *context.label_names}
    hidden.update(column_names.find(table.cells, column_names.SPLIT))
    hidden.update(column_names.find_masks(table.cells), table.bookkeeping, table.unusable)
    for name in column_names.find(table.cells, column_names.LABEL):
        if len(CodedCells.of(table.cells[name]).distinct) <= 0.9 * len(table):
            hidden.add(name)
    is_wide = len(table.cells) > most_attributes(len(table))
    bulky = ("vector", "set", "number") if is_wide else ("vector", "set")
    return [
        NodeAttribute(name, ids, table.cells[name], roles[name].encoding)
        for name in table.cells
        if name in roles and name not in hidden
        if roles[name].role in ("feature", "ignored") and roles[name].encoding not in bulky
        if roles[name].note != COPY_NOTES["label"]
    ]
