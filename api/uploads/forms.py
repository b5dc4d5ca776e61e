"""A multipart form, refused at the first part that is at fault."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fastapi import Request
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser

from graphlabel.api.errors.problems import HttpError
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import Limits

# Beside the files: names, options, a spec, and the inputs that a browser sends unfilled.
_OTHER_PARTS = 20


def too_large(what: str, setting: str, allowed: int) -> HttpError:
    return HttpError(
        413,
        "body_too_large",
        f"{what} may hold up to {allowed:,} bytes. Send less, or raise "
        f"GRAPHLABEL_{setting.upper()} on the server.",
    )


class _FormParser(MultiPartParser):
    # Each file stays in memory up to this size, and there may be many.
    spool_max_size = 64 << 10
    ended = False
    """Starlette's parser silently drops a last part that was cut short."""

    def __init__(
        self, request: Request, parts: Collection[str], limits: Limits, max_text_bytes: int
    ) -> None:
        super().__init__(
            request.headers,
            request.stream(),
            max_files=float("inf"),
            max_fields=_OTHER_PARTS,
            max_part_size=max_text_bytes,
        )
        self._parts, self._limits = parts, limits

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if (part := self._current_part.field_name) not in self._parts:
            raise InvalidInputError(
                "unknown_part",
                f"There is no part named {part[:100]!r}. "
                f"This route takes {', '.join(self._parts)}.",
            )
        if self._current_files > self._limits.max_files + _OTHER_PARTS:
            self._limits.check("files", self._current_files, "The upload")

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        part = self._current_part
        if part.file is None and len(part.data) + end - start > self.max_part_size:
            raise too_large(f"The part `{part.field_name}`", "max_json_bytes", self.max_part_size)
        super().on_part_data(data, start, end)

    def on_end(self) -> None:
        self.ended = True


@asynccontextmanager
async def whole_form(
    request: Request, parts: Collection[str], limits: Limits, max_text_bytes: int
) -> AsyncIterator[FormData]:
    parser = _FormParser(request, parts, limits, max_text_bytes)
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
