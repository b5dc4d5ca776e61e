"""The nodes and edges of a whole graph, under the ids that its user knows."""

from dataclasses import replace

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, as_text, is_among, matches, positions
from graphlabel.ingest.content.ids import unique_ids
from graphlabel.ingest.content.kinds import Graph
from graphlabel.ingest.content.records import with_attributes
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.other_ids import OtherIds

_ENDS = ("source", "target")
_NAMES = ("name", "label", "sharedname")
_OF_RELATIONSHIP = "relationship."


def choose_graph_id_column(
    graph: Graph, context: FileContext, others: OtherIds
) -> tuple[str, Findings]:
    """The user's own ids, where the exporting tool kept them beside its numbers."""
    name, nodes = graph.name_column, graph.nodes
    findings = search_for_options(["id_column"], nodes, context)
    if chosen := columns_named_by("id_column", nodes, context):
        return chosen[0], findings
    name = name if name in nodes.cells else None
    if name is None and len(others.distinct) and not others.has(nodes.cells["id"]).any():
        # The other files know none of the ids, but may know the names.
        usual = column_names.find(nodes.cells, _NAMES)
        name = next((each for each in usual if others.has(nodes.cells[each]).any()), None)
    if name is None:
        return "id", findings
    findings += search_for_options(["label_column"], nodes, context)
    if name in columns_named_by("label_column", nodes, context):
        return "id", findings
    names = CodedCells.of(nodes.cells[name]).distinct
    if len(names) < len(nodes) or matches(names, "^$").any():
        return "id", findings
    numbers_used = is_among(others.distinct, as_text(nodes.cells["id"])).sum()
    return "id" if numbers_used > others.has(names).sum() else name, findings


def edges_between(graph: Graph, id_column: str, context: FileContext) -> Table:
    """The edges, with their ends named as in `id_column`."""
    if id_column == "id":
        return graph.edges
    numbers, ids = (unique_ids(graph.nodes[name], context.limits) for name in ("id", id_column))
    cells = dict(graph.edges.cells)
    for end in _ENDS:
        found = positions(as_text(cells[end]), numbers)
        graph.edges[end].refuse(found < 0, "unknown_id", "{} is not among the file's nodes.")
        cells[end] = ids.take(found)
    return replace(graph.edges, cells=cells)


def apart_in_neo4j_export(titles: list[str]) -> list[str]:
    """APOC repeats a title if nodes and relationships both have that property."""
    if not {"_id", "_start", "_end"} <= set(titles):
        return titles
    boundary = titles.index("_start")
    of_nodes = set(titles[:boundary])
    of_edges = [_OF_RELATIONSHIP * (title in of_nodes) + title for title in titles[boundary:]]
    return titles[:boundary] + of_edges


def split_neo4j_export(table: Table) -> Graph | None:
    """APOC writes a whole database as one table: rows of nodes, then rows of relationships."""
    if not {"_id", "_start", "_end"} <= table.cells.keys():
        return None
    is_edge = matches(as_text(table.cells["_start"]), ".")
    nodes, edges = table.only_rows(~is_edge), table.only_rows(is_edge)
    boundary = table.names.index("_start")
    about_nodes = {name: nodes.cells[name] for name in table.names[:boundary] if name != "_id"}
    about_edges = {
        name.removeprefix(_OF_RELATIONSHIP): edges.cells[name]
        for name in table.names[boundary:]
        if name[:1] != "_"
    }
    if "_type" in edges.cells:
        about_edges["_type"] = edges.cells["_type"]
    ends = {"source": edges.cells["_start"], "target": edges.cells["_end"]}
    return Graph(
        replace(nodes, cells=with_attributes({"id": nodes.cells["_id"]}, about_nodes)),
        replace(edges, cells=with_attributes(ends, about_edges), directed=True),
    )
