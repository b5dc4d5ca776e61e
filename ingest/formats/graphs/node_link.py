"""Node-link JSON, as networkx, D3 and Cytoscape write it."""

from typing import Any

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.records import Record, flatten_record, to_graph, without_keys
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, note
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import unreadable


def key_of_edges(graph: Record) -> str | None:
    keys = ("links", "edges", "relationships", "adjacency")
    return next((key for key in keys if isinstance(graph.get(key), list)), None)


def read_node_link(graph: Record, context: FileContext) -> ParsedFile:
    nodes = [
        flatten_record(node) if isinstance(node, dict) else {"id": node} for node in graph["nodes"]
    ]
    id_key = next((key for key in ("id", "key", "name") if nodes and key in nodes[0]), None)
    for position, node in enumerate(nodes):
        node["id"] = value_as_text(node.pop(id_key, None)) if id_key else str(position)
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
    if ends and are_positions and ids.isdisjoint(map(str, ends)):
        findings = note("The edges give positions in the list of nodes.")
        for edge in edges:
            edge |= {end: nodes[edge[end]]["id"] for end in ("source", "target")}
    for edge in edges:
        edge |= {end: value_as_text(edge[end]) for end in ("source", "target")}
    if graph.get("multigraph") is True:
        edges = without_keys(edges)
    directed = graph["directed"] if isinstance(graph.get("directed"), bool) else None
    return ParsedFile(
        "node-link json", to_graph(nodes, edges, context, directed=directed), findings
    )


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
