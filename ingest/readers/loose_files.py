"""Files that were sent as `files`, each given the part that its content calls for."""

from collections.abc import Sequence
from dataclasses import replace

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import Content, NamedArrays
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.formats.parsing import parse_file
from graphlabel.ingest.readers.file_options import file_contexts
from graphlabel.ingest.roles.header import likely_header
from graphlabel.ingest.roles.named_arrays import assign_array_roles
from graphlabel.ingest.roles.parts.choice import choose_parts
from graphlabel.ingest.schemas.limits import LimitExceededError, Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.report import Part
from graphlabel.ingest.schemas.upload import ANY_PART, Upload

# Between them, these parts take every format.
_TRIED_PARTS: tuple[Part, ...] = ("graph", "nodes", "edges")


def with_parts(uploads: Sequence[Upload], options: Options, limits: Limits) -> list[Upload]:
    """In the same order. A file that cannot be parsed stays as it is, to be refused when read."""
    limits.check("files", len(uploads), "The upload")
    if all(upload.part != ANY_PART for upload in uploads):
        return list(uploads)
    files = dict(zip(file_contexts(uploads, options, limits), uploads, strict=True))
    given = {context: context.part for context, upload in files.items() if upload.part != ANY_PART}
    contents = {
        context: content
        for context, upload in files.items()
        if upload.part != "edges" and (content := _content(upload, context)) is not None
    }
    parts = choose_parts(contents, given)
    return [
        replace(upload, part=parts.get(context, upload.part)) for context, upload in files.items()
    ]


def _content(upload: Upload, context: FileContext) -> Content | None:
    for part in _TRIED_PARTS if upload.part == ANY_PART else [context.part]:
        try:
            content = parse_file(upload.file, replace(context, part=part)).content
            if isinstance(content, NamedArrays):
                return assign_array_roles(content, context)[0]
        except LimitExceededError:
            break
        except InvalidInputError:
            continue
        if isinstance(content, Table):
            return likely_header(content, replace(context, part="nodes"))
        return content
    return None
