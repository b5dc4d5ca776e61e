"""The raw columns that help a person to recognise a node."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest import names
from graphlabel.ingest.cells import Coded, as_text
from graphlabel.ingest.content import Cells, Table
from graphlabel.ingest.features import REPEATS
from graphlabel.ingest.node_tables import Roles
from graphlabel.ingest.reading import Reading

_MOST = 32


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    ids: pa.Array
    cells: Cells


def readable_columns(
    table: Table, ids: pa.Array, roles: Roles, reading: Reading
) -> list[Attribute]:
    """Not the labels, not what the user left out, and not hundreds of numbers."""
    hidden = {*reading.chosen("ignore_columns", table), *reading.label_names}
    hidden.update(names.find(table.cells, names.SPLIT + names.SPLIT_MASKS))
    for name in names.find(table.cells, names.LABEL):
        if len(Coded.of(table.cells[name]).distinct) <= 0.9 * len(table):
            hidden.add(name)
    bulky = ("vector", "set", "number") if len(table.cells) > _MOST else ("vector", "set")
    return [
        Attribute(name, ids, table.cells[name])
        for name in table.cells
        if name in roles and name not in hidden
        if roles[name].role in ("feature", "ignored") and roles[name].encoding not in bulky
        if roles[name].note != REPEATS["label"]
    ]


def in_node_order(attributes: list[Attribute], ids: pa.Array) -> pa.Table | None:
    columns = {
        each.name: as_text(each.cells).take(pc.index_in(ids, value_set=each.ids))
        for each in attributes[:_MOST]
    }
    return pa.table(columns) if columns else None
