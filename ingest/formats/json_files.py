"""JSON: records, JSON Lines, node-link graphs, and objects that map each node to its features."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic_core import from_json

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.records import Record, flatten_record, to_cells, to_table
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.graphs.node_link import key_of_edges, nodes_and_edges, read_node_link
from graphlabel.ingest.formats.json_outline import check_outline
from graphlabel.ingest.messages import library_errors, unreadable

_EMPTY_RECORDS = re.compile(r"\{\}[\s,{}]*+")
_MOST_EMPTY_RECORDS = 50_000


def is_json(text: str) -> bool:
    return bool(
        re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]]|\[\s*(-?\d|")[^\n]*(\]|,)\s*(\n|$))', text[:100_000])
    )


def read_json_file(text: str, context: FileContext) -> ParsedFile:
    _check_empty_records(text, context)
    check_outline(text.encode(errors="replace"), context.limits, context.file)
    first, _, rest = text.strip().partition("\n")
    if first.rstrip().endswith(("}", "]")) and rest.lstrip().startswith(("{", "[")):
        return ParsedFile("jsonl", _read_lines(text, context))
    with library_errors(context.file, "JSON"):
        document = from_json(text)
    if isinstance(document, list):
        return ParsedFile("json", _read_rows(document, context))
    if not isinstance(document, dict):
        raise unreadable(context.file, "JSON", "it holds neither a list nor an object")
    graph = document.get("elements", document.get("graph"))
    if isinstance(elements := document.get("elements"), list) and context.part == "graph":
        graph = nodes_and_edges(elements) or graph
    graph = graph if isinstance(graph, dict) and "nodes" in graph else document
    if isinstance(graph.get("nodes"), list) and (context.part == "graph" or key_of_edges(graph)):
        return read_node_link(graph, context)
    return ParsedFile("json", _read_object(document, context))


def _check_empty_records(text: str, context: FileContext) -> None:
    """They pack a thousand to one, and each would become a row."""
    for run in _EMPTY_RECORDS.finditer(text):
        if text.count("{", *run.span()) > _MOST_EMPTY_RECORDS:
            cause = f"it has over {_MOST_EMPTY_RECORDS:,} empty records in a row"
            raise unreadable(context.file, "a table", cause)


def _read_lines(text: str, context: FileContext) -> Table:
    rows, numbers = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                rows.append(from_json(line))
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                raise unreadable(f"{context.file}, row {number},", "JSON", cause) from error
            numbers.append(number)
    return replace(_read_rows(rows, context), row_numbers=np.array(numbers))


def _read_rows(rows: list[Any], context: FileContext) -> Table:
    if all(isinstance(row, dict) for row in rows):
        return to_table([flatten_record(row) for row in rows], context)
    if not any(isinstance(row, dict | list) for row in rows):
        return Table(context.file, by_position([to_cells(rows)]), header=False)
    # An edge's weight may be left out.
    widths = {2, 3} if context.part == "edges" and len(rows[0] or ()) in (2, 3) else None
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) not in (widths or {len(rows[0])}):
            raise unreadable(context.file, "a table", f"row {number} is unlike the first")
    records = [{str(position): value for position, value in enumerate(row)} for row in rows]
    return replace(to_table(records, context), header=False)


def _read_object(document: Record, context: FileContext) -> Table:
    titles, data = document.get("columns"), document.get("data")
    if isinstance(titles, list) and isinstance(data, list) and data:
        return _titled(_read_rows(data, context), titles, document.get("index"))
    if isinstance(data, list) and "schema" in document:
        return _read_rows(data, context)
    if records := _wrapped_rows(document):
        return _read_rows(records, context)
    values = list(document.values())
    usual = column_names.count_usual(document)
    if usual and len(values) < 200 and all(isinstance(value, dict) for value in values):
        # pandas' default: each column maps the index to its values.
        index = list(dict.fromkeys(key for column in values for key in column))
        rows = [
            {"index": key} | {name: document[name].get(key) for name in document} for key in index
        ]
        return to_table(rows, context)
    lengths = {len(value) if isinstance(value, list) else None for value in values}
    if usual > 1 and len(lengths) == 1 and None not in lengths:
        return to_table(
            [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)], context
        )
    if usual > 1 or "id" in document:
        return to_table([flatten_record(document)], context)
    if context.part == "edges" and None not in lengths:
        pairs = [{"source": key, "target": end} for key, ends in document.items() for end in ends]
        return to_table(pairs, context, "edge", ["source", "target"])
    column = "label" if context.part == "labels" else context.stem
    if context.part != "labels" and column_names.count_usual([column]):
        column = "features"
    rows = [
        (flatten_record(value) if isinstance(value, dict) else {column: value}) | {"id": key}
        for key, value in document.items()
    ]
    return replace(to_table(rows, context, "entry", ["id"]), has_feature_lists=True)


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
