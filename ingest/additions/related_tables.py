"""The `tables` of an addition. The target table's rows are nodes, and others keep their keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphlabel.ingest.additions import table_rows
from graphlabel.ingest.additions.draft import AdditionDraft
from graphlabel.ingest.additions.node_rows import with_node_table
from graphlabel.ingest.additions.roles import as_known, known_roles
from graphlabel.ingest.columns.encoders import RelatedEncoding
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, roles_of_columns
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.related.sent_tables import read_tables
from graphlabel.ingest.roles.chosen_columns import search_for_options
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.report import FileReport, column_report
from graphlabel.ingest.schemas.upload import Upload


@dataclass(frozen=True, eq=False)
class TableRecord(FileRecord):
    table: str

    def report(self) -> FileReport:
        return super().report().model_copy(update={"table": self.table})


_Read = tuple[AdditionDraft, list[TableRecord]]


def with_table_files(
    draft: AdditionDraft, uploads: Sequence[Upload], options: Options, limits: Limits
) -> _Read:
    if not uploads:
        return draft, []
    related, files = table_rows.related_encoding(draft.outline.encoding.related), []
    for sent in read_tables(uploads, options, limits):
        # A table of a database or a workbook has a name of its own.
        is_file = sent.context.file == sent.upload.filename
        name = table_rows.known_table(sent.name, related, is_file=is_file)
        draft, findings = _with_table(draft, sent.table, name, related, sent.context)
        context = replace(sent.context, part="tables")
        findings = sent.qualified(sent.findings + findings)
        files.append(TableRecord(context, sent.format, findings, name or sent.name))
    return draft, files


def with_json_tables(
    draft: AdditionDraft, tables: table_rows.SentRecords, options: Options, limits: Limits
) -> _Read:
    files = []
    for sent_name, records in tables.items():
        related = table_rows.related_encoding(draft.outline.encoding.related)
        name = table_rows.known_table(sent_name, related)
        context = table_rows.json_context(sent_name, FileContext("", "nodes", options, limits))
        if records:
            table = table_rows.json_table(records, related.tables.get(name or ""), context)
            draft, findings = _with_table(draft, table, name, related, context)
            findings = Findings(rows=len(table)) + findings
            context = replace(context, part="tables")
            files.append(TableRecord(context, "json", findings, name or sent_name))
    return draft, files


def _with_table(
    draft: AdditionDraft,
    table: Table,
    name: str | None,
    related: RelatedEncoding,
    context: FileContext,
) -> tuple[AdditionDraft, Findings]:
    if not len(table):
        return draft, Findings()
    if name is None:
        return draft, table_rows.ignored_warning(context)
    if name == related.target:
        return with_target_rows(draft, table, related, context)
    rows, findings = table_rows.read_table_rows(table, name, related, context)
    own = related.tables[name]
    roles = {each.column: column_report(each.column, "feature") for each in own.encoders}
    roles |= {each: column_report(each, "id") for each in own.key}
    roles |= {each: column_report(each, "key") for each in table_rows.key_columns(name, related)}
    findings += roles_of_columns(
        as_known(table, roles).cells, roles, "The project does not use it."
    )
    findings += search_for_options(["ignore_columns"], table, context)
    return replace(draft, tables=(*draft.tables, (name, rows))), findings


def with_target_rows(
    draft: AdditionDraft, table: Table, related: RelatedEncoding, context: FileContext
) -> tuple[AdditionDraft, Findings]:
    """A key of several columns becomes one more column, which holds the nodes' ids."""
    table, id_name = as_known(table, draft.outline.node_columns), None
    if key := related.tables[related.target].key:
        id_name = ",".join(key)
        ids = table_rows.target_ids(table, related)
        table = replace(table, cells={**table.cells, id_name: ids})
    roles, findings = known_roles(table, draft.outline, context, OtherIds(), id_name)
    roles = {name: role for name, role in roles.items() if role.role != "id" or name == id_name}
    draft, more = with_node_table(draft, table, roles, context)
    return draft, findings + more
