"""The nodes and edges of a whole graph, under the ids that its user knows."""

from dataclasses import replace

from graphlabel.ingest.content.cells import Coded, as_text, is_among, matches, positions, unique_ids
from graphlabel.ingest.content.records import with_attributes
from graphlabel.ingest.content.tables import Graph, Table
from graphlabel.ingest.reading import Reading

_ENDS = ("source", "target")


def choose_id_column(graph: Graph, reading: Reading) -> str:
    if chosen := reading.chosen("id_column", graph.nodes):
        return chosen[0]
    name, nodes = graph.name_column, graph.nodes
    if name is None or name not in nodes.cells or name in reading.chosen("label_column", nodes):
        return "id"
    names = Coded.of(nodes.cells[name]).distinct
    if len(names) < len(nodes) or matches(names, "^$").any():
        return "id"
    numbers_used = is_among(reading.others.distinct, as_text(nodes.cells["id"])).sum()
    return "id" if numbers_used > reading.others.has(names).sum() else name


def edges_between(graph: Graph, id_column: str, reading: Reading) -> Table:
    """The edges, with their ends named as in `id_column`."""
    if id_column == "id":
        return graph.edges
    numbers, ids = (unique_ids(graph.nodes[name], reading.limits) for name in ("id", id_column))
    cells = dict(graph.edges.cells)
    for end in _ENDS:
        found = positions(as_text(cells[end]), numbers)
        graph.edges[end].refuse(found < 0, "unknown_id", "{} is not among the file's nodes.")
        cells[end] = ids.take(found)
    return replace(graph.edges, cells=cells)


def split_neo4j_export(table: Table) -> Graph | None:
    """APOC writes a whole database as one table: rows of nodes, then rows of relationships."""
    if not {"_id", "_start", "_end"} <= table.cells.keys():
        return None
    is_edge = matches(as_text(table.cells["_start"]), ".")
    nodes, edges = table.keep(~is_edge), table.keep(is_edge)
    boundary = table.names.index("_start")
    about_nodes = {name: nodes.cells[name] for name in table.names[:boundary] if name != "_id"}
    about_edges = {name: edges.cells[name] for name in table.names[boundary:] if name[:1] != "_"}
    ends = {"source": edges.cells["_start"], "target": edges.cells["_end"]}
    return Graph(
        replace(nodes, cells=with_attributes({"id": nodes.cells["_id"]}, about_nodes)),
        replace(edges, cells=with_attributes(ends, about_edges)),
    )
