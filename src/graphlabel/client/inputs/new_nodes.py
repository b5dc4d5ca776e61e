"""New nodes and their edges, as the JSON that `predict` takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from graphlabel.client.inputs import graphs, values
from graphlabel.client.inputs.frames import Columns
from graphlabel.client.inputs.uploads import EDGE_COLUMNS, edge_table
from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.from_python.conversion import from_pyg
from graphlabel.core.errors import InvalidInputError

Node = dict[str, Any]


def new_nodes_body(nodes: Any, features: Any, edges: Any, columns: Columns) -> dict[str, Any]:
    records = _frame_nodes(nodes, columns) if values.is_frame(nodes) else _listed_nodes(nodes)
    if not values.is_mapping(features):
        _add_view(records, None, features, columns)
    elif {values.name_text(key) for key in features} == {node["id"] for node in records}:
        by_id = {values.name_text(key): values.plain(row) for key, row in features.items()}
        for node in records:
            row = by_id[node["id"]]
            node["attributes" if isinstance(row, Mapping) else "features"] = row
    else:
        for name, view in features.items():
            _add_view(records, str(name), view, columns)
    if isinstance(edges, dict) and not sparse.issparse(edges):
        by_name = {str(name): _edges(rows, str(name), columns) for name, rows in edges.items()}
        return {"nodes": records, "edges": by_name}
    return {"nodes": records, "edges": [] if edges is None else _edges(edges, None, columns)}


def listed_ids(nodes: Any) -> list[str]:
    return [node["id"] for node in _listed_nodes(nodes)]


def is_graph(value: object) -> bool:
    return graphs.has_named_attributes(value) or values.is_a(value, "torch_geometric.data", "Data")


def grown_graph_body(graph: Any, old: set[str], columns: Columns) -> dict[str, Any]:
    """The nodes of a networkx, igraph or PyG graph that the dataset lacks, and their edges."""
    edges: Any
    if graphs.has_named_attributes(graph):
        new = {n: cells for n, cells in graphs.nodes_of(graph) if values.name_text(n) not in old}
        nodes = [{"id": node, "attributes": columns.features(cells)} for node, cells in new.items()]
        features = None
        edges = [
            (source, target, columns.edge_attributes(attributes))
            for source, target, attributes in graphs.edges_of(graph)
            if source in new or target in new
        ]
    else:
        dataset = from_pyg(graph)
        rows = np.flatnonzero([node not in old for node in dataset.node_ids])
        nodes = [{"id": row} for row in rows]
        features = next((view.values[rows] for view in dataset.views.values()), None)
        edges = _edges_of_rows(dataset, rows)
    if not nodes:
        raise InvalidInputError("no_new_nodes", "The dataset already has every node of this graph.")
    return new_nodes_body(nodes, features, edges, columns)


def _edges_of_rows(dataset: Dataset, rows: Ints) -> Any:
    if as_sent := dataset.edge_rows.get("edges"):
        is_new = np.isin(as_sent.sources, rows) | np.isin(as_sent.targets, rows)
        return graphs.edge_rows_table(as_sent).filter(is_new).drop_columns("Type").to_pylist()
    links = [sparse.coo_array(each[rows]) for each in dataset.relations.values()]
    return [e for each in links for e in zip(rows[each.row], each.col, each.data, strict=True)]


def _listed_nodes(nodes: Any) -> list[Node]:
    is_one = isinstance(nodes, str | Mapping) or not np.iterable(nodes)
    several = [nodes] if is_one else values.without_torch(nodes)
    records = [node if isinstance(node, Mapping) else {"id": node} for node in several]
    return [values.plain(node) | {"id": values.name_text(node.get("id"))} for node in records]


def _frame_nodes(frame: Any, columns: Columns) -> list[Node]:
    ids, table = columns.split_ids(frame)
    if ids is None:
        raise InvalidInputError(
            "missing_id",
            "The frame of new nodes has no ids. Add a column named id, or set its index to them.",
        )
    rows = table.to_pylist() if table.num_columns else [{}] * len(ids)
    return [
        {"id": node, "attributes": columns.features(row)}
        for node, row in zip(ids, rows, strict=True)
    ]


def _add_view(nodes: list[Node], name: str | None, view: Any, columns: Columns) -> None:
    if view is None:
        return
    if values.is_frame(view):
        table = columns.rows_of(view, [node["id"] for node in nodes])
        if columns.goes_by_title(name, table):
            prefix = "" if name is None else f"{name}."
            for node, row in zip(nodes, table.to_pylist(), strict=True):
                titled = {prefix + title: cell for title, cell in columns.features(row).items()}
                node["attributes"] = (node.get("attributes") or {}) | titled
            return
        view = [list(row.values()) for row in table.to_pylist()]
    for node, vector in zip(nodes, _vectors(view, len(nodes)), strict=True):
        node["features"] = vector if name is None else node.get("features", {}) | {name: vector}


def _vectors(view: Any, nodes: int) -> list[Any]:
    if values.is_list_of(view, list) and len(view) == nodes:
        return [values.plain(row) for row in view]  # Lists of the features it has may be uneven.
    matrix = values.matrix(view, "`features`")
    matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
    if matrix.ndim == 1:
        matrix = matrix[None] if nodes == 1 else matrix[:, None]
    if matrix.ndim != 2 or len(matrix) != nodes:
        raise InvalidInputError(
            "row_count_mismatch",
            f"`features` has the shape {matrix.shape}, and needs a row for each of {nodes} nodes.",
        )
    vectors: list[Any] = values.plain(matrix.astype(float))
    return vectors


def _edges(edges: Any, relation: str | None, columns: Columns) -> list[Any]:
    is_spelled_out = values.is_list_of(edges, Mapping) and any("attributes" in e for e in edges)
    if values.is_frame(edges):
        edges = columns.edges(edges)
    elif sparse.issparse(edges) or is_graph(edges):
        raise InvalidInputError(
            "invalid_edges", "Give the new edges as pairs of ids, or the grown graph as `nodes`."
        )
    elif _is_edge_index(edges):
        edges = edges.T
    table = edge_table(values.without_torch(edges))
    # A frame or a graph may hold more than the dataset took from it.
    if table.num_columns > 3 and not (is_spelled_out or columns.has_edge_columns(relation)):
        table = table.select(EDGE_COLUMNS)
    return [_edge_json(row) for row in table.to_pylist()]


def _edge_json(row: dict[str, Any]) -> Any:
    source, target, weight = (row.pop(name) for name in EDGE_COLUMNS)
    number = None if weight is None else float(weight)
    if row:
        return {"source": source, "target": target, "weight": number, "attributes": row}
    return [source, target] if number is None else [source, target, number]


def _is_edge_index(edges: Any) -> bool:
    """Two rows of two or three could also be two edges, and are so unless they are a tensor."""
    shape: tuple[int, ...] = getattr(edges, "shape", ())
    if len(shape) != 2 or shape[0] != 2:
        return False
    return values.is_a(edges, "torch", "Tensor") or shape[1] not in (2, 3)
