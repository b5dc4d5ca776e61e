"""Pajek's .net.

networkx reads only the first section of edges, and igraph needs a file on disk and a C library.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from graphlabel.ingest.content.records import Record, to_graph, with_attributes
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.declared_shape import check_declared_shape
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.messages import quote, unreadable

_FIELD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_VERTEX_DRAWING = "x_fact y_fact s_size phi r q ic bc bw lc la lr lphi fos font"
_EDGE_DRAWING = "w c p s a ap l lp lr lphi lc la fos font h1 h2 a1 a2 k1 k2"


def is_pajek(text: str) -> bool:
    return bool(re.match(r"(?i)\s*+(%.*\n\s*+)*+\*(vertices|network)\s", text[:100_000]))


def read_pajek(text: str, context: FileContext) -> ParsedFile:
    network = _Network(context, len(text))
    for number, line in enumerate(text.split("\n"), 1):
        fields = [quoted or bare for quoted, bare in _FIELD.findall(line)]
        if fields and not fields[0].startswith("%"):
            try:
                network.add(fields)
            except ValueError as error:
                cause = f"row {number}, {quote(line.strip())}, {error}"
                raise unreadable(context.file, "a Pajek file", cause) from error
    graph = to_graph(network.nodes, network.edges, context, "name", directed=network.has_arcs)
    return ParsedFile("pajek", graph)


class _Network:
    """The lines so far. Each raises a ValueError that says what is wrong with it."""

    def __init__(self, context: FileContext, size: int) -> None:
        self._context, self._size = context, size
        self._section, self._relation = "", Record()
        self._first_mode = self._matrix_rows = 0
        self.nodes: list[Record] = []
        self.edges: list[Record] = []
        self.has_arcs = False

    def add(self, fields: list[str]) -> None:
        if fields[0].startswith("*"):
            self._open(fields[0][1:].lower(), fields[1:])
        elif self._section == "vertices":
            node = self.nodes[int(self._vertex(fields[0])) - 1]
            named = {"name": fields[1]} if fields[1:] else {}
            node |= with_attributes(node | named, _attributes(fields[2:], _VERTEX_DRAWING))
        else:
            self.edges += (edge | self._relation for edge in self._edges(fields))
            self.has_arcs |= self._section.startswith("arcs")
            self._context.limits.check("document_cells", 2 * len(self.edges), self._context.file)

    def _open(self, section: str, arguments: list[str]) -> None:
        self._section, self._matrix_rows = section, 0
        if section == "vertices" and not self.nodes:
            counts = [int(word) for word in arguments if word.isdecimal()]
            if not counts:
                raise ValueError("does not say how many there are")
            check_declared_shape(counts[0], counts[0], self._size // 4, self._context)
            self.nodes = [{"id": str(number + 1)} for number in range(counts[0])]
            self._first_mode = sum(counts[1:2])
        elif section in ("edges", "arcs", "edgeslist", "arcslist", "matrix"):
            is_named = bool(arguments) and arguments[0].startswith(":")
            self._relation = {"relation": arguments[-1]} if is_named else {}
        elif section != "network" or self.nodes:
            raise ValueError("is not part of one network. Save the network alone, as .net")

    def _edges(self, fields: list[str]) -> Iterator[Record]:
        if self._section == "matrix":
            self._matrix_rows += 1
            if len(fields) != len(self.nodes) - self._first_mode:
                raise ValueError("does not have a value for each vertex")
            source = self._vertex(str(self._matrix_rows))
            for target, weight in enumerate(fields, self._first_mode + 1):
                if not re.fullmatch(r"0+\.?0*", weight):
                    yield {"source": source, "target": str(target), "weight": weight}
        elif self._section.endswith("list"):
            source, *targets = map(self._vertex, fields)
            yield from ({"source": source, "target": target} for target in targets)
        elif len(fields) < 2:
            raise ValueError("has only one end")
        else:
            edge = {"source": self._vertex(fields[0]), "target": self._vertex(fields[1])}
            has_weight = bool(fields[2:]) and not fields[2][:1].isalpha()
            edge |= {"weight": fields[2]} if has_weight else {}
            yield with_attributes(edge, _attributes(fields[2 + has_weight :], _EDGE_DRAWING))

    def _vertex(self, word: str) -> str:
        with suppress(ValueError):
            if 1 <= int(word) <= len(self.nodes):
                return str(int(word))
        raise ValueError(f"has {quote(word)} where the vertices run from 1 to {len(self.nodes)}")


def _attributes(fields: list[str], drawing: str) -> Record:
    """After a position and a shape come pairs of key and value, where networkx puts its own."""
    is_layout = [bool(_NUMBER.fullmatch(field)) or field in _SHAPES for field in fields]
    pairs = fields[[*is_layout, False].index(False) :]
    found = zip(pairs[::2], pairs[1::2], strict=False)
    return {key: value for key, value in found if key not in drawing.split()}
