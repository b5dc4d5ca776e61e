"""A request to `predict`, at a job's address or at a project's."""

import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from graphlabel.client.answers.records import Dataset, PredictedRow, Record
from graphlabel.client.answers.rows import Rows
from graphlabel.client.connection import Connection
from graphlabel.client.inputs.frames import Columns
from graphlabel.client.inputs.new_nodes import (
    grown_graph_body,
    is_graph,
    listed_ids,
    new_nodes_body,
)
from graphlabel.client.inputs.tables import new_rows
from graphlabel.client.inputs.values import is_frame
from graphlabel.core.errors import InvalidInputError, Notice


class _Predictions(Record):
    items: list[PredictedRow]
    warnings: list[Notice]


def predict(
    connection: Connection,
    path: str,
    dataset: Callable[[], Dataset],
    known_rows: Callable[[], Rows[Any]],
    nodes: Any,
    *,
    features: Any,
    edges: Any,
    tables: Any,
    rescore: Any,
    probabilities: bool,
) -> Rows[PredictedRow]:
    """`dataset` and `known_rows` are fetched only if the form of the new nodes calls for them."""
    columns = Columns(dataset)
    related = {} if tables is None else new_rows(tables)
    # Its key may be several columns, and other tables' ids may be among the rest.
    if is_frame(nodes) and (target := dataset().target_table):
        related[target] = [*new_rows({target: nodes})[target], *related.get(target, ())]
        nodes = ()
    if not is_graph(nodes):
        body = new_nodes_body(nodes, features, edges, columns)
    elif features is None and edges is None:
        old = set(known_rows().to_arrow()["node_id"].to_pylist())
        body = grown_graph_body(nodes, old, columns)
    else:
        raise InvalidInputError("invalid_input", "A graph brings its own features and edges.")
    if related:
        body["tables"] = related
    if known := listed_ids(rescore):
        body["rescore"] = known
    answer = connection.fetch(
        _Predictions,
        "POST",
        f"{path}/predict",
        params={"probabilities": probabilities},
        headers={"Content-Type": "application/json"},
        content=json.dumps(body),
    )
    rows = [item.model_dump(exclude_none=True) for item in answer.items]
    return Rows(PredictedRow, pa.Table.from_pylist(rows).flatten(), answer.warnings)
