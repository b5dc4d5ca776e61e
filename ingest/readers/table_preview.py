"""Read related tables to show them. Their links are shown even if they make no dataset yet."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import printable_name
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.interpretation.glance import Glance
from graphlabel.ingest.messages import as_notice
from graphlabel.ingest.readers.files import check_parts
from graphlabel.ingest.readers.tables import (
    ReadTables,
    interpret_related,
    parse_related,
    with_table_parts,
)
from graphlabel.ingest.related.schema import find_schema
from graphlabel.ingest.related.target import UnclearTargetError
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.preview import FilePreview
from graphlabel.ingest.schemas.upload import ANY_PART, Previewed, Upload


def preview_related(uploads: Sequence[Upload], options: Options, limits: Limits) -> Previewed:
    uploads = with_table_parts(uploads)
    try:
        return _preview(uploads, parse_related(uploads, options, limits), options)
    except InvalidInputError as error:
        problem = as_notice(error)
    # A file that cannot be read is set aside, and the others are shown.
    faulty = {each: fault for each in uploads if (fault := _fault(each, options, limits))}
    sound = [upload for upload in uploads if upload not in faulty]
    rest = Previewed([], problem=problem)
    with suppress(InvalidInputError):
        rest = _preview(sound, parse_related(sound, options, limits), options)
    files = [*rest.files, *faulty.values()]
    names = [printable_name(upload.filename) for upload in uploads]
    files += [FilePreview(file=n) for n in names if all(file.file != n for file in files)]
    return replace(rest, files=_in_upload_order(files, uploads))


def _fault(upload: Upload, options: Options, limits: Limits) -> FilePreview | None:
    try:
        parse_related([upload], options.model_copy(update={"ignore_tables": None}), limits)
    except InvalidInputError as error:
        part = None if upload.part == ANY_PART else upload.part
        return FilePreview(
            file=printable_name(upload.filename), part=part, problem=as_notice(error)
        )
    return None


def _preview(uploads: Sequence[Upload], read: ReadTables, options: Options) -> Previewed:
    shown = Previewed([])
    findings = [sent.findings for sent in read.tables] + [Findings()] * bool(read.labels)
    try:
        schema = find_schema(read.tables, options.links)
        shown = replace(shown, tables=schema.table_reports())
        shown = replace(shown, links=[link.report() for link in schema.links])
        check_parts(uploads)
        made = interpret_related(read, schema, options)
    except InvalidInputError as error:
        candidates = error.candidates if isinstance(error, UnclearTargetError) else []
        shown = replace(shown, problem=as_notice(error), target_candidates=candidates)
    else:
        findings = [record.findings for record in made.records]
        shown = Previewed([], made.ingested, tables=made.ingested.tables, links=made.ingested.links)
    files = [
        Glance.at(ParsedFile(sent.format, sent.table), sent.context)
        .preview(found)
        .model_copy(update=sent.place | {"header": found.header})
        for sent, found in zip(read.tables, findings, strict=False)
    ]
    if read.labels:
        files.append(Glance.at(*read.labels).preview(findings[-1]))
    return replace(shown, files=_in_upload_order(files, uploads))


def _in_upload_order(files: list[FilePreview], uploads: Sequence[Upload]) -> list[FilePreview]:
    places = {printable_name(upload.filename): place for place, upload in enumerate(uploads)}
    return sorted(files, key=lambda file: places.get(file.file, len(places)))
