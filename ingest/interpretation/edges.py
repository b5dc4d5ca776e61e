"""A table's rows, or a matrix's entries, as edges."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Floats
from graphlabel.core.data.columns import NumberColumn
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.edge_attributes import read_edge_attributes
from graphlabel.ingest.columns.encoders import NumberEncoder, RelationEncoding
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, is_among, matches
from graphlabel.ingest.content.ids import read_ids, unique_ids
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.matrices import edge_table_from, is_adjacency, matrix_edges
from graphlabel.ingest.content.numerals import FLOAT32_MAX, parse_numbers
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note, roles_of_columns
from graphlabel.ingest.interpretation.draft import DatasetDraft, EdgeList, check_new_name
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.roles.adjacency import adjacency_in, neighbor_lists_in
from graphlabel.ingest.roles.edge_columns import assign_edge_roles
from graphlabel.ingest.roles.edge_ends import name_different_things
from graphlabel.ingest.schemas.report import ColumnReport

_NEIGHBOR_LISTS = (
    "its rows name several nodes each, so they were read as a node and its neighbours. If a row is "
    "one edge, set the options source_column and target_column."
)


def with_edges(
    draft: DatasetDraft, relation: str, content: Table | Array, context: FileContext
) -> tuple[DatasetDraft, Findings]:
    check_new_name("relation", relation, draft.relations, context)
    id_column, findings = None, NO_FINDINGS
    if isinstance(content, Table) and (found := adjacency_in(content, context)):
        (content, id_column), findings = found, note("Read as an adjacency matrix.")
    if isinstance(content, Array) and is_adjacency(content):
        if id_column:
            ids = unique_ids(id_column, context.limits)
        else:
            draft, ids = draft.with_unnamed_rows(content.rows, content.file, context.limits)
        sources, targets, weights = matrix_edges(content)
        context.limits.check("edges", len(weights), content.file)
        edges = EdgeList(context, CodedCells(ids, sources), CodedCells(ids, targets), weights)
    else:
        table = content if isinstance(content, Table) else edge_table_from(content)
        if pairs := neighbor_lists_in(table, context):
            table, findings = pairs, context.warning("columns_guessed", _NEIGHBOR_LISTS)
        edges, table_findings = _read_edge_table(table, context)
        findings += table_findings
    return replace(draft, relations={**draft.relations, relation: edges}), findings


def _read_edge_table(table: Table, context: FileContext) -> tuple[EdgeList, Findings]:
    context.limits.check("edges", len(table), table.file)
    if not len(table) and len(table.cells) < 2:
        nothing = CodedCells.of(pa.array([], pa.string()))
        return EdgeList(context, nothing, nothing, None), NO_FINDINGS
    roles, findings = assign_edge_roles(table, context)
    edges = read_ends(table, roles.source, roles.target, context)
    findings += _warn_of_shared_numbers(roles.source, roles.target, edges, context)
    attributes, attribute_findings = read_edge_attributes(table, roles.others, context)
    columns, encoders, weights = attributes.columns, attributes.encoders, None
    reports, has_more = roles.reports | attributes.reports, attributes.any_filled
    if name := roles.weight:
        values = read_weight_cells(table[name], signed=True)
        if (values < 0).any():
            columns = [NumberColumn(name, "number", np.array(values)), *columns]
            encoders = [NumberEncoder(kind="number", column=name), *encoders]
            reports[name] = ColumnReport(
                name=name, role="weight", encoding="number", note="It has negative values."
            )
            findings, has_more = findings + _signed_warning(name, values, context), True
        else:
            weights, weight_findings = as_weights(values, table[name], context)
            findings += weight_findings
    unused = [name for name, report in reports.items() if report.role == "ignored"]
    edges = replace(
        edges,
        weights=weights,
        directed=True if roles.directed is None and has_more else roles.directed,
        columns=tuple(columns),
        encoding=RelationEncoding(
            encoders=encoders, weight=roles.weight, unused=unused, decimal=table.decimal or "."
        ),
    )
    return edges, findings + attribute_findings + roles_of_columns(table.cells, reports, "")


def _signed_warning(name: str, values: Floats, context: FileContext) -> Findings:
    return context.warning(
        "signed_weights",
        f"column {quote(name)} has {count(int((values < 0).sum()), 'negative weight')}, so it "
        "became a column of the edges, which the method auto reads. Every edge weighs 1.",
    )


def read_ends(table: Table, source: str, target: str, context: FileContext) -> EdgeList:
    """The edges, without weights or other columns."""
    sources, targets = (read_ids(table[name], context.limits) for name in (source, target))
    _check_id_spaces(source, target, sources, targets, context)
    # Errors can quote the coded ids, so the table's text need not be kept.
    place = replace(table, cells={})
    ends = tuple(
        Column(place, name, pa.DictionaryArray.from_arrays(ids.codes, ids.distinct))
        for name, ids in ((source, sources), (target, targets))
    )
    return EdgeList(context, sources, targets, None, ends)


def read_weight_cells(column: Column, *, signed: bool) -> Floats:
    """NaN where a weight is missing, however that is spelled."""
    column.refuse_if_unusable()
    parsed = parse_numbers(column)
    lowest, and_sign = (-FLOAT32_MAX, "") if signed else (0, ", and not negative")
    column.refuse(
        parsed.unreadable | (parsed.values < lowest) | (parsed.values > FLOAT32_MAX),
        "invalid_weight",
        f"the weight is {{}}. Weights must be finite numbers{and_sign}.",
    )
    return parsed.values


def as_weights(values: Floats, column: Column, context: FileContext) -> tuple[Floats, Findings]:
    weights, gaps, findings = values.astype(np.float32), np.isnan(values), NO_FINDINGS
    weights[gaps] = 1
    # In typed formats, leaving a weight out is the usual way to say 1.
    if gaps.sum() > column.cells.null_count:
        detail = f"{count(int(gaps.sum()), 'empty weight')} became 1."
        findings += context.warning("missing_values", detail)
    if not column.table.header and len(weights) and weights.min() > 1e8:
        findings += context.warning(
            "suspicious_weights",
            f"column {column.name} was read as weights, but looks like times. If it is, list it in "
            "the option ignore_columns.",
        )
    return weights, findings


def _check_id_spaces(
    source: str, target: str, sources: CodedCells, targets: CodedCells, context: FileContext
) -> None:
    """In Neo4j, `:START_ID(Person)` 7 and `:END_ID(Film)` 7 are two nodes."""
    spaces = {name.partition("(")[2] for name in (source, target) if column_names.is_reserved(name)}
    if len(spaces) == 2:
        shared = sources.distinct.filter(is_among(sources.distinct, targets.distinct))
        if len(shared):
            raise InvalidInputError(
                "ambiguous_ids",
                f"{context.file}: the ids {examples(shared)} occur in two id spaces, and would "
                "become the same nodes. Give each space's ids a prefix of its own.",
            )


def _warn_of_shared_numbers(
    source: str, target: str, edges: EdgeList, context: FileContext
) -> Findings:
    """In a database's join table, playlist 1 is not track 1."""
    if not name_different_things(source, target):
        return NO_FINDINGS
    sources = edges.sources.distinct
    shared = sources.filter(is_among(sources, edges.targets.distinct) & matches(sources, r"^\d+$"))
    if not len(shared):
        return NO_FINDINGS
    return context.warning(
        "shared_ids",
        f"the columns {quote(source)} and {quote(target)} seem to number different things, and "
        f"both have {count(len(shared), 'id')} ({examples(shared)}). Each of those became one "
        "node. If they are different things, give each column's ids a prefix of its own.",
    )
