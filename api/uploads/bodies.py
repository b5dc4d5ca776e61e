"""Request bodies: small JSON in memory, and uploads (JSON or multipart) in a temporary folder."""

import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, get_args

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from graphlabel.api.errors.problems import HttpError
from graphlabel.api.errors.validation import Model, parse_json
from graphlabel.api.uploads.parsing import SavedFile
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import Options, Part

MIB = 1 << 20
MAX_NAME_LENGTH = 200
_MAX_TEXT_PARTS = 20
FILE_PARTS: tuple[Part, ...] = get_args(Part)
_FOLDER_PREFIX = "graphlabel-upload-"
_ABANDONED_SECONDS = 24 * 3600


async def read_json(request: Request, model: type[Model], max_bytes: int = MIB) -> Model:
    """The body as JSON, whatever its Content-Type says: `curl -d` alone gets that wrong."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise HttpError(
                413, "body_too_large", f"This route takes up to {max_bytes:,} bytes. Send less."
            )
    return await run_in_threadpool(parse_json, model, bytes(body))


@dataclass
class ReceivedUpload:
    """An upload. Either `document` holds its JSON, or the other fields hold its parts."""

    document: Path | None = None
    files: list[SavedFile] = field(default_factory=list)
    texts: dict[str, bytes] = field(default_factory=dict)

    def options(self) -> Options:
        return parse_json(Options, self.texts.get("options", b"{}"), "options")

    def name(self) -> str | None:
        name = self.texts.get("name", b"").decode(errors="replace")
        return _checked_name(name, "The part `name`", MAX_NAME_LENGTH) or None

    def digest(self) -> str:
        """The same for the same content, whatever the boundary and the order of the parts."""
        if self.document:
            return _document_digest(self.document)
        files = [(file.part, file.filename, _file_digest(file.path)) for file in self.files]
        texts = [(part, "", hashlib.sha256(text).hexdigest()) for part, text in self.texts.items()]
        return json.dumps(sorted(files + texts))


@asynccontextmanager
async def receive_upload(request: Request, parts: Collection[str]) -> AsyncIterator[ReceivedUpload]:
    """Save the body for as long as the block runs. `parts` are the names that a form may use."""
    folder = Path(await run_in_threadpool(tempfile.mkdtemp, prefix=_FOLDER_PREFIX))
    try:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            yield await _save_form(request, parts, folder)
        else:
            yield await _save_document(request, folder / "body")
    finally:
        with anyio.CancelScope(shield=True):
            await run_in_threadpool(shutil.rmtree, folder, ignore_errors=True)


async def sweep_abandoned_uploads() -> None:
    """Keep deleting the folders that killed processes left. At a restart they are too young."""
    while True:
        await run_in_threadpool(_remove_abandoned_uploads)
        await anyio.sleep(_ABANDONED_SECONDS / 24)


def _remove_abandoned_uploads() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_FOLDER_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


async def _save_document(request: Request, path: Path) -> ReceivedUpload:
    async with await anyio.open_file(path, "wb") as file:
        opening = b""
        async for chunk in request.stream():
            opening = opening or chunk.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
            if opening not in b"{" and "json" not in request.headers.get("content-type", ""):
                raise HttpError(
                    415,
                    "unsupported_media_type",
                    "Send a JSON object, or files as multipart/form-data "
                    "(with curl: -F edges=@edges.csv -F labels=@labels.csv).",
                )
            await file.write(chunk)
    return ReceivedUpload(document=path)


async def _save_form(request: Request, parts: Collection[str], folder: Path) -> ReceivedUpload:
    received = ReceivedUpload()
    async with _whole_form(request) as form:
        for part, value in form.multi_items():
            if part not in parts:
                raise InvalidInputError(
                    "unknown_part",
                    f"There is no part named {part[:100]!r}. This route takes {', '.join(parts)}.",
                )
            if _left_blank(value):
                continue
            if part in FILE_PARTS:
                path = folder / str(len(received.files))
                received.files.append(await _save_file(part, value, path))
            elif part in received.texts:
                raise InvalidInputError("repeated_part", f"Send the part `{part}` only once.")
            else:
                received.texts[part] = await _read_text(part, value)
    return received


class _FormParser(MultiPartParser):
    """Starlette's parser silently drops a last part that was cut short."""

    ended = False

    def on_end(self) -> None:
        self.ended = True


@asynccontextmanager
async def _whole_form(request: Request) -> AsyncIterator[FormData]:
    parser = _FormParser(request.headers, request.stream(), max_fields=_MAX_TEXT_PARTS)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise HttpError(400, "malformed_request", error.message) from None
    try:
        if not parser.ended:
            raise HttpError(
                400, "malformed_request", "The form stops before its last boundary. Send it again."
            )
        yield form
    finally:
        await form.close()


def _left_blank(value: UploadFile | str) -> bool:
    """Browsers send a form's unfilled inputs too."""
    return not value if isinstance(value, str) else not (value.filename or value.size)


async def _save_file(part: Part, value: UploadFile | str, path: Path) -> SavedFile:
    if isinstance(value, str):
        raise InvalidInputError(
            "not_a_file",
            f"The part `{part}` came as text. Send it as a file (with curl: -F {part}=@PATH).",
        )
    filename = _checked_name(value.filename or part, f"The file name of `{part}`", 255)
    await run_in_threadpool(_copy, value.file, path)
    await value.close()
    return SavedFile(part, filename, path)


async def _read_text(part: str, value: UploadFile | str) -> bytes:
    if isinstance(value, str):
        return value.encode()
    text = await value.read(MIB + 1)
    if len(text) > MIB:
        raise HttpError(413, "body_too_large", f"The part `{part}` may hold up to {MIB:,} bytes.")
    return text


def _checked_name(name: str, what: str, max_length: int) -> str:
    if len(name) > max_length or "\0" in name:
        raise InvalidInputError(
            "invalid_name", f"{what} must have up to {max_length} characters, and no NUL."
        )
    return name


def _copy(source: IO[bytes], path: Path) -> None:
    with path.open("wb") as target:
        shutil.copyfileobj(source, target, MIB)


def _document_digest(path: Path) -> str:
    """A client that writes its JSON again may order and space it differently."""
    # Parsing a large document here would hold up other requests.
    if path.stat().st_size <= MIB:
        with suppress(ValueError, RecursionError):
            canonical = json.dumps(json.loads(path.read_bytes()), sort_keys=True)
            return hashlib.sha256(canonical.encode()).hexdigest()
    return _file_digest(path)


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
