"""Reads uploads, in the child processes of `parser_pool`.

Those import this module, so it imports no web or database library.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from graphlabel import ingest
from graphlabel.api.errors.validation import parse_json
from graphlabel.api.schemas.requests import LabelRequest
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.specs.methods import Spec, parse_spec


@dataclass(frozen=True)
class SavedFile:
    part: ingest.Part
    filename: str
    path: Path


def read_dataset_files(
    files: Sequence[SavedFile], options: ingest.Options, limits: ingest.Limits
) -> ingest.Ingested:
    with ExitStack() as opened:
        return ingest.read_files([_open(file, opened) for file in files], options, limits)


def read_dataset_json(
    path: Path, model: type[ingest.DatasetBody], limits: ingest.Limits
) -> tuple[ingest.Ingested, str | None, Spec]:
    """The dataset, its name and the spec."""
    body = parse_json(model, _document(path, limits))
    spec = parse_spec(body.spec if isinstance(body, LabelRequest) else None)
    return ingest.read_json(body, limits), body.name, spec


def read_label_changes(
    parent: Dataset, changes: SavedFile | Path, options: ingest.Options, limits: ingest.Limits
) -> ingest.Relabeled:
    if isinstance(changes, Path):
        body = parse_json(ingest.LabelsBody, _document(changes, limits))
        return ingest.merge_labels(parent, body, options, limits)
    with ExitStack() as opened:
        return ingest.merge_labels(parent, _open(changes, opened), options, limits)


def _open(file: SavedFile, opened: ExitStack) -> ingest.Upload:
    return ingest.Upload(file.part, file.filename, opened.enter_context(file.path.open("rb")))


def _document(path: Path, limits: ingest.Limits) -> bytes:
    limits.check("document_bytes", path.stat().st_size, "The JSON body")
    return path.read_bytes()
