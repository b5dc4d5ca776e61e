"""Node-link JSON, as networkx, D3 and Cytoscape write it."""

import math
from typing import Any

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.records import Record, flatten_record, to_graph, without_keys
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, note
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import unreadable

_CYTOSCAPE_STATE = (
    *("position.x", "position.y", "group", "removed", "selected", "selectable", "locked"),
    *("grabbable", "grabbed", "pannable", "classes"),
)
_D3_STATE = ("index", "x", "y", "vx", "vy", "fx", "fy")


def key_of_edges(graph: Record) -> str | None:
    keys = ("links", "edges", "relationships", "adjacency")
    return next((key for key in keys if isinstance(graph.get(key), list)), None)


def nodes_and_edges(elements: list[Any]) -> Record | None:
    """Cytoscape.js may keep both in one list."""
    graph: Record = {"nodes": [], "edges": []}
    for element in elements:
        if not isinstance(element, dict) or not isinstance(data := element.get("data"), dict):
            return None
        graph["edges" if data.keys() >= {"source", "target"} else "nodes"].append(element)
    return graph if graph["nodes"] else None


def read_node_link(graph: Record, context: FileContext) -> ParsedFile:
    nodes = [
        flatten_record(node) if isinstance(node, dict) else {"id": node} for node in graph["nodes"]
    ]
    id_key = next((key for key in ("id", "key", "name") if nodes and key in nodes[0]), None)
    for position, node in enumerate(nodes):
        node["id"] = _id_text(node.pop(id_key, None)) if id_key else str(position)
    edge_key = key_of_edges(graph)
    links = graph[edge_key] if edge_key else []
    if edge_key == "adjacency":
        links = [
            {name: value for name, value in link.items() if name != "id"}
            | {"source": node["id"], "target": link.get("id")}
            for node, neighbours in zip(nodes, links, strict=False)
            for link in (neighbours if isinstance(neighbours, list) else ())
            if isinstance(link, dict)
        ]
    edges = [_edge(link, number, context) for number, link in enumerate(links, 1)]
    ends = [edge[end] for edge in edges for end in ("source", "target")]
    ids = {node["id"] for node in nodes}
    # D3 and early networkx give an edge's ends as positions in the list of nodes.
    are_positions = all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    findings = NO_FINDINGS
    if are_positions and not ids.issuperset(map(str, ends)):
        findings = note("The edges give positions in the list of nodes.")
        if not ids.isdisjoint(map(str, ends)):
            findings = context.warning(
                "id_guessed",
                "some edges' ends are no node's id, so all were read as positions in the list of "
                "nodes, from 0. If they are ids, add the nodes that are missing.",
            )
        for edge in edges:
            edge |= {end: nodes[edge[end]]["id"] for end in ("source", "target")}
    for edge in edges:
        edge |= {end: _id_text(edge[end]) for end in ("source", "target")}
    if graph.get("multigraph") is True:
        edges = without_keys(edges)
    directed = graph["directed"] if isinstance(graph.get("directed"), bool) else None
    marked = _bookkeeping(graph["nodes"], nodes)
    content = to_graph(nodes, edges, context, directed=directed, bookkeeping=marked)
    return ParsedFile("node-link json", content, findings)


def _id_text(value: object) -> str | None:
    """A float too large to be exact keeps its exponent, by which it is later known as rounded."""
    is_rounded = isinstance(value, float) and 2**53 <= abs(value) < math.inf
    return f"{value:.16e}" if is_rounded else value_as_text(value)


def _bookkeeping(as_sent: list[Any], nodes: list[Record]) -> set[str]:
    """What Cytoscape and D3's simulation add to a node, judged by the first."""
    if not nodes or not isinstance(first := as_sent[0], dict):
        return set()
    if isinstance(data := first.get("data"), dict) and "id" in data:
        # networkx repeats a node's id as its `value`.
        repeats_id = all(value_as_text(node.get("value")) == node["id"] for node in nodes)
        return set(_CYTOSCAPE_STATE) - data.keys() | ({"value"} if repeats_id else set())
    return set(_D3_STATE) if first.keys() >= set(_D3_STATE[:5]) else set()


def _edge(link: Any, number: int, context: FileContext) -> Record:
    if isinstance(link, list) and len(link) in (2, 3):
        return dict(zip(("source", "target", "weight"), link, strict=False))
    if isinstance(link, dict):
        ends = {
            key: value["id"]
            for key, value in link.items()
            if isinstance(value, dict) and key in ("source", "target") and "id" in value
        }
        edge = flatten_record(link | ends)
        if "source" in edge and "target" in edge:
            return edge
        sources, targets = (
            column_names.find(edge, column_names.SOURCE),
            column_names.find(edge, column_names.TARGET),
        )
        if sources and targets:
            return edge | {"source": edge.pop(sources[0]), "target": edge.pop(targets[0])}
    raise unreadable(context.file, "a graph", f"edge {number} lacks a source or a target")
