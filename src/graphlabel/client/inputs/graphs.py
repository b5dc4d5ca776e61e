"""Other libraries' graphs, as the JSON and the tables that the service reads."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.client.inputs import values
from graphlabel.core.data.columns import EdgeColumn, NumberColumn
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
        # Where networkx keeps the defaults of a GraphML or GEXF file.
        defaults = graph.graph.get("node_default") or {}
        yield from ((node, {**defaults, **own}) for node, own in graph.nodes(data=True))
        return
    ids, id_attribute = _igraph_ids(graph)
    for node, vertex in zip(ids, graph.vs, strict=True):
        yield node, {k: v for k, v in vertex.attributes().items() if k != id_attribute}


def edges_of(graph: Any) -> Iterator[tuple[Any, Any, Mapping[str, Any]]]:
    if values.is_a(graph, "networkx", "Graph"):
        defaults = graph.graph.get("edge_default") or {}
        yield from ((u, v, {**defaults, **own}) for u, v, own in graph.edges(data=True))
        return
    ids, _ = _igraph_ids(graph)
    for edge in graph.es:
        yield ids[edge.source], ids[edge.target], edge.attributes()


def without_edge_keys(edges: Any) -> Any:
    """A multigraph's views put a key after an edge's ends. It only tells repeats apart."""
    views = "networkx.classes.reportviews"
    if values.is_a(edges, views, "OutMultiEdgeView") or (
        values.is_a(edges, views, "OutMultiEdgeDataView") and edges.keys
    ):
        return ((u, v, *data) for u, v, _, *data in edges)
    return edges


def neighbor_edges(neighbors: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """From each id to its neighbours, who may map to a weight, attributes, or a multigraph's."""
    for node, ends in neighbors.items():
        for end in ends:
            held = ends[end] if isinstance(ends, Mapping) else None
            is_by_key = isinstance(held, Mapping) and values.is_list_of([*held.values()], Mapping)
            yield from ((node, end, each) for each in (ends[end].values() if is_by_key else [held]))


def _igraph_ids(graph: Any) -> tuple[list[Any], str | None]:
    """The vertices' names if each has its own, and otherwise their numbers."""
    names = graph.vs["name"] if "name" in graph.vertex_attributes() else []
    if len(set(names) - {None, ""}) == graph.vcount():
        return names, "name"
    return list(range(graph.vcount())), None


def edge_rows_table(rows: EdgeRows) -> pa.Table:
    """A PyG graph's edges, with their direction in a column `Type` as Gephi writes it."""
    table = {"source": rows.sources, "target": rows.targets}
    columns = {each.name: _cells(each) for each in rows.columns}
    weights = {} if rows.weights is None else {"weight": rows.weights}
    kind = pa.DictionaryArray.from_arrays(
        np.zeros(len(rows.sources), np.int8), ["Directed" if rows.directed else "Undirected"]
    )
    return pa.table(table | weights | columns | {"Type": kind})


def _cells(column: EdgeColumn) -> Any:
    if isinstance(column, NumberColumn):
        return column.values
    # Bare digits would be read as a quantity.
    names = [f"{column.name} {each}" if each.isdigit() else each for each in column.categories]
    return pa.array(names, pa.string()).take(pa.array(column.codes, mask=column.codes < 0))
