"""Edge lists as networkx writes them by default: `a b {'weight': 2}`."""

import re

import numpy as np
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.records import Record, to_table, with_attributes
from graphlabel.ingest.content.tables import Cells, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.text import numbered_lines

_EDGE = r"^(?P<source>[^\s,]+)[ \t,](?P<target>[^\s,]+)[ \t,]\{(?P<data>(?:'.*)?)\}\s*$"
_WEIGHT = r"'weight': (?:np\.\w+\()?(?P<weight>[^,)]+)"
_TEXT = "|".join(rf"{mark}(?:[^{mark}\\]|\\.)*+{mark}" for mark in "'\"")
_BRACKETS = r"\([^()]*+\)|\[[^\[\]]*+\]|\{[^{}]*+\}"
_ENTRY = re.compile(rf"(?:^|, )'([^']++)': ((?:{_TEXT}|{_BRACKETS}|[^,'\"])++)")


def is_networkx_edges(text: str) -> bool:
    first = re.search(r"^[^#\n].*", text[:10_000], re.MULTILINE)
    return bool(first and re.search(r"[ \t,]\{('.*)?\}\s*$", first[0]))


def read_networkx_edges(text: str, context: FileContext) -> ParsedFile:
    lines = numbered_lines(text, context, comment="#[^{]*")
    edges = pc.extract_regex(lines.cells["line"], _EDGE)
    lines["line"].refuse(
        np.asarray(edges.is_null()),
        "ragged_row",
        "{} is not two ids and a dictionary. If ids hold spaces, write the graph as GraphML.",
    )
    cells = {name: pc.struct_field(edges, name) for name in ("source", "target")}
    data = pc.struct_field(edges, "data")
    weights = pc.struct_field(pc.extract_regex(data, _WEIGHT), "weight")
    if weights.null_count < len(weights):
        cells["weight"] = weights
    if not matches(data, r"^('weight': [^,]*)?$").all():
        cells = with_attributes(cells, _other_attributes(data, context))
    table = Table(context.file, cells, row_numbers=lines.row_numbers)
    return ParsedFile("networkx edge list", table)


def _other_attributes(data: Cells, context: FileContext) -> Record:
    """A column for each key but `weight`. Values are cut out as text, and never evaluated."""
    coded = CodedCells.of(data)
    records = [
        {key: _plain(value) for key, value in _ENTRY.findall(entries) if key != "weight"}
        for entries in coded.distinct.to_pylist()
    ]
    table = to_table(records, context)
    context.limits.check("values", len(table.cells) * len(data), context.file)
    return {name: cells.take(coded.codes) for name, cells in table.cells.items()}


def _plain(literal: str) -> str:
    if date := re.match(r"datetime\.date(?:time)?\((\d+), (\d+), (\d+)", literal):
        return "-".join(part.zfill(2) for part in date.groups())
    return re.sub(r"^(?:np\.\w+|Timestamp)\((.*)\)$", r"\1", literal).strip("'\"")
