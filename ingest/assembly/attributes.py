"""The raw columns that help a person to recognise a node."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.errors import Notice
from graphlabel.ingest.columns.encoding import REPEATS
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import Coded, as_text
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.messages import examples
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.roles.node_columns import Roles

_MOST = 32
_EQUAL_BY_CHANCE = 20


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    ids: pa.Array
    cells: Cells
    encoding: str | None
    """How it became a feature, if it did."""

    def texts_of(self, ids: pa.Array) -> Cells:
        return as_text(self.cells).take(pc.index_in(ids, value_set=self.ids))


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
        Attribute(name, ids, table.cells[name], roles[name].encoding)
        for name in table.cells
        if name in roles and name not in hidden
        if roles[name].role in ("feature", "ignored") and roles[name].encoding not in bulky
        if roles[name].note != REPEATS["label"]
    ]


def in_node_order(attributes: list[Attribute], ids: pa.Array) -> pa.Table | None:
    columns = {each.name: each.texts_of(ids) for each in attributes[:_MOST]}
    return pa.table(columns) if columns else None


def copies_of_labels(attributes: list[Attribute], ids: pa.Array, labels: Labels) -> list[Notice]:
    """Warn of features that equal every label, whichever file the labels came in."""
    labeled = np.flatnonzero(labels.targets != UNLABELED)
    if len(labels.classes) < 2 or not attributes:
        return []
    labeled_ids, wanted = ids.take(labeled), pa.array(labels.classes).take(labels.targets[labeled])
    copies = [
        each.name
        for each in attributes[:_MOST]
        if each.encoding == "category" or (each.encoding and len(labeled) > _EQUAL_BY_CHANCE)
        if pc.all(pc.equal(each.texts_of(labeled_ids), wanted), skip_nulls=False).as_py()
    ]
    detail = (
        f"The features {examples(copies)} equal the label of every labelled node, so scores will "
        "look too good. If they are the labels, name them in the option ignore_columns."
    )
    return [Notice(code="labels_in_features", detail=detail)] if copies else []
