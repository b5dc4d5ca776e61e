"""A table with a row for each node: its labels, its features, or both."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoding import encode_table
from graphlabel.ingest.columns.selection import choose_encoders, unused_text_warnings
from graphlabel.ingest.content.ids import read_ids, unique_ids
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings, note, roles_of_columns
from graphlabel.ingest.interpretation.attributes import readable_columns
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import DatasetDraft, RowOrder, ViewRows
from graphlabel.ingest.interpretation.labels import read_label_rows
from graphlabel.ingest.interpretation.tags import one_row_for_each_node
from graphlabel.ingest.messages import examples
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.schemas.report import ColumnRoles, column_with_role


def with_node_table(
    draft: DatasetDraft, view: str, table: Table, roles: ColumnRoles, context: FileContext
) -> tuple[DatasetDraft, Findings]:
    """The columns that have no role become the view of this name."""
    if id_name := column_with_role(roles, "id"):
        id_column, findings = table[id_name], NO_FINDINGS
    else:
        findings = _check_rows_match_by_position(table, context)
        draft, row_ids = draft.with_unnamed_rows(len(table), table.file, context.limits)
        id_column = Column(table, "id", row_ids)
    ids = read_ids(id_column, context.limits)
    labels = []
    if column_with_role(roles, "label") or column_with_role(roles, "split"):
        rows, label_findings = read_label_rows(id_column, ids, roles, context)
        labels, findings = [rows], findings + label_findings
        draft = replace(draft, labels=(*draft.labels, rows))
    if context.part == "labels":
        otherwise = "Features belong in nodes or features."
        return draft, findings + roles_of_columns(table.cells, roles, otherwise)
    if len(ids.distinct) < len(table) and labels and context.options.multi_label:
        id_column = one_row_for_each_node(id_column, ids, roles, context)
    elif len(ids.distinct) < len(table):
        # One of these refuses the repeated id. Two different labels are the likelier cause to name.
        combine_labels(ids.distinct, labels)
        unique_ids(id_column, context.limits)
    if context.part != "features" and len(table):
        order = draft.row_order or RowOrder(ids.distinct, table.file)
        draft = replace(draft, row_order=order, listed_ids=(*draft.listed_ids, ids.distinct))
    draft, feature_findings = _with_features(draft, view, id_column, ids.distinct, roles, context)
    return draft, findings + feature_findings


def _check_rows_match_by_position(table: Table, context: FileContext) -> Findings:
    numbers, findings = table.row_numbers, NO_FINDINGS
    has_gaps = numbers is not None and (np.diff(numbers) > 1).any()
    if has_gaps and len(table.cells) == 1:
        raise InvalidInputError(
            "missing_id",
            f"{table.file} has empty rows and no ids, so it is not clear which node a row "
            "belongs to. Add a column named id.",
        )
    if has_gaps:
        findings = context.warning(
            "rows_skipped",
            "it has no ids, and its empty rows and comments were not counted as nodes. "
            "If an empty row stands for a node, add a column named id.",
        )
    return findings + note("It has no id column, so its rows are matched to the nodes by position.")


def _with_features(
    draft: DatasetDraft,
    view: str,
    id_column: Column,
    ids: pa.Array,
    roles: ColumnRoles,
    context: FileContext,
) -> tuple[DatasetDraft, Findings]:
    table = id_column.table
    wanted = set(columns_named_by("feature_columns", table, context))
    texts = set(columns_named_by("text_columns", table, context))
    encoders, left_out = choose_encoders(table, roles, wanted, texts, context)
    roles, findings = roles | left_out, NO_FINDINGS
    if encoders:
        encoded, findings = encode_table(table, encoders, context)
        roles |= {
            name: report.model_copy(update={"role": "id"}) if name in roles else report
            for name, report in encoded.roles.items()
        }
        rows = ViewRows(context, ids, encoded.view, encoded.encoding, id_column)
        draft = draft.with_view(view, rows)
    elif context.part == "features":
        raise InvalidInputError(
            "no_features",
            f"{table.file} has no values that can be features in its columns "
            f"{examples(table.cells)}. Add some, or name them in the option feature_columns "
            "or text_columns.",
        )
    attributes = (*draft.attributes, *readable_columns(table, ids, roles, context))
    findings += unused_text_warnings(table, roles, context)
    findings += roles_of_columns(table.cells, roles, "The table has no rows.")
    return replace(draft, attributes=attributes), findings
