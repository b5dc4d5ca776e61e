"""GEXF, from Gephi's first version on."""

from typing import IO
from xml.etree.ElementTree import Element

from graphlabel.ingest.content.records import Record, to_graph, with_attributes
from graphlabel.ingest.content.tables import Graph
from graphlabel.ingest.formats.graphs.xml_files import Attribute, defaults, elements
from graphlabel.ingest.reading import Reading


def read_gexf(file: IO[bytes], reading: Reading) -> Graph:
    reading.format = "gexf"
    declared: dict[str, dict[str, Attribute]] = {"node": {}, "edge": {}}
    found: dict[str, list[Record]] = {"node": [], "edge": []}
    cells, is_dynamic = 0, False
    for element in elements(file, reading):
        if element.tag == "attributes" and element.get("class", "node") in declared:
            declared[element.get("class", "node")] |= {
                each.get("id", ""): _attribute(each) for each in element.iterfind("attribute")
            }
        elif element.tag == "attvalue":
            is_dynamic |= "start" in element.attrib or "timestamp" in element.attrib
        elif element.tag in found:
            cells += len(declared[element.tag])
            reading.limits.check("document_cells", cells, reading.file)
            found[element.tag].append(_record(element, declared[element.tag]))
            element.clear()
    if is_dynamic:
        reading.warn("dynamic_graph", "where a value changes over time, the last one was used.")
    return to_graph(found["node"], found["edge"], reading)


def _attribute(element: Element) -> Attribute:
    name = element.get("title") or element.get("id", "")
    return Attribute(name, element.get("type", "string"), element.findtext("default"))


def _record(element: Element, declared: dict[str, Attribute]) -> Record:
    is_node = element.tag == "node"
    own = "label" if is_node else "weight"
    attributes = {own: element.get(own)} if own in element.attrib else {}
    attributes = defaults(declared) | attributes
    for value in element.iterfind("attvalues/attvalue"):
        # Version 1.0 says `id` where later ones say `for`.
        key = value.get("for") or value.get("id", "")
        attribute = declared.get(key, Attribute(key))
        attributes[attribute.name] = attribute.value(value.get("value"))
    fixed = ("id",) if is_node else ("source", "target")
    return with_attributes({name: element.get(name) for name in fixed}, attributes)
