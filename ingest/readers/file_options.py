"""Give each file of an upload its options, and refuse the options that fit no file."""

from collections.abc import Sequence

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.context import FileContext, printable_name
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import COLUMN_OPTIONS, FileOptions, Options
from graphlabel.ingest.schemas.upload import ANY_PART, Upload


def file_contexts(uploads: Sequence[Upload], options: Options, limits: Limits) -> list[FileContext]:
    filenames = [upload.filename for upload in uploads]
    for name in options.files.keys() - filenames:
        raise InvalidInputError(
            "unmatched_option",
            f"The options name the file {quote(name)}, and the files are {examples(filenames)}.",
        )
    chosen = [options.for_file(name).label_column for name in filenames]
    return [
        FileContext(
            printable_name(upload.filename) or upload.part,
            # Until a file's content has decided, it is read as the part that takes the most.
            "graph" if upload.part == ANY_PART else upload.part,
            options.for_file(upload.filename),
            limits,
            has_labels_file=upload.part != "labels" and any(u.part == "labels" for u in uploads),
            label_names=frozenset(name for name in chosen if isinstance(name, str)),
        )
        for upload in uploads
    ]


def check_options_matched(options: Options, files: Sequence[FileRecord]) -> None:
    check_matched(options, [file.findings for file in files])
    for name, own in options.files.items():
        check_matched(own, [file.findings for file in files if file.context.file == name])


def check_matched(options: FileOptions, files: list[Findings]) -> None:
    matched = {match for file in files for match in file.matched_options}
    for option in COLUMN_OPTIONS:
        for reference in options.references(option):
            if files and (option, reference) not in matched:
                seen = dict.fromkeys(name for file in files for name in file.searched_columns)
                raise InvalidInputError(
                    "unmatched_option",
                    f"The option {option} names the column {quote(reference)}, which no file "
                    f"that it applies to has. The columns are: {examples(seen, 30) or 'none'}.",
                )
