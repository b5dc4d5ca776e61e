"""The limit on a request's URL and headers, which uvicorn would otherwise collect without end."""

from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from graphlabel.api.errors.problems import HttpError

# httptools keeps positions in a URL in sixteen bits.
_MOST_URL_BYTES = 65_535


def protocol_with_head_limit(max_bytes: int) -> type[HttpToolsProtocol]:
    """For uvicorn's `http`. The application never sees a request whose head is unfinished."""

    class Protocol(HttpToolsProtocol):
        _head_bytes: int | None = None
        """None except while a head is arriving."""

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._head_bytes = 0

        def data_received(self, data: bytes) -> None:
            if self._head_bytes is not None and self._head_bytes > max_bytes:
                return self.send_400_response("")
            super().data_received(data)
            if self._head_bytes is not None:
                self._head_bytes += len(data)
            return None

        def on_headers_complete(self) -> None:
            self._head_bytes = len(self.url) + sum(len(b": ".join(each)) for each in self.headers)
            if self._head_bytes > max_bytes:
                raise ValueError("The parser turns this into a call of `send_400_response`.")
            self._head_bytes = None
            super().on_headers_complete()

        def send_400_response(self, msg: str) -> None:
            response = self._refusal().response()
            status = HTTPStatus(response.status_code)
            lines = [f"HTTP/1.1 {status.value} {status.phrase}".encode(), b"connection: close"]
            lines += [b": ".join(header) for header in response.raw_headers]
            self.transport.write(b"\r\n".join([*lines, b"", response.body]))
            self.transport.close()

        def _refusal(self) -> HttpError:
            if len(getattr(self, "url", b"")) > _MOST_URL_BYTES:
                detail = f"A URL may have up to {_MOST_URL_BYTES:,} bytes. Ask for less at a time."
                return HttpError(414, "url_too_long", detail)
            if (self._head_bytes or 0) > max_bytes:
                return HttpError(
                    431,
                    "headers_too_large",
                    f"The URL and headers are over the limit of {max_bytes:,} bytes. Send less, "
                    "or raise GRAPHLABEL_MAX_HEADER_BYTES on the server.",
                )
            return HttpError(400, "malformed_request", "This is not a valid HTTP request.")

    return Protocol
