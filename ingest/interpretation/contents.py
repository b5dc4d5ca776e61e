"""What each kind of content adds to the draft, given the part that it was sent as."""

from dataclasses import replace

from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.feature_matrices import matrix_features
from graphlabel.ingest.content.cells import CodedCells
from graphlabel.ingest.content.ids import unique_ids
from graphlabel.ingest.content.kinds import Array, Content, Graph, MatrixBundle
from graphlabel.ingest.content.matrices import label_cells_from
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note
from graphlabel.ingest.interpretation.draft import DatasetDraft, ViewRows
from graphlabel.ingest.interpretation.edges import with_edges
from graphlabel.ingest.interpretation.labels import read_label_rows
from graphlabel.ingest.interpretation.node_tables import with_node_table
from graphlabel.ingest.roles.graph_ids import (
    choose_graph_id_column,
    edges_between,
    split_neo4j_export,
)
from graphlabel.ingest.roles.node_columns import assign_node_roles
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.roles.tag_columns import separator_asked_for
from graphlabel.ingest.schemas.report import column_report


def with_content(
    draft: DatasetDraft, content: Content, context: FileContext, others: OtherIds
) -> tuple[DatasetDraft, Findings]:
    if isinstance(content, Table):
        content = split_neo4j_export(content) or content
    match content, context.part:
        case Graph(), "graph" | "edges":
            draft, findings = _with_graph(draft, content, context, others)
        case MatrixBundle(), "graph":
            draft, findings = _with_bundle(draft, content, context)
        case Table() | Array(), "graph" | "edges":
            draft, findings = with_edges(draft, context.stem, content, context)
        case Table(), "nodes":
            draft, findings = _with_table(draft, "features", content, context, others)
        case Table(), _:
            draft, findings = _with_table(draft, context.stem, content, context, others)
        case Array(), "features":
            draft, findings = _with_matrix(draft, context.stem, content, context)
        case Array(), "labels":
            are_tags = separator_asked_for(context.options) is not None
            table = Table(context.file, {"label": label_cells_from(content, are_tags=are_tags)})
            draft, findings = _with_table(draft, "", table, context, others)
        case Array(), _:
            raise _wrong_part(context, "a matrix", "features")
        case _:
            raise _wrong_part(context, "a whole graph", "graph")
    return draft, findings + Findings(rows=_count_rows(content))


def _count_rows(content: Content) -> int | None:
    match content:
        case Table():
            return len(content)
        case Array():
            return content.rows
        case Graph():
            return len(content.nodes)
    return None


def _with_table(
    draft: DatasetDraft, view: str, table: Table, context: FileContext, others: OtherIds
) -> tuple[DatasetDraft, Findings]:
    if not table.cells:
        return draft, NO_FINDINGS
    roles, role_findings = assign_node_roles(table, context, others)
    draft, findings = with_node_table(draft, view, table, roles, context)
    return draft, role_findings + findings


def _with_matrix(
    draft: DatasetDraft, view: str, array: Array, context: FileContext
) -> tuple[DatasetDraft, Findings]:
    values, findings = matrix_features(array, context)
    draft, ids = draft.with_unnamed_rows(values.shape[0], array.file, context.limits)
    return draft.with_view(view, ViewRows(context, ids, View(values))), findings


def _with_graph(
    draft: DatasetDraft, graph: Graph, context: FileContext, others: OtherIds
) -> tuple[DatasetDraft, Findings]:
    id_name, findings = choose_graph_id_column(graph, context, others)
    edges = edges_between(graph, id_name, context)
    if context.part == "graph":
        roles, role_findings = assign_node_roles(graph.nodes, context, others, id_name)
        roles.setdefault("id", column_report("id", "ignored", "It only numbers the nodes."))
        draft, node_findings = with_node_table(draft, context.stem, graph.nodes, roles, context)
        findings += role_findings + node_findings
    else:
        ids = unique_ids(graph.nodes[id_name], context.limits)
        draft = replace(draft, listed_ids=(*draft.listed_ids, ids))
        findings += note("Only its edges were read. Send it as graph to use its attributes.")
    if len(edges):
        draft, edge_findings = with_edges(draft, context.stem, edges, context)
        findings += edge_findings
    return draft, findings


def _with_bundle(
    draft: DatasetDraft, bundle: MatrixBundle, context: FileContext
) -> tuple[DatasetDraft, Findings]:
    findings = NO_FINDINGS
    for number, view in enumerate(bundle.views, 1):
        name = f"{context.stem}_{number}" if len(bundle.views) > 1 else context.stem
        draft, view_findings = _with_matrix(draft, name, view, context)
        findings += view_findings
    if bundle.labels:
        draft, ids = draft.with_unnamed_rows(len(bundle.labels), bundle.labels.file, context.limits)
        table = replace(bundle.labels, cells={"id": ids, **bundle.labels.cells})
        roles = {name: column_report(name, "split") for name in bundle.labels.cells}
        roles["label"] = column_report("label", "label")
        rows, label_findings = read_label_rows(table["id"], CodedCells.of(ids), roles, context)
        draft = replace(draft, labels=(*draft.labels, rows))
        findings += label_findings
    if bundle.edges is not None:
        draft, edge_findings = with_edges(draft, context.stem, bundle.edges, context)
        findings += edge_findings
    return draft, findings


def _wrong_part(context: FileContext, content: str, part: str) -> InvalidInputError:
    detail = f"{context.file} holds {content}. Send it as {part}, not as {context.part}."
    return InvalidInputError("wrong_part", detail)
