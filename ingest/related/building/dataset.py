"""Tables whose keys, links and target are settled, to a dataset."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from graphlabel.core.data.related import Link, RelatedTable, RelatedTables
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.columns.encoders import Encoder, LinkEncoding, RelatedEncoding, TableEncoding
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, roles_of_columns
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.related.building.columns import choose_columns, type_columns
from graphlabel.ingest.related.building.labels_part import with_labels_part
from graphlabel.ingest.related.building.ordering import OrderedTables, in_key_order
from graphlabel.ingest.related.building.target_rows import (
    read_target_rows,
    with_target_features,
    without_unrelated_labels,
)
from graphlabel.ingest.related.building.usable import UsableTables, find_usable
from graphlabel.ingest.related.keys import key_text
from graphlabel.ingest.related.label_table import LabelTable
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.lookups import row_lookups
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.schemas.upload import Ingested

_UNLINKED = "No link in use leads from its table to the target table."


@dataclass(frozen=True, eq=False)
class RelatedDataset:
    ingested: Ingested
    records: list[FileRecord]
    """One for each table, in their order, and then that of the labels part."""


def to_dataset(
    schema: Schema,
    target: SentTable,
    labels_part: tuple[ParsedFile, FileContext] | LabelTable | None,
    ignored_tables: Collection[str],
) -> RelatedDataset:
    ordered, key = in_key_order(schema, target), schema.keys[target.name]
    rows = ordered.tables[target.name]
    nodes, label_records = read_target_rows(rows, key, target.context), []
    label_table = None
    if isinstance(labels_part, LabelTable):
        label_table, labels_part = labels_part, labels_part.as_labels_part(schema, target)
    if labels_part:
        draft, record = with_labels_part(nodes.draft, *labels_part, target.name, key)
        nodes = without_unrelated_labels(replace(nodes, draft=draft), target.context)
        label_records.append(record)
    labels = combine_labels(nodes.draft.listed_ids[0], nodes.draft.labels)
    usable = find_usable(schema, ordered, target, nodes.roles, labels, label_table)
    links = usable.ordered.links

    draft, of_features = with_target_features(
        nodes.draft, rows, usable.roles[target.name], target.context
    )
    tables, encodings, findings = _other_tables(schema, target, usable)
    findings[target.name] = nodes.findings + of_features
    encodings[target.name] = _table_encoding(rows, key, [])
    records = [
        FileRecord(sent.context, sent.format, sent.findings + findings[sent.name])
        for sent in schema.tables
    ]
    related = RelatedTables(target.name, tables, tuple(links.values()))
    encoding = RelatedEncoding(
        target=target.name,
        tables=encodings,
        links=[_link_encoding(*each) for each in links.items()],
        ignored_tables=sorted({*ignored_tables, *(schema.profiles.keys() - usable.reached)}),
    )
    ingested = assemble(draft, records + label_records, target.context.limits)
    ingested = replace(
        ingested,
        dataset=replace(ingested.dataset, related=related),
        report=[
            report.model_copy(update=sent.place if sent else {})
            for report, sent in zip_longest(ingested.report, schema.tables)
        ],
        warnings=usable.warnings + ingested.warnings,
        encoding=ingested.encoding | {"related": encoding.model_dump()},
        lookups=row_lookups(ordered.tables, related, encoding),
        tables=schema.table_reports(target),
        links=[link.report(used=link in links) for link in schema.links],
    )
    return RelatedDataset(ingested, records + label_records)


def _other_tables(
    schema: Schema, target: SentTable, usable: UsableTables
) -> tuple[dict[str, RelatedTable], dict[str, TableEncoding], dict[str, Findings]]:
    ordered, encodings, findings = usable.ordered, {}, {}
    tables = {
        name: RelatedTable(len(ids), ids=ids.to_pylist(), is_implied=True)
        for name, ids in ordered.implied.items()
        if name in usable.reached
    }
    for sent in (each for each in schema.tables if each is not target):
        name, context, key = sent.name, sent.context, schema.keys[sent.name]
        table, roles = ordered.tables[name], usable.roles[name]
        if name not in usable.reached:
            findings[name] = roles_of_columns(table.cells, roles, _UNLINKED)
            continue
        columns, chosen = type_columns(choose_columns(table, roles, context), context)
        tables[name] = RelatedTable(len(table), columns, _ids(sent, key, ordered))
        encodings[name] = _table_encoding(table, key, chosen.encoders)
        findings[name] = chosen.findings + roles_of_columns(
            table.cells, chosen.roles, "The table has no rows."
        )
    return tables, encodings, findings


def _ids(sent: SentTable, key: tuple[str, ...], ordered: OrderedTables) -> Sequence[str]:
    """Millions of ids are worth their room only if a link names them."""
    if not key or all(link.parent is not sent for link in ordered.links):
        return ()
    ids: list[str] = key_text(ordered.tables[sent.name], key).fill_null("").to_pylist()
    return ids


def _table_encoding(table: Table, key: tuple[str, ...], encoders: list[Encoder]) -> TableEncoding:
    used = {encoder.column for encoder in encoders}
    unused = [name for name in table.cells if name not in used]
    return TableEncoding(
        encoders=encoders, unused=unused, decimal=table.decimal or ".", key=list(key)
    )


def _link_encoding(link: TableLink, joined: Link) -> LinkEncoding:
    return LinkEncoding(
        source=joined.source,
        columns=list(link.columns),
        target=joined.target,
        to_columns=list(link.to_columns),
    )
