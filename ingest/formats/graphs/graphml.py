"""GraphML."""

from collections.abc import Container
from typing import IO
from xml.etree.ElementTree import Element

from graphlabel.ingest.content.records import Record, to_graph, with_attributes
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.graphs.xml_files import (
    DeclaredAttribute,
    default_values,
    is_xml_with,
    xml_elements,
)
from graphlabel.ingest.messages import unreadable

_FIXED = {"node": ("id",), "edge": ("source", "target")}
_IS_DIRECTED = {"directed": True, "true": True, "undirected": False, "false": False}
_GEPHI_DRAWING = dict.fromkeys("rgb", "int") | dict.fromkeys(("x", "y", "z", "size"), "float")
_DRAWN_NAME = "NodeLabel"


def is_graphml(head: bytes) -> bool:
    return is_xml_with(rb"<(\w+:)?graphml\b|<!DOCTYPE", head)


def read_graphml(file: IO[bytes], context: FileContext) -> ParsedFile:
    keys: dict[str, dict[str, DeclaredAttribute]] = {"node": {}, "edge": {}}
    found: dict[str, list[Record]] = {"node": [], "edge": []}
    cells, by_default, edge_directions = 0, None, set()
    for element in xml_elements(file, context):
        if element.tag == "key":
            key = element.get("id", "")
            name, kind = element.get("attr.name", key), element.get("attr.type", "string")
            for owner in keys:
                if element.get("for", "all") in (owner, "all"):
                    keys[owner][key] = DeclaredAttribute(name, kind, element.findtext("default"))
        elif element.tag == "graph":
            by_default = _IS_DIRECTED.get(element.get("edgedefault", ""))
        elif element.tag in found:
            if element.tag == "edge":
                edge_directions.add(_IS_DIRECTED.get(element.get("directed", "")))
            cells += len(keys[element.tag])
            context.limits.check("document_cells", cells, context.file)
            found[element.tag].append(_record(element, keys[element.tag]))
            element.clear()
        elif element.tag == "hyperedge":
            raise unreadable(context.file, "a graph", "it has hyperedges, which need to be pairs")
    stated = {by_default if each is None else each for each in edge_directions} - {None}
    graph = to_graph(
        found["node"],
        found["edge"],
        context,
        "name" if "v_name" in keys["node"] else _DRAWN_NAME,
        directed=any(stated) if stated else None,
        bookkeeping=_gephi_drawing(keys["node"], keys["edge"]),
    )
    return ParsedFile("graphml", graph)


def _gephi_drawing(keys: dict[str, DeclaredAttribute], edge_keys: Container[str]) -> set[str]:
    """Anyone may name a feature `r`. Gephi declares these keys, with these types, side by side."""
    found = {
        key for key, kind in _GEPHI_DRAWING.items() if keys.get(key) == DeclaredAttribute(key, kind)
    }
    return found if found >= set("rgbxy") or "edgelabel" in edge_keys else set()


def _drawn_name(data: Element) -> str | None:
    """The text on a node in yEd's drawing."""
    labels = (each for each in data.iter() if each.tag in ("NodeLabel", "Label", "Label.Text"))
    texts = ((each.get("Text") or each.text or "").strip() for each in labels)
    return next(filter(None, texts), None)


def _record(element: Element, keys: dict[str, DeclaredAttribute]) -> Record:
    attributes = default_values(keys)
    for data in element.iterfind("data"):
        key = data.get("key", "")
        attribute = keys.get(key, DeclaredAttribute(key))
        if not len(data):
            attributes[attribute.name] = attribute.value(data.text)
        elif element.tag == "node" and (name := _drawn_name(data)):
            attributes[_DRAWN_NAME] = name
    return with_attributes({name: element.get(name) for name in _FIXED[element.tag]}, attributes)
