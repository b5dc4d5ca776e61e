"""GEXF, from Gephi's first version on."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO
from xml.etree.ElementTree import Element

import dateutil.parser

from graphlabel.ingest.content.records import Record, to_graph, with_attributes
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.graphs.xml_files import (
    DeclaredAttribute,
    default_values,
    is_xml_with,
    xml_elements,
)

_STARTS = ("timestamp", "start", "startopen")
_ENDS = ("end", "endopen")


def is_gexf(head: bytes) -> bool:
    return is_xml_with(rb"<(\w+:)?gexf\b", head)


def read_gexf(file: IO[bytes], context: FileContext) -> ParsedFile:
    declared: dict[str, dict[str, DeclaredAttribute]] = {"node": {}, "edge": {}}
    found: dict[str, list[Record]] = {"node": [], "edge": []}
    cells, is_dynamic = 0, False
    default_type, edge_types = "undirected", set()
    for element in xml_elements(file, context):
        if element.tag == "attributes" and element.get("class", "node") in declared:
            declared[element.get("class", "node")] |= {
                each.get("id", ""): _attribute(each) for each in element.iterfind("attribute")
            }
        elif element.tag == "attvalue":
            is_dynamic |= not element.attrib.keys().isdisjoint(_STARTS + _ENDS)
        elif element.tag == "graph":
            default_type = element.get("defaultedgetype", default_type)
        elif element.tag in found:
            if element.tag == "edge":
                edge_types.add(element.get("type"))
            cells += len(declared[element.tag])
            context.limits.check("document_cells", cells, context.file)
            found[element.tag].append(_record(element, declared[element.tag]))
            element.clear()
    findings = NO_FINDINGS
    if is_dynamic:
        detail = "where a value changes over time, the latest one was used."
        findings = context.warning("dynamic_graph", detail)
    directed = any((each or default_type) == "directed" for each in edge_types)
    graph = to_graph(found["node"], found["edge"], context, directed=directed)
    return ParsedFile("gexf", graph, findings)


def _attribute(element: Element) -> DeclaredAttribute:
    name = element.get("title") or element.get("id", "")
    return DeclaredAttribute(name, element.get("type", "string"), element.findtext("default"))


def _record(element: Element, declared: dict[str, DeclaredAttribute]) -> Record:
    is_node = element.tag == "node"
    own = "label" if is_node else "weight"
    attributes = {own: element.get(own)} if own in element.attrib else {}
    attributes = default_values(declared) | attributes
    for value in sorted(element.iterfind("attvalues/attvalue"), key=_period):
        # Version 1.0 says `id` where later ones say `for`.
        key = value.get("for") or value.get("id", "")
        attribute = declared.get(key, DeclaredAttribute(key))
        attributes[attribute.name] = attribute.value(value.get("value"))
    fixed = ("id",) if is_node else ("source", "target")
    return with_attributes({name: element.get(name) for name in fixed}, attributes)


def _period(value: Element) -> tuple[float, float]:
    """When a value starts and ends. Without a start it always held, and without an end it lasts."""
    start, end = (next(filter(None, map(value.get, names)), "") for names in (_STARTS, _ENDS))
    return _moment(start, -math.inf), _moment(end, math.inf)


def _moment(text: str, otherwise: float) -> float:
    if text:
        with suppress(ValueError):
            return float(text)
        with suppress(ValueError, OverflowError):
            moment = dateutil.parser.parse(text, default=datetime(1970, 1, 1))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return otherwise
