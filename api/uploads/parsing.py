"""Reads uploads in a helper process.

Parsers hold Python's interpreter lock for seconds, and a damaged file can crash a native one. In a
process of their own, neither touches other requests. That process imports this module, so it
imports no web or database library.
"""

import os
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, TypeVarTuple

import anyio
import anyio.to_process
import psutil

from graphlabel import ingest
from graphlabel.api.conventions.validation import parse_json
from graphlabel.api.schemas.requests import LabelRequest
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec, parse_spec

MAX_SECONDS = 30 * 60
MAX_HELPERS = 4
MAX_IDLE_BYTES = 400 << 20

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass(frozen=True)
class SavedFile:
    part: ingest.Part
    filename: str
    path: Path


class Helpers:
    """A few processes that are started on demand, and kept while they stay small."""

    def __init__(self) -> None:
        self._slots = anyio.CapacityLimiter(MAX_HELPERS)
        self._warming = anyio.Lock()

    async def warm_up(self) -> None:
        async with self._warming:
            await self._run(ingest.Options)

    async def run(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        # Waiting for the helper that is starting is quicker than starting another beside it.
        async with self._warming:
            pass
        try:
            return await self._run(read, *arguments)
        finally:
            # The pool hands out the helper that it used last.
            with suppress(anyio.BrokenWorkerProcess):
                await anyio.to_process.run_sync(_exit_if_swollen, limiter=self._slots)

    async def _run(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        try:
            with anyio.fail_after(MAX_SECONDS):
                return await anyio.to_process.run_sync(
                    _with_traceback, read, *arguments, cancellable=True, limiter=self._slots
                )
        except (anyio.BrokenWorkerProcess, MemoryError, TimeoutError) as error:
            raise InvalidInputError(
                "unreadable_upload",
                "Reading the upload did not finish: a file is damaged, or needs more memory or "
                "time than this server has. Export it again, as CSV or Parquet if you can.",
            ) from error


def _exit_if_swollen() -> None:
    """Allocators keep what a large upload took, and its job is about to need that memory."""
    if psutil.Process().memory_info().rss > MAX_IDLE_BYTES:
        os._exit(0)


def _with_traceback(read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    try:
        return read(*arguments)
    except Exception as error:
        # An exception leaves its traceback behind when it crosses to the other process.
        error.add_note(traceback.format_exc())
        raise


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
