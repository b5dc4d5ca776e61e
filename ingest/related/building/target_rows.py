"""The target table as the nodes of a draft: their ids, labels and features."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoding import encode_table
from graphlabel.ingest.content.ids import read_ids, unique_ids
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, note, roles_of_columns
from graphlabel.ingest.interpretation.attributes import readable_columns
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import DatasetDraft, RowOrder, ViewRows
from graphlabel.ingest.interpretation.labels import read_label_rows
from graphlabel.ingest.messages import quote
from graphlabel.ingest.related.building.columns import choose_columns
from graphlabel.ingest.related.keys import key_text
from graphlabel.ingest.roles.node_columns import assign_node_roles
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.report import ColumnRoles, column_report, column_with_role

VIEW = "features"
_ROW_NUMBERS = "\0"
"""Stands for the ids where no one column holds them. No column can have this name."""


@dataclass(frozen=True, eq=False)
class TargetRows:
    draft: DatasetDraft
    """With the ids and the labels, and no features yet."""
    roles: ColumnRoles
    findings: Findings


def read_target_rows(table: Table, key: tuple[str, ...], context: FileContext) -> TargetRows:
    if not len(table):
        detail = f"{context.file} has no rows to label. Send some, or set the option target_table."
        raise InvalidInputError("empty_dataset", detail)
    context.limits.check("nodes", len(table), context.file)
    roles, findings = assign_node_roles(table, context, OtherIds(), key[0] if key else _ROW_NUMBERS)
    roles.pop(_ROW_NUMBERS, None)
    roles |= {name: column_report(name, "id") for name in key}
    if key:
        for name in key:
            # This refuses an empty or rounded key, and names the column that has it.
            read_ids(table[name], context.limits)
        id_column = Column(table, ",".join(key), key_text(table, key))
    else:
        id_column = Column(table, "id", pa.array(np.arange(len(table))))
        findings += note("It has no key, so its rows are numbered from 0.")
    ids = unique_ids(id_column, context.limits)
    draft = DatasetDraft(RowOrder(ids, context.file), (ids,))
    if column_with_role(roles, "label") or column_with_role(roles, "split"):
        rows, of_labels = read_label_rows(
            id_column, read_ids(id_column, context.limits), roles, context
        )
        draft, findings = replace(draft, labels=(rows,)), findings + of_labels
    return TargetRows(draft, roles, findings)


def without_unrelated_labels(rows: TargetRows, context: FileContext) -> TargetRows:
    """A column named `class` or `label` is a feature if the labels part has none of its values."""
    name, draft = column_with_role(rows.roles, "label"), rows.draft
    if name is None or len(draft.labels) < 2 or context.options.label_column is not None:
        return rows
    own, sent = (
        set(combine_labels(draft.listed_ids[0], [each]).vocabulary()) for each in draft.labels
    )
    if not own or own & sent:
        return rows
    roles = {column: report for column, report in rows.roles.items() if column != name}
    findings = rows.findings + note(
        f"Column {quote(name)} has none of the classes of the labels part, so it is a feature. The "
        "option label_column would make it labels."
    )
    labels = (replace(draft.labels[0], labels=None), *draft.labels[1:])
    return TargetRows(replace(draft, labels=labels), roles, findings)


def with_target_features(
    draft: DatasetDraft, table: Table, roles: ColumnRoles, context: FileContext
) -> tuple[DatasetDraft, Findings]:
    """The columns that have no role become the one view, if any of them can."""
    (ids,) = draft.listed_ids
    chosen = choose_columns(table, roles, context)
    roles, findings = chosen.roles, chosen.findings
    if chosen.encoders:
        encoded, of_encoding = encode_table(chosen.table, chosen.encoders, context)
        draft = draft.with_view(VIEW, ViewRows(context, ids, encoded.view, encoded.encoding))
        roles, findings = encoded.roles | roles, findings + of_encoding
    # Keys are not features, but they help a person to place a row.
    keys = {name: column_report(name, "ignored") for name in roles if roles[name].role == "key"}
    draft = replace(draft, attributes=tuple(readable_columns(table, ids, roles | keys, context)))
    return draft, findings + roles_of_columns(table.cells, roles, "The table has no rows.")
