"""The files of an upload, to a dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.formats.parsing import parse_file
from graphlabel.ingest.interpretation.draft import DatasetDraft
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.uploads import interpret_files
from graphlabel.ingest.readers.file_options import check_options_matched, file_contexts
from graphlabel.ingest.readers.loose_files import with_parts
from graphlabel.ingest.readers.tables import holds_related_tables, read_related
from graphlabel.ingest.related.inference.hints import related_files_warnings
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.upload import ANY_PART, Ingested, Upload


def read_files(
    uploads: Sequence[Upload], options: Options | None = None, limits: Limits | None = None
) -> Ingested:
    options, limits = options or Options(), limits or Limits()
    if holds_related_tables(uploads, options, limits):
        limits.check("files", len(uploads), "The upload")
        check_parts(uploads)
        return read_related(uploads, options, limits).ingested
    uploads = with_parts(uploads, options, limits)
    check_parts(uploads)
    contexts = file_contexts(uploads, options, limits)
    # A generator, so that nothing here holds on to the files' raw cells.
    parsed = (
        (context, parse_file(upload.file, context))
        for context, upload in zip(contexts, uploads, strict=True)
    )
    draft, files = interpret_files(parsed)
    check_options_matched(options, files)
    # Building the matrices takes the most memory, so the raw cells' memory goes back first.
    pa.default_memory_pool().release_unused()
    return assemble_files(draft, files, limits)


def assemble_files(draft: DatasetDraft, files: Sequence[FileRecord], limits: Limits) -> Ingested:
    ingested = assemble(draft, files, limits)
    return replace(ingested, warnings=related_files_warnings(files) + ingested.warnings)


def check_parts(uploads: Sequence[Upload]) -> None:
    if not uploads:
        raise InvalidInputError(
            "empty_dataset",
            "There is no file. Send edges, features, labels, nodes, graph or tables.",
        )
    for part, times in Counter(upload.part for upload in uploads).items():
        if times > 1 and part not in ("edges", "features", "tables", ANY_PART):
            raise InvalidInputError(
                "repeated_part", f"The part {part} was sent {times} times. Join its files into one."
            )
