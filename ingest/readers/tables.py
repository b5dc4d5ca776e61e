"""An upload of related tables, to a dataset or to a preview."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext, printable_name
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.parsing import count_sheets, is_database, parse_file
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.file_options import check_matched
from graphlabel.ingest.related.building.dataset import RelatedDataset, to_dataset
from graphlabel.ingest.related.label_table import find_label_table
from graphlabel.ingest.related.schema import Schema, find_schema
from graphlabel.ingest.related.sent_tables import SentTable, find_table, read_tables
from graphlabel.ingest.related.stated import find_columns
from graphlabel.ingest.related.target import choose_target, with_target_key
from graphlabel.ingest.roles.chosen_columns import search_for_options
from graphlabel.ingest.roles.header import likely_header
from graphlabel.ingest.roles.label_columns import MACHINE_MADE
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.upload import ANY_PART, Upload

_OPTIONS = ("id_column", "label_column", "feature_columns", "text_columns", "ignore_columns")


@dataclass(frozen=True, eq=False)
class ReadTables:
    tables: list[SentTable]
    labels: tuple[ParsedFile, FileContext] | None
    job_labels: list[str]
    """The tables that were left out because they hold an earlier job's answers."""


def holds_related_tables(uploads: Sequence[Upload], options: Options, limits: Limits) -> bool:
    """By the part, by a database among the files, or by an option that only tables have."""
    return (
        any(
            each is not None
            for each in (options.target_table, options.links, options.ignore_tables)
        )
        or any(upload.part == "tables" for upload in uploads)
        or any(is_database(each.file) for each in uploads if each.part in (ANY_PART, "nodes"))
        or _is_workbook_of_tables(uploads, options, limits)
    )


def _is_workbook_of_tables(uploads: Sequence[Upload], options: Options, limits: Limits) -> bool:
    """Only if a `label_column` says what to label, since one sheet alone is a dataset too."""
    if len(uploads) != 1 or uploads[0].part != ANY_PART or options.sheet is not None:
        return False
    if options.label_column is None or count_sheets(uploads[0].file) < 2:
        return False
    with suppress(InvalidInputError):
        links = find_schema(read_tables(uploads, options, limits), None).links
        return any(link.parent not in (None, link.source) for link in links)
    return False


def with_table_parts(uploads: Sequence[Upload]) -> list[Upload]:
    """Of the files that were sent as `files`, one that is named for labels holds them."""
    loose = [
        upload
        for upload in uploads
        if upload.part == ANY_PART and "label" in column_names.plain(upload.filename)
        if not is_database(upload.file)
    ]
    if len(loose) != 1 or len(uploads) == 1 or any(each.part == "labels" for each in uploads):
        return list(uploads)
    return [replace(each, part="labels") if each is loose[0] else each for each in uploads]


def read_related(uploads: Sequence[Upload], options: Options, limits: Limits) -> RelatedDataset:
    read = parse_related(with_table_parts(uploads), options, limits)
    return interpret_related(read, find_schema(read.tables, options.links), options)


def parse_related(uploads: Sequence[Upload], options: Options, limits: Limits) -> ReadTables:
    for upload in uploads:
        if upload.part not in ("tables", "nodes", "labels", ANY_PART):
            raise InvalidInputError(
                "wrong_part",
                f"{printable_name(upload.filename)} was sent as {upload.part}, which does not go "
                "with related tables or their options. Send it as tables, where a table with two "
                "keys is a list of edges.",
            )
    labels = None
    for upload in (each for each in uploads if each.part == "labels"):
        name = printable_name(upload.filename) or "labels"
        context = FileContext(name, "labels", options.for_file(upload.filename), limits)
        labels = parse_file(upload.file, context), context
    files = [upload for upload in uploads if upload.part != "labels"]
    tables = read_tables(files, options, limits, has_labels_file=labels is not None)
    pa.default_memory_pool().release_unused()
    chosen = find_table(options.target_table or "", tables)
    kept = [
        each for each in tables if each is chosen or not _holds_job_labels(each.table)
    ] or tables
    return ReadTables(kept, labels, [each.name for each in tables if each not in kept])


def _holds_job_labels(table: Table) -> bool:
    """As `--database` writes them back. A second job would learn from the first one's guesses."""
    if "graphlabel_written_at" in table.cells:
        return True
    if not table.cells.keys() >= {"label", "confidence", "source"}:
        return False
    sources = CodedCells.of(table.cells["source"]).distinct
    return bool(matches(sources, f"{MACHINE_MADE}|^given$").any())


def interpret_related(read: ReadTables, schema: Schema, options: Options) -> RelatedDataset:
    if not read.tables:
        raise InvalidInputError("empty_dataset", "There is no table. Send some as tables.")
    labels = None
    if read.labels and isinstance(read.labels[0].content, Table):
        labels = likely_header(read.labels[0].content, read.labels[1])
    target = choose_target(schema, options, labels)
    label_table = None if read.labels else find_label_table(schema, target)
    _check_options_matched(read, labels, label_table.holder if label_table else target, options)
    schema = with_target_key(schema, target, labels)
    ignored = [*(options.ignore_tables or ()), *read.job_labels]
    made = to_dataset(schema, target, label_table or read.labels, ignored)
    if not read.job_labels:
        return made
    warning = Notice(
        code="label_leak",
        detail=f"{examples(read.job_labels)} holds an earlier job's labels, so it was left out. "
        "Name it in the option ignore_tables to silence this.",
    )
    return replace(
        made, ingested=replace(made.ingested, warnings=[warning, *made.ingested.warnings])
    )


def _check_options_matched(
    read: ReadTables, labels: Table | None, with_labels: SentTable, options: Options
) -> None:
    found = [
        ({sent.name, sent.upload.filename}, _options_found(sent, sent is with_labels))
        for sent in read.tables
    ]
    if read.labels and labels is not None:
        context = read.labels[1]
        found.append(({context.file}, search_for_options(_OPTIONS, labels, context)))
    check_matched(options, [findings for _, findings in found])
    known = {name for names, _ in found for name in names} | set(options.ignore_tables or ())
    for name, own in options.files.items():
        if name not in known:
            raise InvalidInputError(
                "unmatched_option",
                f"The options name the file or table {quote(name)}, and there are only "
                f"{examples(sorted(known), 30)}.",
            )
        check_matched(own, [findings for names, findings in found if name in names])


def _options_found(sent: SentTable, has_labels: bool) -> Findings:
    """Under the column's name, and as `table.column`."""
    searched = [option for option in _OPTIONS if has_labels or option != "label_column"]
    findings = search_for_options(searched, sent.table, sent.context)
    matched = set(findings.matched_options)
    if isinstance(key := sent.context.options.id_column, str) and find_columns(sent, key):
        matched.add(("id_column", key))
    return sent.qualified(replace(findings, matched_options=frozenset(matched)))
