"""JSON: records, JSON Lines, node-link graphs, and objects that map each node to its features."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic_core import from_json

from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.cells import spell
from graphlabel.ingest.content.records import Record, flatten, to_cells, to_graph, to_table
from graphlabel.ingest.content.tables import Content, Graph, Table, by_position
from graphlabel.ingest.messages import library_errors, unreadable
from graphlabel.ingest.reading import Reading


def is_json(text: str) -> bool:
    return bool(
        re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]]|\[\s*(-?\d|")[^\n]*(\]|,)\s*(\n|$))', text[:100_000])
    )


def read_json_file(text: str, reading: Reading) -> Content:
    reading.format = "json"
    _check_nesting(text, reading)
    first, _, rest = text.strip().partition("\n")
    if first.rstrip().endswith(("}", "]")) and rest.lstrip().startswith(("{", "[")):
        return _read_lines(text, reading)
    with library_errors(reading.file, "JSON"):
        document = from_json(text)
    if isinstance(document, list):
        return _read_rows(document, reading)
    if not isinstance(document, dict):
        raise unreadable(reading.file, "JSON", "it holds neither a list nor an object")
    graph = document.get("elements", document.get("graph"))
    graph = graph if isinstance(graph, dict) and "nodes" in graph else document
    if isinstance(graph.get("nodes"), list) and (reading.part == "graph" or _edge_key(graph)):
        return _read_node_link(graph, reading)
    return _read_object(document, reading)


def _check_nesting(text: str, reading: Reading) -> None:
    bare = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", text).encode()
    brackets = np.frombuffer(bare.translate(None, bytes(set(range(256)) - set(b"[]{}"))), np.uint8)
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    reading.limits.check("nesting", int(steps.cumsum(dtype=np.int32).max(initial=0)), reading.file)


def _read_lines(text: str, reading: Reading) -> Table:
    reading.format = "jsonl"
    rows, numbers = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                rows.append(from_json(line))
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                raise unreadable(f"{reading.file}, row {number},", "JSON", cause) from error
            numbers.append(number)
    return replace(_read_rows(rows, reading), row_numbers=np.array(numbers))


def _read_rows(rows: list[Any], reading: Reading) -> Table:
    if all(isinstance(row, dict) for row in rows):
        return to_table([flatten(row) for row in rows], reading)
    if not any(isinstance(row, dict | list) for row in rows):
        return Table(reading.file, by_position([to_cells(rows)]), header=False)
    # An edge's weight may be left out.
    widths = {2, 3} if reading.part == "edges" and len(rows[0] or ()) in (2, 3) else None
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) not in (widths or {len(rows[0])}):
            raise unreadable(reading.file, "a table", f"row {number} is unlike the first")
    records = [{str(position): value for position, value in enumerate(row)} for row in rows]
    return replace(to_table(records, reading), header=False)


def _read_object(document: Record, reading: Reading) -> Table:
    titles, data = document.get("columns"), document.get("data")
    if isinstance(titles, list) and isinstance(data, list) and data:
        return _titled(_read_rows(data, reading), titles, document.get("index"))
    if isinstance(data, list) and "schema" in document:
        return _read_rows(data, reading)
    if records := _wrapped_rows(document):
        return _read_rows(records, reading)
    values = list(document.values())
    usual = names.count_usual(document)
    if usual and len(values) < 200 and all(isinstance(value, dict) for value in values):
        # pandas' default: each column maps the index to its values.
        index = list(dict.fromkeys(key for column in values for key in column))
        rows = [
            {"index": key} | {name: document[name].get(key) for name in document} for key in index
        ]
        return to_table(rows, reading)
    lengths = {len(value) if isinstance(value, list) else None for value in values}
    if usual > 1 and len(lengths) == 1 and None not in lengths:
        return to_table(
            [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)], reading
        )
    if usual > 1 or "id" in document:
        return to_table([flatten(document)], reading)
    if reading.part == "edges" and None not in lengths:
        pairs = [{"source": key, "target": end} for key, ends in document.items() for end in ends]
        return to_table(pairs, reading, "edge", ["source", "target"])
    column = "label" if reading.part == "labels" else reading.stem
    column = "features" if names.count_usual([column]) and reading.part != "labels" else column
    rows = [
        (flatten(value) if isinstance(value, dict) else {column: value}) | {"id": key}
        for key, value in document.items()
    ]
    return replace(to_table(rows, reading, "entry", ["id"]), has_feature_lists=True)


def _wrapped_rows(document: Record) -> list[Any] | None:
    """An API's answer, such as a page of a job's rows, holds one list of records among details."""
    lists = [value for value in document.values() if isinstance(value, list) and value]
    if len(lists) == 1 and "id" not in document and all(isinstance(row, dict) for row in lists[0]):
        return lists[0]
    return None


def _titled(table: Table, titles: list[Any], index: Any) -> Table:
    """pandas' split form keeps the column names and the index apart from the rows."""
    cells = dict(zip(map(str, titles), table.cells.values(), strict=False))
    if len(cells) != len(table.cells):
        raise unreadable(table.file, "a table", "its rows do not match its columns")
    if isinstance(index, list) and len(index) == len(table):
        cells = {"index": to_cells(index)} | cells
    return replace(table, cells=cells, header=True)


def _edge_key(graph: Record) -> str | None:
    keys = ("links", "edges", "relationships", "adjacency")
    return next((key for key in keys if isinstance(graph.get(key), list)), None)


def _read_node_link(graph: Record, reading: Reading) -> Graph:
    reading.format = "node-link json"
    nodes = [flatten(node) if isinstance(node, dict) else {"id": node} for node in graph["nodes"]]
    id_key = next((key for key in ("id", "key", "name") if nodes and key in nodes[0]), None)
    for position, node in enumerate(nodes):
        node["id"] = spell(node.pop(id_key, None)) if id_key else str(position)
    edge_key = _edge_key(graph)
    links = graph[edge_key] if edge_key else []
    if edge_key == "adjacency":
        links = [
            link | {"source": node["id"], "target": link.get("id")}
            for node, neighbours in zip(nodes, links, strict=False)
            for link in (neighbours if isinstance(neighbours, list) else ())
            if isinstance(link, dict)
        ]
    edges = [_edge(link, number, reading) for number, link in enumerate(links, 1)]
    ends = [edge[end] for edge in edges for end in ("source", "target")]
    ids = {node["id"] for node in nodes}
    # D3 and early networkx give an edge's ends as positions in the list of nodes.
    are_positions = all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    if ends and are_positions and ids.isdisjoint(map(str, ends)):
        reading.note("The edges give positions in the list of nodes.")
        for edge in edges:
            edge |= {end: nodes[edge[end]]["id"] for end in ("source", "target")}
    for edge in edges:
        edge |= {end: spell(edge[end]) for end in ("source", "target")}
    return to_graph(nodes, edges, reading)


def _edge(link: Any, number: int, reading: Reading) -> Record:
    if isinstance(link, list) and len(link) in (2, 3):
        return dict(zip(("source", "target", "weight"), link, strict=False))
    if isinstance(link, dict):
        ends = {
            key: value["id"]
            for key, value in link.items()
            if isinstance(value, dict) and key in ("source", "target") and "id" in value
        }
        edge = flatten(link | ends)
        if "source" in edge and "target" in edge:
            return edge
        sources, targets = names.find(edge, names.SOURCE), names.find(edge, names.TARGET)
        if sources and targets:
            return edge | {"source": edge.pop(sources[0]), "target": edge.pop(targets[0])}
    raise unreadable(reading.file, "a graph", f"edge {number} lacks a source or a target")
