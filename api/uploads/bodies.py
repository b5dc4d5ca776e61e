"""Request bodies: small JSON in memory, and uploads (JSON or multipart) in a temporary folder."""

import hashlib
import json
import shutil
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, get_args

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import RootModel
from starlette.datastructures import UploadFile

from graphlabel.api.errors.problems import HttpError
from graphlabel.api.errors.validation import Model, parse_json, parse_spec_json
from graphlabel.api.uploads.forms import too_large, whole_form
from graphlabel.api.uploads.parsing import SavedFile
from graphlabel.api.uploads.scratch import scratch_folder
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec
from graphlabel.ingest import ANY_PART, Limits, Options, Part, Reviewer, SentPart

MIB = 1 << 20
MAX_NAME_LENGTH = 200
FILE_PARTS: tuple[Part, ...] = get_args(Part)
_SENT_PARTS: tuple[SentPart, ...] = (*FILE_PARTS, ANY_PART)


async def read_json(request: Request, model: type[Model]) -> Model:
    """A small body as JSON, whatever its Content-Type says: `curl -d` alone gets that wrong."""
    text = await read_bytes(request, "max_json_bytes")
    return await run_in_threadpool(parse_json, model, text, limits=request.app.state.service.limits)


async def read_optional_json(request: Request, model: type[Model]) -> Model:
    """The same for a model whose fields all have defaults, so that the body may be empty."""
    text = (await read_bytes(request, "max_json_bytes")).strip() or b"{}"
    return await run_in_threadpool(parse_json, model, text, limits=request.app.state.service.limits)


async def read_bytes(
    request: Request, setting: Literal["max_json_bytes", "max_predict_bytes"]
) -> bytes:
    """The whole body, which is refused as soon as it is known to be past that setting."""
    allowed = getattr(request.app.state.settings, setting)
    if int(request.headers.get("content-length", 0)) > allowed:
        raise too_large("This route's body", setting, allowed)
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        if (size := size + len(chunk)) > allowed:
            raise too_large("This route's body", setting, allowed)
    return b"".join(chunks)


@dataclass
class ReceivedUpload:
    """An upload. Either `document` holds its JSON, or the other fields hold its parts."""

    limits: Limits
    max_json_bytes: int
    document: Path | None = None
    files: list[SavedFile] = field(default_factory=list)
    texts: dict[str, bytes] = field(default_factory=dict)

    @property
    def is_light(self) -> bool:
        paths = [self.document] if self.document else [file.path for file in self.files]
        return sum(path.stat().st_size for path in paths) <= MIB

    async def options(self) -> Options:
        text = self.texts.get("options", b"{}")
        return await run_in_threadpool(parse_json, Options, text, "options", self.limits)

    async def spec(self) -> Spec:
        return await run_in_threadpool(parse_spec_json, self.texts.get("spec", b"{}"), self.limits)

    def reviewer(self) -> str | None:
        if "reviewer" not in self.texts:
            return None
        name = json.dumps(self.texts["reviewer"].decode(errors="replace")).encode()
        return parse_json(RootModel[Reviewer], name, "reviewer").root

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
    state = request.app.state
    received = ReceivedUpload(state.service.limits, state.settings.max_json_bytes)
    async with scratch_folder() as folder:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            await _save_form(request, parts, folder, received)
        else:
            received.document = await _save_document(request, folder / "body", received.limits)
        yield received


async def _save_document(request: Request, path: Path, limits: Limits) -> Path:
    declared, size = int(request.headers.get("content-length", 0)), 0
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
            size += len(chunk)
            limits.check("document_bytes", max(size, declared), "The JSON body")
            await file.write(chunk)
    return path


async def _save_form(
    request: Request, parts: Collection[str], folder: Path, received: ReceivedUpload
) -> None:
    async with whole_form(request, parts, received.limits, received.max_json_bytes) as form:
        for part, value in form.multi_items():
            if _left_blank(value):
                continue
            if part in _SENT_PARTS:
                path = folder / str(len(received.files))
                received.files.append(await _save_file(part, value, path))
            elif part in received.texts:
                raise InvalidInputError("repeated_part", f"Send the part `{part}` only once.")
            else:
                received.texts[part] = await _read_text(part, value, received.max_json_bytes)


def _left_blank(value: UploadFile | str) -> bool:
    """Browsers send a form's unfilled inputs too."""
    return not value if isinstance(value, str) else not (value.filename or value.size)


async def _save_file(part: SentPart, value: UploadFile | str, path: Path) -> SavedFile:
    if isinstance(value, str):
        raise InvalidInputError(
            "not_a_file",
            f"The part `{part}` came as text. Send it as a file (with curl: -F {part}=@PATH).",
        )
    filename = _checked_name(value.filename or part, f"The file name of `{part}`", 255)
    await run_in_threadpool(_copy, value.file, path)
    await value.close()
    return SavedFile(part, filename, path)


async def _read_text(part: str, value: UploadFile | str, max_bytes: int) -> bytes:
    if isinstance(value, str):
        return value.encode()
    text = await value.read(max_bytes + 1)
    if len(text) > max_bytes:
        raise too_large(f"The part `{part}`", "max_json_bytes", max_bytes)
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
