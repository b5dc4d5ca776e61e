"""The ways in for an addition: files, or the JSON body of a dataset."""

from collections.abc import Sequence
from dataclasses import replace

from scipy import sparse

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions import node_rows, values
from graphlabel.ingest.additions.addition import ReadAddition
from graphlabel.ingest.additions.draft import AdditionDraft, NodeRows
from graphlabel.ingest.additions.edge_rows import edge_columns, with_added_edges
from graphlabel.ingest.additions.numbering import assemble_addition
from graphlabel.ingest.additions.outline import Outline
from graphlabel.ingest.additions.related_tables import (
    with_json_tables,
    with_table_files,
    with_target_rows,
)
from graphlabel.ingest.additions.roles import as_known, known_roles, with_defaults
from graphlabel.ingest.additions.table_rows import SentRecords
from graphlabel.ingest.columns.feature_matrices import matrix_features
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.kinds import Array, Content, Graph, MatrixBundle, NamedArrays
from graphlabel.ingest.content.matrices import label_cells_from
from graphlabel.ingest.content.records import flatten_record, with_attributes
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.parsing import parse_file
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.tags import options_for_labels_like
from graphlabel.ingest.readers import json_to_tables
from graphlabel.ingest.readers.file_options import check_options_matched, file_contexts
from graphlabel.ingest.readers.json_schemas import DatasetBody, Node
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.graph_ids import (
    choose_graph_id_column,
    edges_between,
    split_neo4j_export,
)
from graphlabel.ingest.roles.header import settle_header
from graphlabel.ingest.roles.named_arrays import assign_array_roles
from graphlabel.ingest.roles.node_columns import ignored_columns
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.report import column_report
from graphlabel.ingest.schemas.upload import Upload

# Tables of nodes come first, as they give matrices their ids.
_ORDER = ("nodes", "graph", "features", "edges", "labels")

_Step = tuple[AdditionDraft, Findings]


def read_added_files(
    uploads: Sequence[Upload], outline: Outline, options: Options, limits: Limits
) -> ReadAddition:
    limits.check("files", len(uploads), "The upload")
    options = options_for_labels_like(options, outline.label_separator)
    tables = [upload for upload in uploads if upload.part == "tables"]
    draft, read = with_table_files(AdditionDraft(outline), tables, options, limits)
    # Options may go by a table's name, and are then no file's.
    of_tables = {upload.filename for upload in tables} | {file.table for file in read}
    own = {name: each for name, each in options.files.items() if name not in of_tables}
    options = options.model_copy(update={"files": own})
    uploads = [upload for upload in uploads if upload.part != "tables"]
    files: list[FileRecord] = [*read]
    sent = zip(file_contexts(uploads, options, limits), uploads, strict=True)
    for context, upload in sorted(sent, key=lambda each: _ORDER.index(each[0].part)):
        others = OtherIds([outline.ids, *(each.ids for each in draft.nodes)].copy)
        parsed = _settled(parse_file(upload.file, context), outline, context, others)
        draft, findings = _with_content(draft, parsed.content, context, others)
        files.append(FileRecord(context, parsed.format, parsed.findings + findings))
    check_options_matched(options, files)
    return assemble_addition(draft, files, limits)


def read_added_json(
    body: DatasetBody, outline: Outline, limits: Limits, tables: SentRecords | None = None
) -> ReadAddition:
    options = options_for_labels_like(Options(**body.options.model_dump()), outline.label_separator)
    draft, read = with_json_tables(AdditionDraft(outline), tables or {}, options, limits)
    files: list[FileRecord] = [*read]
    if body.nodes:
        context = FileContext("nodes", "nodes", options, limits)
        table = json_to_tables.label_table(body.nodes, context.file)
        draft, _ = node_rows.with_node_table(draft, table, json_to_tables.label_roles(), context)
        draft, features = _with_feature_lists(draft, body.nodes, context)
        draft, attributes = _with_attributes(draft, body.nodes, context)
        files.append(FileRecord(context, "json", Findings(rows=len(table)) + features + attributes))
    context = FileContext("edges", "edges", options, limits)
    for name, table in json_to_tables.edge_tables(body.edges, "edges", context).items():
        context, is_named = replace(context, file=table.file), isinstance(body.edges, dict)
        directed = body.directed.get(name) if isinstance(body.directed, dict) else body.directed
        table = replace(table, directed=directed)
        draft, findings = with_added_edges(draft, name, table, context, is_stated=is_named)
        files.append(FileRecord(context, "json", Findings(rows=len(table)) + findings))
    check_options_matched(options, files)
    return assemble_addition(draft, files, limits)


def _settled(
    file: ParsedFile, outline: Outline, context: FileContext, others: OtherIds
) -> ParsedFile:
    """With the roles of its arrays known, and whether its first row is a header."""
    if isinstance(file.content, NamedArrays):
        content, findings = assign_array_roles(file.content, context)
        return replace(file, content=content).with_findings(findings)
    if not isinstance(file.content, Table) or file.content.header is not None:
        return file
    if not len(file.content):
        raise InvalidInputError("empty_file", f"{context.file} has no rows. Export it again.")
    names = {column_names.plain(name) for name in (*outline.node_columns, *edge_columns(outline))}
    first = [column_names.plain(str(cells[0])) for cells in file.content.cells.values()]
    titles = sum(cell in names and cell != "" and not cell.isdigit() for cell in first)
    guided = with_defaults(context, header=2 * titles >= len(first))
    table, findings = settle_header(file.content, guided, others)
    return replace(file, content=table).with_findings(findings + Findings(header=table.header))


def _with_content(
    draft: AdditionDraft, content: Content, context: FileContext, others: OtherIds
) -> _Step:
    if isinstance(content, Table):
        content = split_neo4j_export(content) or content
    match content, context.part:
        case Graph(), "graph" | "edges":
            return _with_graph(draft, content, context, others)
        case MatrixBundle(), "graph":
            return _with_bundle(draft, content, context)
        case Table() | Array(), "graph" | "edges":
            return with_added_edges(draft, context.stem, content, context)
        case Table(), _:
            return _with_table(draft, content, context, others)
        case Array(), "features":
            return node_rows.with_matrix(draft, context.stem, content, context)
        case Array(), "labels":
            are_tags = draft.outline.label_separator is not None
            table = Table(context.file, {"label": label_cells_from(content, are_tags=are_tags)})
            return _with_table(draft, table, context, others)
    held, part = ("a matrix", "features") if isinstance(content, Array) else ("a graph", "graph")
    detail = f"{context.file} holds {held}. Send it as {part}, not as {context.part}."
    raise InvalidInputError("wrong_part", detail)


def _with_table(
    draft: AdditionDraft,
    table: Table,
    context: FileContext,
    others: OtherIds,
    id_name: str | None = None,
) -> _Step:
    if not table.cells:
        return draft, NO_FINDINGS
    table = as_known(table, {**draft.outline.node_columns, id_name or "": None})
    related = draft.outline.encoding.related
    key = related.tables[related.target].key if related else []
    if related and key and not id_name and table.cells.keys() >= set(key) and len(table):
        draft, findings = with_target_rows(draft, table, related, context)
        return draft, Findings(rows=len(table)) + findings
    roles, role_findings = known_roles(table, draft.outline, context, others, id_name)
    if id_name:
        roles.setdefault("id", column_report("id", "ignored", "It only numbers the nodes."))
    draft, findings = node_rows.with_node_table(draft, table, roles, context)
    return draft, Findings(rows=len(table)) + role_findings + findings


def _with_graph(
    draft: AdditionDraft, graph: Graph, context: FileContext, others: OtherIds
) -> _Step:
    used = draft.outline.columns_with_role(["id"], of_edges=True)
    known = next((name for name in used if name in graph.nodes.cells), None)
    id_name, findings = choose_graph_id_column(
        graph, with_defaults(context, id_column=known), others
    )
    edges, nodes = edges_between(graph, id_name, context), graph.nodes
    if context.part != "graph":
        nodes = replace(nodes, cells={id_name: nodes.cells[id_name]})
    draft, node_findings = _with_table(draft, nodes, context, others, id_name)
    draft, edge_findings = with_added_edges(draft, context.stem, edges, context)
    return draft, findings + node_findings + edge_findings


def _with_bundle(draft: AdditionDraft, bundle: MatrixBundle, context: FileContext) -> _Step:
    findings = NO_FINDINGS
    for number, view in enumerate(bundle.views, 1):
        name = f"{context.stem}_{number}" if len(bundle.views) > 1 else context.stem
        if len(bundle.views) == len(draft.outline.dimensions):
            name = list(draft.outline.dimensions)[number - 1]
        draft, more = node_rows.with_matrix(draft, name, view, context)
        findings += more
    if bundle.labels:
        roles = {name: column_report(name, "split") for name in bundle.labels.cells}
        roles["label"] = column_report("label", "label")
        draft, more = node_rows.with_node_table(draft, bundle.labels, roles, context)
        findings += more
    if bundle.edges is not None:
        draft, more = with_added_edges(draft, context.stem, bundle.edges, context)
        findings += more
    return draft, findings


def _with_feature_lists(draft: AdditionDraft, nodes: Sequence[Node], context: FileContext) -> _Step:
    ids, outline, findings = draft.nodes[0].ids, draft.outline, NO_FINDINGS
    for name, lists in json_to_tables.lists_by_view(nodes, "").items():
        if lists := {row: vector for row, vector in lists.items() if vector}:
            width = len(next(iter(lists.values())))
            view = node_rows.matrix_view(
                name or "features", width, outline, context.file, is_stated=bool(name)
            )
            matrix = json_to_tables.stack_vectors(view, lists, ids, outline.dimensions[view])
            # A table's encoders fill its gaps. A matrix has none of those.
            if not outline.encoders(view):
                filled, gaps = matrix_features(Array(context.file, matrix), context)
                matrix, findings = sparse.csr_array(filled), findings + gaps
            rows = values.matrix_rows(matrix, view, outline, context.file)
            draft = draft.with_nodes(NodeRows(context, ids.take(list(lists)), {view: rows}))
    return draft, findings


def _with_attributes(draft: AdditionDraft, nodes: Sequence[Node], context: FileContext) -> _Step:
    described = {
        row: with_attributes({"id": value_as_text(node.id)}, flatten_record(node.attributes))
        for row, node in enumerate(nodes)
        if node.attributes
    }
    if not described:
        return draft, NO_FINDINGS
    table = json_to_tables.attribute_table(described, context)
    table = as_known(table, {**draft.outline.node_columns, "id": None})
    roles = ignored_columns(table, columns_named_by("ignore_columns", table, context))
    roles["id"] = column_report("id", "id")
    draft, findings = node_rows.with_node_table(draft, table, roles, context)
    return draft, findings + search_for_options(("ignore_columns", "text_columns"), table, context)
