"""Added edges, with the columns of the relation that they join."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions import values
from graphlabel.ingest.additions.draft import AdditionDraft, EdgeRows
from graphlabel.ingest.additions.outline import Outline, RelationOutline, one_of
from graphlabel.ingest.additions.roles import as_known, with_defaults
from graphlabel.ingest.assembly.node_ids import ids_in_edges, union_of_ids
from graphlabel.ingest.assembly.relations import to_relation
from graphlabel.ingest.columns.encoders import RelationEncoding
from graphlabel.ingest.content.cells import CodedCells
from graphlabel.ingest.content.ids import unique_ids
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.matrices import edge_table_from, is_adjacency, matrix_edges
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, roles_of_columns
from graphlabel.ingest.interpretation.draft import DatasetDraft, EdgeList
from graphlabel.ingest.interpretation.edges import (
    as_weights,
    read_ends,
    read_weight_cells,
    with_edges,
)
from graphlabel.ingest.messages import examples
from graphlabel.ingest.roles.adjacency import adjacency_in, neighbor_lists_in
from graphlabel.ingest.roles.edge_columns import assign_edge_roles
from graphlabel.ingest.schemas.report import column_report


def edge_columns(outline: Outline) -> list[str]:
    """Every column that a table of edges had, whatever its role."""
    named = outline.columns_with_role(("source", "target", "weight", "ignored"), of_edges=True)
    for relation in outline.relations.values():
        named += [each.column for each in relation.encoding.encoders] + relation.encoding.unused
    return named


def with_added_edges(
    draft: AdditionDraft,
    name: str,
    content: Table | Array,
    context: FileContext,
    *,
    is_stated: bool = False,
) -> tuple[AdditionDraft, Findings]:
    if isinstance(content, Table) and not len(content):
        return draft, NO_FINDINGS
    if not draft.outline.relations and name not in draft.new_relations:
        first = {name: _first_relation(name, content, context)}
        draft = replace(draft, new_relations={**draft.new_relations, **first})
    relations = draft.outline.relations or draft.new_relations
    name = one_of("relation", name, relations, context.file, is_stated=is_stated)
    encoding, id_column = relations[name].encoding, None
    if isinstance(content, Table) and (found := adjacency_in(content, context)):
        content, id_column = found
    if isinstance(content, Array) and is_adjacency(content):
        draft, edges = _from_adjacency(draft, content, id_column, context)
        # No column has a value, but every edge needs its row.
        table = Table(context.file, {"": pa.nulls(len(edges.sources.codes))})
        findings = NO_FINDINGS
    else:
        table = content if isinstance(content, Table) else edge_table_from(content)
        table = neighbor_lists_in(table, context) or table
        table, edges, findings = _from_table(table, encoding, draft.outline, context)
    context.limits.check("edges", len(table), context.file)
    rows, more = values.parsed_rows(table, encoding.encoders, context)
    return replace(draft, edges=(*draft.edges, EdgeRows(name, edges, rows))), findings + more


def _first_relation(name: str, content: Table | Array, context: FileContext) -> RelationOutline:
    """A graph that has no edges yet learns what they carry as a first upload does."""
    draft, _ = with_edges(DatasetDraft(), name, content, context)
    edges = draft.relations[name]
    _, as_sent, _ = to_relation(edges, ids_in_edges(draft))
    return RelationOutline(
        encoding=edges.encoding or RelationEncoding(), directed=bool(as_sent and as_sent.directed)
    )


def _from_adjacency(
    draft: AdditionDraft, matrix: Array, id_column: Column | None, context: FileContext
) -> tuple[AdditionDraft, EdgeList]:
    """Without ids, it has a row for each added node, or for each known and each added one."""
    known = draft.outline.ids.combine_chunks()
    if draft.row_order:
        everyone = union_of_ids([known, draft.row_order.ids])
    else:
        more = draft.outline.free_numbers(max(0, matrix.rows - len(known)))
        everyone = pa.concat_arrays([known, more])
    if id_column:
        ids = unique_ids(id_column, context.limits)
    elif matrix.rows == len(everyone):
        ids = everyone
    else:
        draft, ids = draft.with_unnamed_rows(matrix.rows, context)
    sources, targets, weights = matrix_edges(matrix)
    return draft, EdgeList(context, CodedCells(ids, sources), CodedCells(ids, targets), weights)


def _from_table(
    table: Table, encoding: RelationEncoding, outline: Outline, context: FileContext
) -> tuple[Table, EdgeList, Findings]:
    """The table comes back with its columns under the names that the relation knows."""
    table = values.with_decimal(as_known(table, edge_columns(outline)), encoding.decimal)
    known = {
        f"{role}_column": name
        for role in ("source", "target", "weight")
        for name in outline.columns_with_role([role], of_edges=True)
        if table.header and name in table.cells and table.cells[name].null_count < len(table)
    }
    roles, findings = assign_edge_roles(table, with_defaults(context, **known))
    used = [encoder.column for encoder in encoding.encoders]
    allowed = {*used, *encoding.unused, *outline.columns_with_role(["ignored"], of_edges=True)}
    filled = [name for name in roles.others if table.cells[name].null_count < len(table)]
    if unknown := [name for name in filled if name not in allowed]:
        has = f"Their columns are {examples(used, 20)}." if used else "They have no columns."
        raise InvalidInputError(
            "unknown_attribute",
            f"{table.file}: the project's edges have no column {examples(unknown)}. {has} Rename "
            "the columns, or list them in the option ignore_columns.",
        )
    edges = read_ends(table, roles.source, roles.target, context)
    cells = {name: table.cells[name] for name in (roles.source, *roles.others)}
    if roles.weight and encoding.weight in used:
        # Some of the first weights were negative, which made them a column.
        cells[str(encoding.weight)] = table.cells[roles.weight]
    elif roles.weight:
        column = table[roles.weight]
        weights, more = as_weights(read_weight_cells(column, signed=False), column, context)
        edges, findings = replace(edges, weights=np.asarray(weights)), findings + more
    reports = {name: column_report(name, "attribute") for name in used} | roles.reports
    findings += roles_of_columns(table.cells, reports, "The project's edges do not use it.")
    return replace(table, cells=cells), edges, findings
