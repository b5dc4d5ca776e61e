"""The JSON form of a dataset, read as the files would be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Floats
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import spell
from graphlabel.ingest.content.matrices import NOT_FINITE, matrix_features
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.records import Record, flatten, to_cells, to_table, with_attributes
from graphlabel.ingest.content.tables import Array, Table
from graphlabel.ingest.interpretation.files import Pieces, ViewRows
from graphlabel.ingest.messages import count, quote
from graphlabel.ingest.readers.bodies import DatasetBody, Edges, LabelRow, NewNode, Node
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.roles.node_columns import NEVER_FEATURES, Roles
from graphlabel.ingest.schemas.options import FileOptions, Limits
from graphlabel.ingest.schemas.upload import Ingested

Lists = dict[int, Sequence[Any]]
"""The features of the nodes that have some, by the position of the node."""


def read_json(body: DatasetBody, limits: Limits | None = None) -> Ingested:
    limits = limits or Limits()
    readings, pieces = [], Pieces()
    if body.nodes:
        reading = Reading("nodes", "nodes", FileOptions(), limits, rows=len(body.nodes))
        readings.append(reading)
        pieces.add_nodes("", label_table(body.nodes, reading.file), reading, label_roles())
        _add_views(body.nodes, pieces, reading)
    for name, table in edge_tables(body.edges, "edges").items():
        reading = Reading(table.file, "edges", FileOptions(), limits, rows=len(table))
        readings.append(reading)
        pieces.add_edges(name, table, reading)
    return assemble(pieces, readings, limits)


def name_cells(values: Sequence[object]) -> pa.Array:
    return to_cells([spell(value) for value in values])


def label_table(rows: Sequence[LabelRow], file: str) -> Table:
    fields = ("id", "label", "split", "source")
    return Table(file, {name: name_cells([getattr(row, name) for row in rows]) for name in fields})


def label_roles() -> Roles:
    return {
        "id": column_report("id", "id"),
        "label": column_report("label", "label"),
        "split": column_report("split", "split"),
        "source": column_report("source", "label_source"),
    }


def edge_tables(edges: Edges, default_name: str) -> dict[str, Table]:
    by_relation = edges if isinstance(edges, dict) else {default_name: edges}
    return {
        name: Table(
            f"edges[{quote(name)}]" if isinstance(edges, dict) else "edges",
            {
                "source": name_cells([edge[0] for edge in rows]),
                "target": name_cells([edge[1] for edge in rows]),
                "weight": pa.array([(*edge, 1.0)[2] for edge in rows], pa.float64()),
            },
        )
        for name, rows in by_relation.items()
        if rows
    }


def lists_by_view(nodes: Sequence[Node | NewNode], default: str) -> dict[str, Lists]:
    views: dict[str, Lists] = {}
    for row, node in enumerate(nodes):
        given = node.features if isinstance(node.features, dict) else {default: node.features}
        for name, values in given.items():
            if values is not None:
                views.setdefault(name, {})[row] = values
    return views


def stack_vectors(view: str, lists: Lists, ids: pa.Array, dimensions: int) -> Floats:
    """NaN stands where a value is null."""
    for row, vector in lists.items():
        problem = None
        if len(vector) != dimensions:
            problem = f"has {count(len(vector), 'value')} where the view has {dimensions}."
        elif isinstance(vector[0], str):
            problem = "holds text. Give numbers, or send raw values as attributes."
        elif any(value and abs(value) > FLOAT32_MAX for value in vector):
            problem = f"has a value that {NOT_FINITE}"
        if problem:
            raise InvalidInputError(
                "invalid_feature",
                f"nodes, row {row + 1}, view {quote(view)}: node {quote(ids[row])} {problem}",
            )
    return np.array(list(lists.values()), np.float32)


def attribute_table(rows: dict[int, Record], reading: Reading) -> Table:
    table = to_table(list(rows.values()), reading)
    return replace(table, row_numbers=np.array(list(rows)) + 1)


def _add_views(nodes: Sequence[Node], pieces: Pieces, reading: Reading) -> None:
    ids = pieces.listed[0]
    for name, lists in lists_by_view(nodes, "features").items():
        if lists := {row: vector for row, vector in lists.items() if vector}:
            ((dimensions, _),) = Counter(map(len, lists.values())).most_common(1)
            values = Array(reading.file, stack_vectors(name, lists, ids, dimensions))
            view = ViewRows(reading, ids.take(list(lists)), matrix_features(values, reading))
            pieces.add_view(name, view)
    described = {
        row: with_attributes({"id": spell(node.id)}, flatten(node.attributes))
        for row, node in enumerate(nodes)
        if node.attributes
    }
    if described:
        table = attribute_table(described, reading)
        given = names.find(table.cells, names.LABEL + names.SPLIT)
        roles = {name: column_report(name, "ignored", NEVER_FEATURES) for name in given}
        name = "attributes" if pieces.views else "features"
        pieces.add_nodes(name, table, reading, roles | {"id": column_report("id", "id")})
