"""The part `labels` beside related tables. It names rows of the target table, and adds none."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import is_among
from graphlabel.ingest.content.ids import read_names
from graphlabel.ingest.content.tables import Column, Table, to_mask
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.interpretation.draft import DatasetDraft
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.node_tables import with_node_table
from graphlabel.ingest.interpretation.uploads import interpret_lone_file
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.related.keys import key_text, node_ids_of
from graphlabel.ingest.roles.chosen_columns import resolve_columns
from graphlabel.ingest.roles.header import settle_header
from graphlabel.ingest.roles.node_columns import assign_node_roles
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.report import column_with_role


def with_labels_part(
    draft: DatasetDraft, file: ParsedFile, context: FileContext, target: str, key: Sequence[str]
) -> tuple[DatasetDraft, FileRecord]:
    """`draft` lists the ids of the `target` table, whose `key` columns they came from."""
    (ids,) = draft.listed_ids
    others, table, findings = OtherIds(lambda: [ids]), file.content, file.findings
    if not isinstance(table, Table) or not len(table):
        return interpret_lone_file(draft, file, context, others)
    if table.header is None:
        table, of_header = settle_header(table, context, others)
        findings += of_header + Findings(header=table.header)
    findings += Findings(rows=len(table))
    table, id_name = _with_key_joined(table, key)
    roles, of_roles = assign_node_roles(table, context, others, id_name)
    if id_name := column_with_role(roles, "id"):
        table, of_ids = _only_known_rows(table[id_name], ids, target, context)
        findings += of_ids
    draft, of_labels = with_node_table(draft, "", table, roles, context)
    return draft, FileRecord(context, file.format, findings + of_roles + of_labels)


def _with_key_joined(table: Table, key: Sequence[str]) -> tuple[Table, str | None]:
    """A key of several columns may come as those columns."""
    found = resolve_columns(list(key), table.names)
    if len(key) < 2 or len(found) < len(key):
        return table, None
    columns = [found[name] for name in key]
    rest = {name: cells for name, cells in table.cells.items() if name not in columns}
    name = ",".join(columns)
    return replace(table, cells={name: key_text(table, columns), **rest}), name


def _only_known_rows(
    column: Column, ids: pa.Array, target: str, context: FileContext
) -> tuple[Table, Findings]:
    table = column.table
    sent = node_ids_of([read_names(column, context.limits, are_ids=True).cells()])
    table = replace(table, cells={**table.cells, column.name: sent})
    # A row without an id stays, to be refused as it is anywhere.
    is_kept = is_among(sent, ids) | to_mask(sent.is_null())
    strangers = sent.filter(~is_kept).unique()
    if not is_kept.any():
        raise InvalidInputError(
            "labels_match_nothing",
            f"{context.file}: none of its ids ({examples(strangers, 3)}) is an id of the table "
            f"{quote(target)} ({examples(ids, 3)}). Spell the ids alike, or set the option "
            "target_table or id_column.",
        )
    if is_kept.all():
        return table, NO_FINDINGS
    return table.only_rows(is_kept), context.warning(
        "unmatched_ids",
        f"the table {quote(target)} has no row for {count(len(strangers), 'labelled id')} "
        f"({examples(strangers)}), whose labels were left out. Check their spelling.",
    )
