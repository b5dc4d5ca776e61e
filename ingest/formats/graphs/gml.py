"""GML.

networkx refuses files with repeated edges. igraph takes only small whole numbers as ids, and
drops attributes that are lists. The grammar is small enough to read here.
"""

import html
import re
from typing import Any

from graphlabel.ingest.content.records import Record, to_graph, without_keys
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.text import line_at
from graphlabel.ingest.messages import quote, unreadable

Block = dict[str, list[Any]]
"""Each key's values, as a key may repeat."""

_SPACE = r"(?:\s++|#[^\n]*+)*+"
_ENTRY = re.compile(
    rf'{_SPACE}(?:(?P<close>\])|(?P<end>\Z)|(?P<key>[^\s\[\]"]++){_SPACE}'
    r'(?:(?P<open>\[)|"(?P<text>[^"]*+)"|(?P<word>[^\s\[\]"]++)))'
)
_LIST_MARK = "_networkx_list_start"


def is_gml(text: str) -> bool:
    preamble = rf'(?:{_SPACE}(?:Creator|Version)\s++(?:"[^"]*+"|\S++))*+'
    return bool(re.match(rf"{preamble}{_SPACE}graph\s*\[", text[:100_000], re.IGNORECASE))


def read_gml(text: str, context: FileContext) -> ParsedFile:
    document = _parse(text, context)
    graphs = [graph for graph in document.get("graph", ()) if isinstance(graph, dict)]
    if len(graphs) != 1:
        raise unreadable(context.file, "GML", f"it holds {len(graphs)} graphs, and not one")
    nodes, edges = (
        [_record(block) for block in graphs[0].get(kind, ()) if isinstance(block, dict)]
        for kind in ("node", "edge")
    )
    # networkx, which names no creator, and igraph number the nodes and keep their ids beside.
    creator = str(document.get("Creator", "") or graphs[0].get("Creator", ""))
    is_numbered = [node.get("id") for node in nodes] == list(range(len(nodes)))
    name = "name" if "igraph" in creator else None if creator else "label"
    if graphs[0].get("multigraph") == [1]:
        edges = without_keys(edges)
    directed = graphs[0].get("directed") == [1]
    graph = to_graph(nodes, edges, context, name if is_numbered else None, directed=directed)
    return ParsedFile("gml", graph)


def _parse(text: str, context: FileContext) -> Block:
    open_blocks: list[Block] = [{}]
    offset = 0
    while entry := _ENTRY.match(text, offset):
        if entry.lastgroup == "end":
            if len(open_blocks) > 1:
                raise unreadable(context.file, "GML", "it ends before its brackets are closed")
            return open_blocks[0]
        if entry["close"]:
            if len(open_blocks) == 1:
                break
            open_blocks.pop()
        else:
            value: Any = {} if entry["open"] else _value(entry)
            open_blocks[-1].setdefault(entry["key"], []).append(value)
            if isinstance(value, dict):
                open_blocks.append(value)
                context.limits.check("nesting", len(open_blocks), context.file)
        offset = entry.end()
    rest = text[offset:].lstrip()
    row = line_at(text, len(text) - len(rest))
    raise unreadable(context.file, "GML", f"row {row} has {quote(rest[:30])} where a key belongs")


def _value(entry: re.Match[str]) -> str | int | float:
    if (word := entry["word"]) is None:
        return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), entry["text"])
    if re.fullmatch(r"[+-]?\d{1,100}", word):
        return int(word) if str(int(word)) == word else word
    try:
        return float(word)
    except ValueError:
        return word


def _record(block: Block) -> Record:
    """Nested blocks hold only drawing details."""
    return {
        key: values[0] if len(values) == 1 else [each for each in values if each != _LIST_MARK]
        for key, values in block.items()
        if not any(isinstance(value, dict) for value in values)
    }
