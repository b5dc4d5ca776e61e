"""The files of an upload, to a dataset."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.dataset import assemble
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.tables import Array, Bundle, Cells, Content, Graph, Table
from graphlabel.ingest.formats import read_content
from graphlabel.ingest.interpretation.files import Pieces
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.reading import COLUMN_OPTIONS, OtherIds, Reading
from graphlabel.ingest.roles.header import settle_header
from graphlabel.ingest.schemas.options import FileOptions, Limits, Options
from graphlabel.ingest.schemas.upload import Ingested, Upload

# Tables of nodes come first, as they give matrices their ids.
_ORDER = ("nodes", "graph", "features", "edges", "labels")


def read_files(
    uploads: Sequence[Upload], options: Options | None = None, limits: Limits | None = None
) -> Ingested:
    options, limits = options or Options(), limits or Limits()
    _check_parts(uploads, limits)
    readings = start_readings(uploads, options, limits)
    contents = {
        reading: read_content(upload.file, reading)
        for reading, upload in zip(readings, uploads, strict=True)
    }
    # Edges say most about which ids exist, so their headers are settled first.
    for reading in sorted(readings, key=lambda reading: reading.part != "edges"):
        reading.others = OtherIds(partial(_ids_beside, reading, contents))
        contents[reading] = with_header(contents[reading], reading)
    pieces = Pieces()
    for reading in sorted(readings, key=lambda reading: _ORDER.index(reading.part)):
        reading.others = OtherIds(partial(_ids_beside, reading, contents))
        pieces.add(contents[reading], reading)
    check_options_matched(options, readings)
    # Building the matrices takes the most memory, so the files' raw cells go first.
    contents.clear()
    pa.default_memory_pool().release_unused()
    return assemble(pieces, readings, limits)


def _check_parts(uploads: Sequence[Upload], limits: Limits) -> None:
    limits.check("files", len(uploads), "The upload")
    if not uploads:
        raise InvalidInputError(
            "empty_dataset", "There is no file. Send edges, features, labels, nodes or graph."
        )
    for part, times in Counter(upload.part for upload in uploads).items():
        if times > 1 and part not in ("edges", "features"):
            raise InvalidInputError(
                "repeated_part", f"The part {part} was sent {times} times. Join its files into one."
            )


def start_readings(uploads: Sequence[Upload], options: Options, limits: Limits) -> list[Reading]:
    filenames = [upload.filename for upload in uploads]
    for name in options.files.keys() - filenames:
        raise InvalidInputError(
            "unmatched_option",
            f"The options name the file {quote(name)}, and the files are {examples(filenames)}.",
        )
    chosen = [options.for_file(name).label_column for name in filenames]
    return [
        Reading(
            "".join(char if char.isprintable() else "_" for char in upload.filename) or upload.part,
            upload.part,
            options.for_file(upload.filename),
            limits,
            has_labels_file=upload.part != "labels" and any(u.part == "labels" for u in uploads),
            label_names=frozenset(name for name in chosen if isinstance(name, str)),
        )
        for upload in uploads
    ]


def with_header(content: Content, reading: Reading) -> Content:
    if not isinstance(content, Table) or content.header is not None:
        return content
    if not len(content):
        raise InvalidInputError("empty_file", f"{reading.file} has no rows. Export it again.")
    table = settle_header(content, reading)
    reading.header = table.header
    return table


def _ids_beside(asker: Reading, contents: dict[Reading, Content]) -> Iterator[Cells]:
    """The columns that most likely hold ids, in every file but the asker's."""
    for reading, content in contents.items():
        if reading is asker:
            continue
        if isinstance(content, Graph):
            yield content.nodes.cells["id"]
            if content.name_column and content.name_column in content.nodes.cells:
                yield content.nodes.cells[content.name_column]
        elif isinstance(content, Table) and (reading.part != "labels" or len(content.cells) > 1):
            yield from _likely_ids(content, reading)
        elif not any(other.part == "nodes" for other in contents):
            yield pa.array(np.arange(min(_rows(content), asker.limits.max_nodes)))


def _rows(content: Table | Array | Bundle) -> int:
    if isinstance(content, Table):
        # Until it is settled, the first row may be a header.
        return len(content) - (content.header is None)
    arrays = [content] if isinstance(content, Array) else [*content.views, content.edges]
    return max((array.rows for array in arrays if isinstance(array, Array)), default=0)


def _likely_ids(table: Table, reading: Reading) -> Iterator[Cells]:
    is_edges = reading.part in ("edges", "graph")
    options = ("source_column", "target_column") if is_edges else ("id_column",)
    found = [name for option in options for name in reading.chosen(option, table)]
    found += names.find(table.cells, names.SOURCE + names.TARGET if is_edges else names.ID)
    found += [name for name in table.cells if not (is_edges and names.is_row_index(name))]
    for name in list(dict.fromkeys(found))[: len(options)]:
        if not table[name].is_list:
            yield table.cells[name][table.header is None :]


def check_options_matched(options: Options, readings: Sequence[Reading]) -> None:
    scopes: list[tuple[FileOptions, list[Reading]]] = [(options, list(readings))]
    scopes += [
        (own, [r for r in readings if r.file == name]) for name, own in options.files.items()
    ]
    for scope, readers in scopes:
        matched = {match for reading in readers for match in reading.matched}
        for option in COLUMN_OPTIONS:
            for reference in scope.references(option):
                if readers and (option, reference) not in matched:
                    seen = dict.fromkeys(name for reading in readers for name in reading.seen)
                    raise InvalidInputError(
                        "unmatched_option",
                        f"The option {option} names the column {quote(reference)}, which no file "
                        f"that it applies to has. The columns are: {examples(seen, 30) or 'none'}.",
                    )
