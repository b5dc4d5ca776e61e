"""Edge lists as networkx writes them by default: `a b {'weight': 2}`."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile

_EDGE = r"^(?P<source>[^\s,]+)[ \t,](?P<target>[^\s,]+)[ \t,]\{(?P<data>(?:'.*)?)\}\s*$"
_WEIGHT = r"'weight': (?:np\.\w+\()?(?P<weight>[^,)]+)"


def is_networkx_edges(text: str) -> bool:
    first = re.search(r"^[^#\n].*", text[:10_000], re.MULTILINE)
    return bool(first and re.search(r"[ \t,]\{('.*)?\}\s*$", first[0]))


def read_networkx_edges(text: str, context: FileContext) -> ParsedFile:
    every = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten().cast(pa.string())
    lines = Table(context.file, {"line": every}).only_rows(~matches(every, r"^\s*(#[^{]*)?$"))
    edges = pc.extract_regex(lines.cells["line"], _EDGE)
    lines["line"].refuse(
        np.asarray(edges.is_null()),
        "ragged_row",
        "{} is not two ids and a dictionary. If ids hold spaces, write the graph as GraphML.",
    )
    cells = {name: pc.struct_field(edges, name) for name in ("source", "target")}
    weights = pc.struct_field(pc.extract_regex(pc.struct_field(edges, "data"), _WEIGHT), "weight")
    if weights.null_count < len(weights):
        cells["weight"] = weights
    table = Table(context.file, cells, row_numbers=lines.row_numbers)
    return ParsedFile("networkx edge list", table)
