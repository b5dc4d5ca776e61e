"""The rows of a JSON body, as the tables and matrices that a file would give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Floats
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.feature_matrices import NOT_FINITE
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.records import (
    Record,
    flatten_record,
    to_cells,
    to_table,
    with_attributes,
)
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.messages import count, quote
from graphlabel.ingest.readers.json_schemas import Edge, EdgeObject, Edges, LabelRow, NewNode, Node
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

FeatureLists = dict[int, Sequence[Any]]
"""The features of the nodes that have some, by the position of the node."""


def name_cells(values: Sequence[object]) -> pa.Array:
    return to_cells([value_as_text(value) for value in values])


def label_table(rows: Sequence[LabelRow], file: str) -> Table:
    """Lists of tags go to the column `labels`, which is there only if some row has one."""
    values: dict[str, Sequence[object]] = {
        "id": [row.id for row in rows],
        "label": [None if isinstance(row.label, list) else row.label for row in rows],
        "split": [row.split for row in rows],
        "source": [row.source for row in rows],
    }
    cells = {name: name_cells(column) for name, column in values.items()}
    lists = [row.label if isinstance(row.label, list) else row.labels for row in rows]
    if any(tags is not None for tags in lists):
        cells["labels"] = to_cells([tags and list(map(value_as_text, tags)) for tags in lists])
    return Table(file, cells, has_tag_lists="labels" in cells)


def label_roles() -> ColumnRoles:
    return {
        "id": column_report("id", "id"),
        "label": column_report("label", "label"),
        "labels": column_report("labels", "ignored", "It was read together with `label`."),
        "split": column_report("split", "split"),
        "source": column_report("source", "label_source"),
    }


def edge_tables(edges: Edges, default_name: str, context: FileContext) -> dict[str, Table]:
    """For each relation: the columns source, target and weight, and one for each attribute."""
    if not isinstance(edges, dict):
        return {default_name: _edge_table(edges, replace(context, file="edges"))} if edges else {}
    return {
        name: _edge_table(rows, replace(context, file=f"edges[{quote(name)}]"))
        for name, rows in edges.items()
        if rows
    }


def _edge_table(edges: Sequence[Edge], context: FileContext) -> Table:
    rows = [_ends_and_weight(e) if isinstance(e, EdgeObject) else e for e in edges]
    cells = {
        "source": name_cells([row[0] for row in rows]),
        "target": name_cells([row[1] for row in rows]),
        "weight": to_cells([(*row, None)[2] for row in rows]),
    }
    has_objects = any(isinstance(edge, EdgeObject) for edge in edges)
    table = to_table(list(map(_other_attributes, edges)) if has_objects else [], context)
    return replace(table, cells=with_attributes(cells, dict(table.cells)))


def _ends_and_weight(edge: EdgeObject) -> tuple[Any, Any, Any]:
    """networkx keeps the weight among the attributes."""
    weight = (edge.attributes or {}).get("weight") if edge.weight is None else edge.weight
    return edge.source, edge.target, weight


def _other_attributes(edge: Edge) -> Record:
    if not isinstance(edge, EdgeObject) or not edge.attributes:
        return {}
    record = flatten_record(edge.attributes)
    if edge.weight is None:
        record.pop("weight", None)
    return record


def lists_by_view(nodes: Sequence[Node | NewNode], default: str) -> dict[str, FeatureLists]:
    views: dict[str, FeatureLists] = {}
    for row, node in enumerate(nodes):
        given = node.features if isinstance(node.features, dict) else {default: node.features}
        for name, values in given.items():
            if values is not None:
                views.setdefault(name, {})[row] = values
    return views


def stack_vectors(view: str, lists: FeatureLists, ids: pa.Array, dimensions: int) -> Floats:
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


def attribute_table(rows: dict[int, Record], context: FileContext) -> Table:
    table = to_table(list(rows.values()), context)
    return replace(table, row_numbers=np.array(list(rows)) + 1)
