"""Read an upload to show it. A file that is at fault is set aside, and the others are read."""

from collections.abc import Sequence
from dataclasses import replace

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.formats.parsing import parse_file
from graphlabel.ingest.interpretation.glance import Glance
from graphlabel.ingest.interpretation.uploads import interpret_files
from graphlabel.ingest.messages import as_notice
from graphlabel.ingest.readers.file_options import check_options_matched, file_contexts
from graphlabel.ingest.readers.files import assemble_files, check_parts
from graphlabel.ingest.readers.loose_files import with_parts
from graphlabel.ingest.readers.table_preview import preview_related
from graphlabel.ingest.readers.tables import holds_related_tables
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.preview import FilePreview
from graphlabel.ingest.schemas.upload import ANY_PART, Previewed, Upload


def preview_files(uploads: Sequence[Upload], options: Options, limits: Limits) -> Previewed:
    if holds_related_tables(uploads, options, limits):
        limits.check("files", len(uploads), "The upload")
        return preview_related(uploads, options, limits)
    placed = with_parts(uploads, options, limits)
    contexts = file_contexts(placed, options, limits)
    try:
        check_parts(placed)
        return _together(dict(zip(contexts, placed, strict=True)), options, limits)
    except InvalidInputError as error:
        problem = as_notice(error)
    alone = [_alone(*each, options) for each in zip(placed, contexts, strict=True)]
    sound = [upload for upload, file in zip(uploads, alone, strict=True) if not file.problem]
    if len(sound) == len(uploads):
        return Previewed(alone, problem=problem)
    if not sound:
        return Previewed(alone)
    # A file that is set aside may have held the part that another would otherwise have.
    names = {upload.filename for upload in sound}
    files = {name: own for name, own in options.files.items() if name in names}
    rest = preview_files(sound, options.model_copy(update={"files": files}), limits)
    others = iter(rest.files)
    return replace(rest, files=[file if file.problem else next(others) for file in alone])


def _together(uploads: dict[FileContext, Upload], options: Options, limits: Limits) -> Previewed:
    glances = {}

    def parse(context: FileContext) -> tuple[FileContext, ParsedFile]:
        parsed = parse_file(uploads[context].file, context)
        glances[context] = Glance.at(parsed, context)
        return context, parsed

    draft, records = interpret_files(map(parse, uploads))
    check_options_matched(options, records)
    files = [glances[record.context].preview(record.findings) for record in records]
    return Previewed(files, assemble_files(draft, records, limits))


def _alone(upload: Upload, context: FileContext, options: Options) -> FilePreview:
    try:
        parsed = parse_file(upload.file, context)
    except InvalidInputError as error:
        part = None if upload.part == ANY_PART else upload.part
        return FilePreview(file=context.file, part=part, problem=as_notice(error))
    glance = Glance.at(parsed, context)
    try:
        _, records = interpret_files([(context, parsed)])
        # An option for all files need not find its column in this one.
        check_options_matched(Options(files=options.files), records)
    except InvalidInputError as error:
        return glance.preview(parsed.findings).model_copy(update={"problem": as_notice(error)})
    return glance.preview(records[0].findings)
