"""GraphML."""

from typing import IO
from xml.etree.ElementTree import Element

from graphlabel.ingest.content.records import Record, to_graph, with_attributes
from graphlabel.ingest.content.tables import Graph
from graphlabel.ingest.formats.graphs.xml_files import Attribute, defaults, elements
from graphlabel.ingest.messages import unreadable
from graphlabel.ingest.reading import Reading

_FIXED = {"node": ("id",), "edge": ("source", "target")}
_GEPHI_DRAWING = ("r", "g", "b", "x", "y", "z", "size")


def read_graphml(file: IO[bytes], reading: Reading) -> Graph:
    reading.format = "graphml"
    keys: dict[str, dict[str, Attribute]] = {"node": {}, "edge": {}}
    found: dict[str, list[Record]] = {"node": [], "edge": []}
    cells = 0
    for element in elements(file, reading):
        if element.tag == "key":
            key = element.get("id", "")
            name, kind = element.get("attr.name", key), element.get("attr.type", "string")
            for owner in keys:
                if element.get("for", "all") in (owner, "all"):
                    keys[owner][key] = Attribute(name, kind, element.findtext("default"))
        elif element.tag in found:
            cells += len(keys[element.tag])
            reading.limits.check("document_cells", cells, reading.file)
            found[element.tag].append(_record(element, keys[element.tag]))
            element.clear()
        elif element.tag == "hyperedge":
            raise unreadable(reading.file, "a graph", "it has hyperedges, which need to be pairs")
    if {"r", "g", "b"} <= keys["node"].keys():
        # Colours are often chosen by class, and would give the labels away.
        reading.note("Skipped the nodes' colours, positions and sizes in Gephi's drawing.")
        for node in found["node"]:
            for name in _GEPHI_DRAWING:
                node.pop(name, None)
    is_from_igraph = "v_name" in keys["node"]
    return to_graph(found["node"], found["edge"], reading, "name" if is_from_igraph else None)


def _record(element: Element, keys: dict[str, Attribute]) -> Record:
    attributes = defaults(keys)
    for data in element.iterfind("data"):
        key = data.get("key", "")
        attribute = keys.get(key, Attribute(key))
        # yEd nests its drawing here.
        if not len(data):
            attributes[attribute.name] = attribute.value(data.text)
    return with_attributes({name: element.get(name) for name in _FIXED[element.tag]}, attributes)
