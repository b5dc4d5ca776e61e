"""What no route takes: a NUL in the URL, or a body past the limit, counted as it arrives."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphlabel.api.errors.problems import HttpError


class RequestLimits:
    """Starlette's own body limit answers in plain text, and cannot name the setting to change."""

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self.app = app
        self.max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise HttpError(400, "malformed_request", "The URL holds a NUL (%00). Leave it out.")
        self._check(int(Headers(scope=scope).get("content-length", 0)))
        received = 0

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        return await self.app(scope, receive_counted, send)

    def _check(self, size: int) -> None:
        if size > self.max_bytes:
            raise HttpError(
                413,
                "body_too_large",
                f"The request's body is over the limit of {self.max_bytes:,} bytes. Gzip the "
                "files, send Parquet, or raise GRAPHLABEL_MAX_UPLOAD_BYTES on the server.",
            )
