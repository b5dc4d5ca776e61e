"""Tables whose keys, links and target are settled, to a dataset."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from graphlabel.core.data.related import Link, RelatedTable, RelatedTables
from graphlabel.core.errors import Notice
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.columns.encoders import LinkEncoding, RelatedEncoding, TableEncoding
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, roles_of_columns
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.related.columns import choose_columns, type_columns
from graphlabel.ingest.related.labels_part import with_labels_part
from graphlabel.ingest.related.leaks import Leak, find_leaks
from graphlabel.ingest.related.links import TableLink
from graphlabel.ingest.related.lookups import row_lookups
from graphlabel.ingest.related.ordering import OrderedTables, in_key_order
from graphlabel.ingest.related.schema import Schema
from graphlabel.ingest.related.sent_tables import SentTable
from graphlabel.ingest.related.target_rows import read_target_rows, with_target_features
from graphlabel.ingest.roles.chosen_columns import columns_named_by
from graphlabel.ingest.roles.node_columns import ignored_columns
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.report import ColumnRoles, FileReport, column_report
from graphlabel.ingest.schemas.upload import Ingested

_LEAK = "It gives the labels away, and unlabelled rows lack it."
_UNLINKED = "No link leads from its table to the target table."
_WELL_MATCHED = 0.5


@dataclass(frozen=True, eq=False)
class RelatedDataset:
    ingested: Ingested
    records: list[FileRecord]
    """One for each table, in their order, and then that of the labels part."""


def to_dataset(
    schema: Schema,
    target: SentTable,
    labels: tuple[ParsedFile, FileContext] | None,
    options: Options,
) -> RelatedDataset:
    ordered, key = in_key_order(schema, target), schema.keys[target.name]
    nodes = read_target_rows(ordered.tables[target.name], key, target.context)
    draft, label_records = nodes.draft, []
    if labels:
        draft, record = with_labels_part(draft, *labels, target.name, key)
        label_records.append(record)
    roles = {sent.name: _key_roles(sent, schema) for sent in schema.tables}
    roles[target.name] |= nodes.roles
    # The labels may be a key themselves, of a table that lists the classes.
    ordered = _with_links(ordered, [e for e in schema.links if not _holds_labels(e, roles)])
    leaks = find_leaks(
        ordered,
        target.name,
        combine_labels(draft.listed_ids[0], draft.labels),
        {sent.name: _unchosen_columns(sent, roles[sent.name]) for sent in schema.tables},
    )
    for leak in leaks:
        if not leak.link:
            roles[leak.table][leak.column] = column_report(leak.column, "ignored", _LEAK)
    unlinked = schema.profiles.keys() - _reachable(target.name, _all_links(schema, ordered))
    ordered = _without_leaks(ordered, leaks, target.name)
    reached = _reachable(target.name, [(e.source, e.target) for e in ordered.links.values()])

    records, encodings = [], {}
    tables = {
        name: RelatedTable(len(ids), ids=ids.to_pylist(), is_implied=True)
        for name, ids in ordered.implied.items()
        if name in reached
    }
    for sent in schema.tables:
        table, own_key = ordered.tables[sent.name], list(schema.keys[sent.name])
        if sent is target:
            draft, findings = with_target_features(draft, table, roles[sent.name], sent.context)
            findings = nodes.findings + findings
            encodings[sent.name] = TableEncoding(
                encoders=[], unused=table.names, key=own_key, decimal=table.decimal or "."
            )
        elif sent.name in reached:
            tables[sent.name], encodings[sent.name], findings = _related_table(
                sent, own_key, roles[sent.name], ordered
            )
        else:
            findings = roles_of_columns(table.cells, roles[sent.name], _UNLINKED)
        records.append(FileRecord(sent.context, sent.format, sent.findings + findings))

    ingested = assemble(draft, records + label_records, target.context.limits)
    related = RelatedTables(target.name, tables, tuple(ordered.links.values()))
    encoding = RelatedEncoding(
        target=target.name,
        tables=encodings,
        links=[_link_encoding(*each) for each in ordered.links.items()],
        ignored_tables=sorted(
            {*(options.ignore_tables or ()), *(schema.profiles.keys() - reached)}
        ),
    )
    warnings = [leak.warning() for leak in leaks] + _link_warnings(ordered.links, unlinked, target)
    ingested = replace(
        ingested,
        dataset=replace(ingested.dataset, related=related),
        report=[
            *(_table_report(*each) for each in zip(schema.tables, records, strict=True)),
            *(record.report() for record in label_records),
        ],
        warnings=warnings + ingested.warnings,
        encoding=ingested.encoding | {"related": encoding.model_dump()},
        lookups=row_lookups(ordered.tables, related, encoding),
        tables=schema.table_reports(target),
        links=[link.report(used=link in ordered.links) for link in schema.links],
    )
    return RelatedDataset(ingested, records + label_records)


def _table_report(sent: SentTable, record: FileRecord) -> FileReport:
    return record.report().model_copy(update=sent.place)


def _key_roles(sent: SentTable, schema: Schema) -> ColumnRoles:
    """A part of a key that no link uses, such as a date, says something and stays a feature."""
    key = schema.keys[sent.name]
    linked = [link.columns for link in schema.links if link.source is sent]
    linked += [link.to_columns for link in schema.links if link.parent is sent]
    roles = {name: column_report(name, "key") for columns in linked for name in columns}
    roles |= {name: column_report(name, "id") for name in key if len(key) == 1}
    roles |= {
        name: column_report(name, "ignored", "Its type cannot be read.")
        for name in sent.table.unusable
    }
    return roles | ignored_columns(
        sent.table, columns_named_by("ignore_columns", sent.table, sent.context)
    )


def _holds_labels(link: TableLink, roles: dict[str, ColumnRoles]) -> bool:
    own = roles[link.source.name]
    return any(own[name].role in ("label", "split", "label_source") for name in link.columns)


def _unchosen_columns(sent: SentTable, roles: ColumnRoles) -> Collection[str]:
    """The features that the user did not ask for by name."""
    chosen = columns_named_by("feature_columns", sent.table, sent.context)
    return [name for name in sent.table.cells if name not in roles and name not in chosen]


def _with_links(ordered: OrderedTables, kept: Collection[TableLink]) -> OrderedTables:
    return replace(ordered, links={link: ordered.links[link] for link in kept})


def _without_leaks(ordered: OrderedTables, leaks: list[Leak], target: str) -> OrderedTables:
    """Also without the links that then lead nowhere."""
    leaking = {leak.link for leak in leaks}
    sound = {link: rows for link, rows in ordered.links.items() if rows not in leaking}
    reached = _reachable(target, [(each.source, each.target) for each in sound.values()])
    return _with_links(ordered, [link for link in sound if link.source.name in reached])


def _all_links(schema: Schema, ordered: OrderedTables) -> list[tuple[str, str]]:
    named = [(link.source.name, link.parent.name) for link in schema.links if link.parent]
    return named + [(link.source, link.target) for link in ordered.links.values()]


def _reachable(start: str, pairs: list[tuple[str, str]]) -> set[str]:
    reached = {start}
    while more := {end for pair in pairs if reached & set(pair) for end in pair} - reached:
        reached |= more
    return reached


def _related_table(
    sent: SentTable, key: list[str], roles: ColumnRoles, ordered: OrderedTables
) -> tuple[RelatedTable, TableEncoding, Findings]:
    table: Table = ordered.tables[sent.name]
    columns, chosen = type_columns(choose_columns(table, roles, sent.context), sent.context)
    used = {encoder.column for encoder in chosen.encoders}
    encoding = TableEncoding(
        encoders=chosen.encoders,
        unused=[name for name in table.cells if name not in used],
        decimal=table.decimal or ".",
        key=key,
    )
    # Millions of ids are worth their room only if a link names them.
    ids = []
    if key and any(link.parent is sent for link in ordered.links):
        ids = sent.values(key).texts().take(ordered.orders[sent.name]).fill_null("").to_pylist()
    findings = chosen.findings + roles_of_columns(table.cells, chosen.roles, "It has no rows.")
    return RelatedTable(len(table), columns, ids or ()), encoding, findings


def _link_encoding(link: TableLink, joined: Link) -> LinkEncoding:
    return LinkEncoding(
        source=joined.source,
        columns=list(link.columns),
        target=joined.target,
        to_columns=list(link.to_columns),
    )


def _link_warnings(
    links: Collection[TableLink], unlinked: Collection[str], target: SentTable
) -> list[Notice]:
    warnings = [
        Notice(
            code="unmatched_keys",
            detail=f"Only {link.matched:.0%} of the values of {quote(link.name)} are found in "
            f"{quote(link.to)}. If that is the wrong key, list the right ones in the option links.",
        )
        for link in links
        if link.matched < _WELL_MATCHED
    ]
    detail = (
        f"No link joins {examples(sorted(unlinked), 10)} to the table {quote(target.name)}, so "
        "they are not used. Add their keys to the option links, or name them in ignore_tables."
    )
    return warnings + [Notice(code="unlinked_tables", detail=detail)] * bool(unlinked)
