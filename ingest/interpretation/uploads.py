"""The files of an upload, interpreted in the order in which they can help each other."""

from collections.abc import Iterable
from dataclasses import replace

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import NamedArrays
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.format import ParsedFile
from graphlabel.ingest.interpretation.contents import with_content
from graphlabel.ingest.interpretation.draft import DatasetDraft
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.roles.header import settle_header
from graphlabel.ingest.roles.named_arrays import assign_array_roles
from graphlabel.ingest.roles.other_ids import OtherIds, likely_ids, search_for_id_options

# Tables of nodes come first, as they give matrices their ids.
_ORDER = ("nodes", "graph", "features", "edges", "labels")

_Files = dict[FileContext, ParsedFile]


def interpret_files(
    parsed: Iterable[tuple[FileContext, ParsedFile]],
) -> tuple[DatasetDraft, list[FileRecord]]:
    files = {context: _with_array_roles(file, context) for context, file in parsed}
    # Edges say most about which ids exist, so their headers are settled first.
    for context in sorted(files, key=lambda context: context.part != "edges"):
        others = _ids_beside(context, files)
        files[context] = _with_header(files[context], context, others)
        files |= _searched_beside(context, files) if others.were_gathered else {}
    draft = DatasetDraft()
    for context in sorted(files, key=lambda context: _ORDER.index(context.part)):
        others = _ids_beside(context, files)
        draft, findings = with_content(draft, files[context].content, context, others)
        files[context] = files[context].with_findings(findings)
        files |= _searched_beside(context, files) if others.were_gathered else {}
    return draft, [
        FileRecord(context, file.format, file.findings) for context, file in files.items()
    ]


def interpret_lone_file(
    draft: DatasetDraft, file: ParsedFile, context: FileContext, others: OtherIds
) -> tuple[DatasetDraft, FileRecord]:
    """A file that adds to a stored dataset, whose ids are the `others`."""
    file = _with_header(_with_array_roles(file, context), context, others)
    draft, findings = with_content(draft, file.content, context, others)
    return draft, FileRecord(context, file.format, file.findings + findings)


def _with_array_roles(file: ParsedFile, context: FileContext) -> ParsedFile:
    if not isinstance(file.content, NamedArrays):
        return file
    content, findings = assign_array_roles(file.content, context)
    return replace(file, content=content).with_findings(findings)


def _with_header(file: ParsedFile, context: FileContext, others: OtherIds) -> ParsedFile:
    if not isinstance(file.content, Table) or file.content.header is not None:
        return file
    if not len(file.content):
        raise InvalidInputError("empty_file", f"{context.file} has no rows. Export it again.")
    table, findings = settle_header(file.content, context, others)
    return replace(file, content=table).with_findings(findings + Findings(header=table.header))


def _ids_beside(asker: FileContext, files: _Files) -> OtherIds:
    has_nodes_file = any(context.part == "nodes" for context in files)
    beside = [(file.content, context) for context, file in files.items() if context is not asker]
    return OtherIds(lambda: (ids for each in beside for ids in likely_ids(*each, has_nodes_file)))


def _searched_beside(asker: FileContext, files: _Files) -> _Files:
    """An option that showed the asker another file's ids has found its column in that file."""
    return {
        context: file.with_findings(search_for_id_options(file.content, context))
        for context, file in files.items()
        if context is not asker
    }
