"""Reads uploads, in the child processes of `parser_pool`.

Those import this module, so it imports no web or database library.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pydantic_core import to_json

from graphlabel import ingest
from graphlabel.api.errors.validation import Model, parse_json
from graphlabel.api.schemas.additions import AdditionBody
from graphlabel.api.schemas.requests import LabelRequest
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec, parse_spec


@dataclass(frozen=True)
class SavedFile:
    part: ingest.SentPart
    filename: str
    path: Path


def read_dataset_files(
    files: Sequence[SavedFile], options: ingest.Options, limits: ingest.Limits
) -> ingest.Ingested:
    with ExitStack() as opened:
        return ingest.read_files([_open(file, opened) for file in files], options, limits)


def preview_files(
    files: Sequence[SavedFile], options: ingest.Options, limits: ingest.Limits
) -> ingest.Previewed:
    with ExitStack() as opened:
        return ingest.preview_files([_open(file, opened) for file in files], options, limits)


def read_dataset_json(
    path: Path, model: type[ingest.DatasetBody], limits: ingest.Limits, max_spec_bytes: int
) -> tuple[ingest.Ingested, str | None, Spec]:
    """The dataset, its name and the spec."""
    body = read_document(model, path, limits)
    sent = body.spec if isinstance(body, LabelRequest) else None
    # Every poll of the job reads its spec.
    if len(to_json(sent)) > max_spec_bytes:
        raise InvalidInputError(
            "invalid_spec",
            f"A spec may hold up to {max_spec_bytes:,} bytes. Send less, or raise "
            "GRAPHLABEL_MAX_JSON_BYTES on the server.",
        )
    spec = parse_spec(sent)
    return ingest.read_json(body, limits), body.name, spec


def read_label_changes(
    parent: Dataset, changes: SavedFile | Path, options: ingest.Options, limits: ingest.Limits
) -> ingest.Relabeled:
    if isinstance(changes, Path):
        body = read_document(ingest.LabelsBody, changes, limits)
        return ingest.merge_labels(parent, body, options, limits)
    with ExitStack() as opened:
        return ingest.merge_labels(parent, _open(changes, opened), options, limits)


def read_sent_labels_json(
    path: Path, limits: ingest.Limits, separator: str | None = None
) -> tuple[ingest.SentLabels, str | None]:
    """The labels, and their reviewer."""
    body = read_document(ingest.ReviewerLabelsBody, path, limits)
    no_ids = pa.array([], pa.string())
    sent = ingest.read_sent_labels(body, no_ids, ingest.Options(), limits, body.resolves, separator)
    return sent, body.reviewer


def read_sent_labels_file(
    file: SavedFile,
    node_ids: pa.ChunkedArray,
    options: ingest.Options,
    limits: ingest.Limits,
    resolves: bool,
    separator: str | None = None,
) -> ingest.SentLabels:
    ids = node_ids.combine_chunks().cast(pa.string())
    with ExitStack() as opened:
        return ingest.read_sent_labels(
            _open(file, opened), ids, options, limits, resolves, separator
        )


def read_addition(
    sent: Sequence[SavedFile] | Path,
    outline: ingest.Outline,
    options: ingest.Options,
    limits: ingest.Limits,
) -> tuple[ingest.ReadAddition, str | None]:
    """Rows and edges for a project, and the reviewer that a JSON body names."""
    if isinstance(sent, Path):
        body = read_document(AdditionBody, sent, limits)
        return ingest.read_added_json(body, outline, limits, body.tables), body.reviewer
    with ExitStack() as opened:
        uploads = [_open(file, opened) for file in sent]
        return ingest.read_added_files(uploads, outline, options, limits), None


def _open(file: SavedFile, opened: ExitStack) -> ingest.Upload:
    return ingest.Upload(file.part, file.filename, opened.enter_context(file.path.open("rb")))


def read_document(model: type[Model], path: Path, limits: ingest.Limits) -> Model:
    """The JSON body that `receive_upload` saved."""
    return parse_json(model, path.read_bytes(), limits=limits)
