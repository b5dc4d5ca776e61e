"""Other libraries' graphs, as the JSON and the tables that the service reads."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.client import values
from graphlabel.core.data.columns import NumberColumn
from graphlabel.core.data.edges import EdgeRows


def has_named_attributes(value: object) -> bool:
    """Whether it is a graph of networkx or igraph."""
    return values.is_a(value, "networkx", "Graph") or values.is_a(value, "igraph", "Graph")


def node_link(graph: Any) -> dict[str, Any]:
    nodes = [
        {"attributes": values.plain(attributes), "id": values.name_text(node)}
        for node, attributes in nodes_of(graph)
    ]
    links = [
        values.plain(attributes) | {"source": values.name_text(u), "target": values.name_text(v)}
        for u, v, attributes in edges_of(graph)
    ]
    return {"directed": graph.is_directed(), "nodes": nodes, "links": links}


def nodes_of(graph: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    if values.is_a(graph, "networkx", "Graph"):
        yield from graph.nodes(data=True)
        return
    ids, id_attribute = _igraph_ids(graph)
    for node, vertex in zip(ids, graph.vs, strict=True):
        yield node, {k: v for k, v in vertex.attributes().items() if k != id_attribute}


def edges_of(graph: Any) -> Iterator[tuple[Any, Any, Mapping[str, Any]]]:
    if values.is_a(graph, "networkx", "Graph"):
        yield from graph.edges(data=True)
        return
    ids, _ = _igraph_ids(graph)
    for edge in graph.es:
        yield ids[edge.source], ids[edge.target], edge.attributes()


def _igraph_ids(graph: Any) -> tuple[list[Any], str | None]:
    """The vertices' names if each has its own, and otherwise their numbers."""
    names = graph.vs["name"] if "name" in graph.vertex_attributes() else []
    if len(set(names) - {None, ""}) == graph.vcount():
        return names, "name"
    return list(range(graph.vcount())), None


def edge_rows_table(rows: EdgeRows) -> pa.Table:
    """A PyG graph's edges, with their direction in a column `Type` as Gephi writes it."""
    table = {"source": rows.sources, "target": rows.targets}
    numbers = {each.name: each.values for each in rows.columns if isinstance(each, NumberColumn)}
    weights = {} if rows.weights is None else {"weight": rows.weights}
    kind = pa.DictionaryArray.from_arrays(
        np.zeros(len(rows.sources), np.int8), ["Directed" if rows.directed else "Undirected"]
    )
    return pa.table(table | weights | numbers | {"Type": kind})
