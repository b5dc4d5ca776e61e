"""A node and its neighbours on each line: adjacency lists, and Cytoscape's SIF."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.kinds import Graph
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.text import numbered_lines

# `ann: bo, cy` is how people type one.
_NODE_AND_COLON = r"^([^\s:]+):(\s+|$)"


def is_adjacency_list(text: str) -> bool:
    """By the comments that networkx writes above one."""
    return bool(re.match(r"#.*\n# GMT .*\n#", text[:10_000]))


def has_colons_after_nodes(text: str) -> bool:
    lines = text[:10_000].strip().split("\n")[:20]
    return len(lines) > 1 and all(re.match(r"[\w.@/-]+:(\s|$)", line) for line in lines)


def read_adjacency_list(text: str, context: FileContext) -> ParsedFile:
    lines = numbered_lines(text, context, comment="#.*")
    lines["line"].refuse(
        matches(lines.cells["line"], r"\{('.*)?\}\s*$"),
        "unknown_format",
        "{} belongs to a multiline adjacency list. Export the graph as GraphML.",
    )
    separator = context.options.delimiter or _separator(lines.cells["line"])
    bare = pc.replace_substring_regex(lines.cells["line"], _NODE_AND_COLON, rf"\1{separator}")
    return ParsedFile("adjacency list", _to_graph(lines, bare, separator, context, first_end=1))


def _separator(texts: pa.Array) -> str:
    """A comma or a semicolon is part of a name if other lines are parted by spaces alone."""
    if matches(texts, r"\S\t+\S").any():
        return "\t"
    is_spaced = matches(pc.replace_substring_regex(texts, _NODE_AND_COLON, ""), r"\S +\S")
    for mark in ";,":
        has_mark = matches(texts, mark)
        if has_mark.any() and has_mark[is_spaced].all():
            return mark
    return " "


def read_sif(text: str, context: FileContext) -> ParsedFile:
    """Names may hold spaces only in a file that has tabs."""
    lines = numbered_lines(text, context)
    separator = context.options.delimiter or ("\t" if "\t" in text else " ")
    return ParsedFile("sif", _to_graph(lines, lines.cells["line"], separator, context, first_end=2))


def _to_graph(
    lines: Table, texts: pa.Array, separator: str, context: FileContext, first_end: int
) -> Graph:
    """Between a line's node and its field `first_end` stands the kind of its edges, if any."""
    trimmed = pc.utf8_trim(texts, f" \t{separator}")
    gap = r"[ \t]+" if separator == " " else rf" *(?:[{separator}] *)+"
    fields = pc.split_pattern_regex(trimmed, gap)
    words, starts = fields.flatten(), np.asarray(fields.offsets)
    lines["line"].refuse(
        (np.diff(starts) == first_end) & (first_end > 1),
        "ragged_row",
        "{} has two fields. Give a node alone, or a node, a kind of edge and its other ends.",
    )
    line_of = np.asarray(pc.list_parent_indices(fields))
    ends = np.flatnonzero(np.arange(len(words)) - starts[line_of] >= first_end)
    context.limits.check("edges", len(ends), context.file)
    owners = starts[line_of[ends]]
    cells = {"source": words.take(owners), "target": words.take(ends)}
    if first_end > 1:
        cells["interaction"] = words.take(owners + 1)
    ids = pc.unique(pa.concat_arrays([words.take(starts[:-1]), cells["target"]]))
    numbers = lines.of_items(line_of[ends]).row_numbers
    # A kind of edge is a column, which would otherwise make the table directed.
    directed = False if first_end > 1 else None
    edges = Table(context.file, cells, row_numbers=numbers, directed=directed)
    return Graph(Table(context.file, {"id": ids}, row_noun="node"), edges)
