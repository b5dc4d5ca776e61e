"""Which column of a table of nodes, features or labels plays which role."""

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.messages import quote
from graphlabel.ingest.roles.bookkeeping import bookkeeping_roles
from graphlabel.ingest.roles.chosen_columns import columns_named_by, search_for_options
from graphlabel.ingest.roles.id_column import find_id_column
from graphlabel.ingest.roles.label_columns import find_label_column, find_label_details
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.report import ColumnRoles, column_report, column_with_role

NEVER_FEATURES = "Labels and splits are never features."
NAMED_TO_IGNORE = "The option ignore_columns names it."


def assign_node_roles(
    table: Table, context: FileContext, others: OtherIds, id_name: str | None = None
) -> tuple[ColumnRoles, Findings]:
    """The columns that are not features. Without an id among them, rows count as a matrix's."""
    applies = {
        "ignore_columns": True,
        "label_column": context.part != "features",
        "id_column": not id_name,
        "feature_columns": context.part != "labels",
        "text_columns": context.part != "labels",
    }
    findings = search_for_options(filter(applies.get, applies), table, context)
    ignored, labels, ids, wanted, texts = (
        columns_named_by(option, table, context) if applies[option] else [] for option in applies
    )
    ids = [id_name] if id_name else ids
    roles = ignored_columns(table, ignored)
    # A column named `label` can be a feature only once another is named as the label.
    usual_names = column_names.SPLIT + (() if labels else column_names.LABEL)
    reserved = {*column_names.find(table.cells, usual_names), *column_names.find_masks(table.cells)}
    features = [name for name in wanted + texts if name not in reserved]
    taken = {*roles, *labels, *ids, *features}
    free = [name for name in table.cells if name not in taken]
    if not ids:
        found, id_findings = find_id_column(table, free, context, others)
        ids = [] if found is None else [found]
        findings += id_findings
    if ids and ids == labels:
        raise InvalidInputError(
            "invalid_option", f"{table.file}: column {quote(ids[0])} cannot be both id and label."
        )
    roles |= {name: column_report(name, "id") for name in ids}
    free = [name for name in free if name not in roles]
    details, detail_findings = find_label_details(table, free, context)
    roles |= bookkeeping_roles(table, free) | details
    findings += detail_findings
    free = [name for name in free if name not in roles]
    usual = column_names.find(free, column_names.LABEL) if table.header else []
    if context.part == "features":
        usual += [name for name in free if name in context.label_names]
        for name, column in roles.items():
            if column.role in ("split", "label_source"):
                roles[name] = column_report(name, "ignored", NEVER_FEATURES)
    elif not labels and usual and column_with_role(roles, "label_source") is not None:
        # A download of a job's rows, in which the labels need no second look.
        labels = usual[:1]
    elif not labels:
        found, label_findings = find_label_column(table, free, usual, context, others)
        labels = [] if found is None else [found]
        findings += label_findings
    reason = "It may give the labels away. The option label_column would use it."
    roles |= {name: column_report(name, "ignored", reason) for name in usual}
    return roles | {name: column_report(name, "label") for name in labels}, findings


def ignored_columns(table: Table, named_by_option: list[str]) -> ColumnRoles:
    reasons = dict.fromkeys(named_by_option, NAMED_TO_IGNORE)
    reasons |= {
        name: "Its name says so." for name in table.cells if name.upper().endswith(":IGNORE")
    }
    return {name: column_report(name, "ignored", reason) for name, reason in reasons.items()}
