"""The JSON form of a dataset, read as the files would be."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.columns.feature_matrices import matrix_features
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import value_as_text
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.records import flatten_record, with_attributes
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.interpretation.draft import DatasetDraft, ViewRows
from graphlabel.ingest.interpretation.edges import with_edges
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.node_tables import with_node_table
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.file_options import check_options_matched
from graphlabel.ingest.readers.json_schemas import DatasetBody, Node
from graphlabel.ingest.readers.json_to_tables import (
    attribute_table,
    edge_tables,
    label_roles,
    label_table,
    lists_by_view,
    stack_vectors,
)
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.node_columns import NEVER_FEATURES, ignored_columns
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.report import column_report
from graphlabel.ingest.schemas.upload import Ingested


def read_json(body: DatasetBody, limits: Limits | None = None) -> Ingested:
    limits = limits or Limits()
    draft, files, options = DatasetDraft(), [], Options(**body.options.model_dump())
    if body.nodes:
        context = FileContext("nodes", "nodes", options, limits)
        table = label_table(body.nodes, context.file)
        draft, labels = with_node_table(draft, "", table, label_roles(), context)
        nodes = _each_node_once(body.nodes) if options.multi_label else body.nodes
        draft, features = _with_feature_lists(draft, nodes, context)
        draft, attributes = _with_raw_columns(draft, nodes, context)
        findings = Findings(rows=len(table)) + labels + features + attributes
        files.append(FileRecord(context, "json", findings))
    edges_context = FileContext("edges", "edges", options, limits)
    tables, directed = edge_tables(body.edges, "edges", edges_context), _declared_directions(body)
    for name, table in tables.items():
        context = replace(edges_context, file=table.file)
        declared = replace(table, directed=directed.get(name))
        draft, findings = with_edges(draft, name, declared, context)
        files.append(FileRecord(context, "json", Findings(rows=len(table)) + findings))
    check_options_matched(options, files)
    return assemble(draft, files, limits)


def _each_node_once(rows: Sequence[Node]) -> list[Node]:
    """A node that has a row for each of its tags is described by the first."""
    nodes: dict[str | None, Node] = {}
    for number, row in enumerate(rows, 1):
        first = nodes.setdefault(value_as_text(row.id), row)
        pairs = (row.features, first.features), (row.attributes, first.attributes)
        if any(own not in (None, earlier) for own, earlier in pairs):
            raise InvalidInputError(
                "repeated_id",
                f"nodes, row {number}: node {quote(row.id)} is described otherwise than in its "
                "first row. A node's rows may differ only in their tags.",
            )
    return list(nodes.values())


def _declared_directions(body: DatasetBody) -> Mapping[str, bool | None]:
    relations = list(body.edges) if isinstance(body.edges, dict) else ["edges"]
    if not isinstance(body.directed, dict):
        return dict.fromkeys(relations, body.directed)
    if unknown := [name for name in body.directed if name not in relations]:
        raise InvalidInputError(
            "unknown_relation",
            f"directed names {examples(unknown)}, and the relations are {examples(relations)}.",
        )
    return body.directed


def _with_feature_lists(
    draft: DatasetDraft, nodes: Sequence[Node], context: FileContext
) -> tuple[DatasetDraft, Findings]:
    ids, findings = draft.listed_ids[0], NO_FINDINGS
    for name, lists in lists_by_view(nodes, "features").items():
        if lists := {row: vector for row, vector in lists.items() if vector}:
            ((dimensions, _),) = Counter(map(len, lists.values())).most_common(1)
            array = Array(context.file, stack_vectors(name, lists, ids, dimensions))
            values, gaps = matrix_features(array, context)
            draft = draft.with_view(name, ViewRows(context, ids.take(list(lists)), View(values)))
            findings += gaps
    return draft, findings


def _with_raw_columns(
    draft: DatasetDraft, nodes: Sequence[Node], context: FileContext
) -> tuple[DatasetDraft, Findings]:
    described = {
        row: with_attributes({"id": value_as_text(node.id)}, flatten_record(node.attributes))
        for row, node in enumerate(nodes)
        if node.attributes
    }
    if not described:
        return draft, NO_FINDINGS
    table = attribute_table(described, context)
    given = column_names.find(table.cells, column_names.LABEL + column_names.SPLIT)
    roles = {name: column_report(name, "ignored", NEVER_FEATURES) for name in given}
    roles |= ignored_columns(table, columns_named_by("ignore_columns", table, context))
    roles["id"] = column_report("id", "id")
    view = "attributes" if draft.views else "features"
    draft, findings = with_node_table(draft, view, table, roles, context)
    return draft, findings + search_for_options(("ignore_columns", "text_columns"), table, context)
