"""New nodes and their edges, as the JSON that `predict` takes."""

from collections.abc import Mapping
from typing import Any

from scipy import sparse

from graphlabel.client import values
from graphlabel.client.uploads import EDGE_COLUMNS, edge_table
from graphlabel.core.errors import InvalidInputError


def new_nodes_body(nodes: Any, features: Any, edges: Any) -> dict[str, Any]:
    records = _frame_nodes(nodes) if values.is_frame(nodes) else _listed_nodes(nodes)
    if values.is_mapping(features):
        views = {str(name): _vectors(view, len(records)) for name, view in features.items()}
        for row, record in enumerate(records):
            record["features"] = {name: vectors[row] for name, vectors in views.items()}
    elif features is not None:
        for record, vector in zip(records, _vectors(features, len(records)), strict=True):
            record["features"] = vector
    if isinstance(edges, dict):
        return {"nodes": records, "edges": {str(name): _edges(edges[name]) for name in edges}}
    return {"nodes": records, "edges": [] if edges is None else _edges(edges)}


def _listed_nodes(nodes: Any) -> list[dict[str, Any]]:
    several = [nodes] if isinstance(nodes, str | int | Mapping) else values.without_torch(nodes)
    records = [node if isinstance(node, Mapping) else {"id": node} for node in several]
    return [values.plain(node) | {"id": values.name_text(node.get("id"))} for node in records]


def _frame_nodes(frame: Any) -> list[dict[str, Any]]:
    """The ids are the column `id` or `node_id`, or else the first, which may be pandas' index."""
    table = values.frame_table(frame)
    titles = table.column_names
    id_title = next((each for each in ("id", "node_id") if each in titles), titles[0])
    attributes = [title for title in titles if title not in (id_title, "index")]
    return [
        {
            "id": values.name_text(row[id_title]),
            "attributes": {title: values.plain(row[title]) for title in attributes},
        }
        for row in table.to_pylist()
    ]


def _vectors(view: Any, nodes: int) -> list[Any]:
    matrix = values.matrix(view, "`features`")
    matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
    matrix = matrix[None] if matrix.ndim == 1 and nodes == 1 else matrix
    if matrix.ndim != 2 or len(matrix) != nodes:
        raise InvalidInputError(
            "row_count_mismatch",
            f"`features` has the shape {matrix.shape}, and needs a row for each of {nodes} nodes.",
        )
    vectors: list[Any] = values.plain(matrix.astype(float))
    return vectors


def _edges(edges: Any) -> list[list[Any]]:
    if values.is_frame(edges):
        table = values.frame_table(edges)
        named = [title for title in EDGE_COLUMNS if title in table.column_names]
        chosen = named if named[:2] == ["source", "target"] else table.column_names
        edges = zip(*(table[title].to_pylist() for title in chosen), strict=True)
    return [
        [row["source"], row["target"], *([] if row["weight"] is None else [float(row["weight"])])]
        for row in edge_table(values.without_torch(edges)).to_pylist()
    ]
