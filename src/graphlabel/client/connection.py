"""HTTP to one service: the key, retries, and refusals as exceptions."""

import random
import time
import uuid
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from itertools import count
from typing import IO, Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from graphlabel.client.errors import ApiError, UnreachableError
from graphlabel.core.errors import InvalidInputError, Notice

Model = TypeVar("Model", bound=BaseModel)

_WORTH_RETRYING = {429, 502, 503, 504}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5
# An address that has never answered is more often wrong than restarting.
_FIRST_CONTACT_SECONDS = 3
_TIMEOUT = httpx.Timeout(30, connect=10)
# The service may parse an upload for half an hour, and load a large model for minutes.
LONG_TIMEOUT = httpx.Timeout(35 * 60, connect=10, write=120)


def resource_path(collection: str, resource_id: str) -> str:
    """An id is one step of the path, whatever it holds."""
    return f"/v1/{collection}/{quote(resource_id or ' ', safe='').replace('.', '%2E')}"


def new_idempotency_key() -> dict[str, str]:
    """With this header, the service acts on a POST once, however often it arrives."""
    return {"Idempotency-Key": str(uuid.uuid4())}


class Connection:
    def __init__(self, url: str, api_key: str | None, retry_seconds: float) -> None:
        address = _address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._retry_seconds = retry_seconds
        self._has_answered = False
        self._http = httpx.Client(
            base_url=address,
            headers=_authorization(api_key),
            # A proxy from the environment cannot reach this machine's loopback.
            trust_env=address.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def fetch(self, model: type[Model], method: str, path: str, **request: Any) -> Model:
        response = self.send(method, path, **request)
        try:
            return model.model_validate_json(response.content)
        except ValidationError as error:
            raise self._unexpected(response) from error

    def send(
        self,
        method: str,
        path: str,
        *,
        into: IO[bytes] | None = None,
        retry_seconds: float | None = None,
        **request: Any,
    ) -> httpx.Response:
        """Repeat the request until it is answered for good. A body of rows is written `into`."""
        patience = self._retry_seconds if retry_seconds is None else retry_seconds
        failing_since = None
        for attempt, pause in enumerate(_pauses()):
            try:
                response = self._send_once(method, path, into, request)
            except httpx.RequestError as error:
                failure: Exception = self._unreachable(error)
                never_met = isinstance(error, httpx.ConnectError) and not self._has_answered
                limit = min(patience, _FIRST_CONTACT_SECONDS) if never_met else patience
            else:
                # An earlier attempt may have done the deleting, and lost its answer.
                is_gone = method == "DELETE" and attempt and response.status_code == 404
                if response.is_success or is_gone:
                    return response
                failure, limit = self._refusal(response), patience
                if response.status_code not in _WORTH_RETRYING:
                    break
                pause = max(pause, retry_after(response.headers))
            failing_since = failing_since or time.monotonic()
            if time.monotonic() + pause > failing_since + limit:
                break
            time.sleep(pause)
        raise failure

    def _send_once(
        self, method: str, path: str, into: IO[bytes] | None, request: dict[str, Any]
    ) -> httpx.Response:
        timeout = LONG_TIMEOUT if request.keys() & {"files", "content"} else _TIMEOUT
        request = {"timeout": timeout, **request}
        with self._http.stream(method, path, **request) as response:
            self._has_answered = True
            if into is None or response.status_code != 200:
                response.read()
            else:
                into.seek(0)
                into.truncate()
                into.writelines(response.iter_bytes())
        return response

    def _unreachable(self, cause: httpx.RequestError) -> UnreachableError:
        error = UnreachableError(
            "unreachable",
            f"No answer from {self.url}: {str(cause).rstrip('.') or type(cause).__name__}. "
            "Check the address, and that `graphlabel serve` is running there.",
        )
        error.__cause__ = cause
        return error

    def _refusal(self, response: httpx.Response) -> ApiError:
        try:
            problem = Notice.model_validate_json(response.content)
        except ValidationError:
            return self._unexpected(response)
        return _api_error(response, problem.code, problem.detail)

    def _unexpected(self, response: httpx.Response) -> ApiError:
        moved = f" to {response.headers['location']}" if response.has_redirect_location else ""
        return _api_error(
            response,
            "unexpected_answer",
            f"{self.url} answered {response.status_code} {response.reason_phrase}{moved}, and not "
            "as graphlabel does. Check the address, and any proxy in front of the service.",
        )


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that an answer asks us to wait. A proxy may give a date instead."""
    value = headers.get("retry-after", "").strip()
    try:
        if value.isdecimal():
            return float(value)
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return 0


def _pauses() -> Iterator[float]:
    """Doubling, and uneven so that many clients do not return together."""
    for attempt in count():
        yield min(_FIRST_PAUSE * 2 ** min(attempt, 10), _LONGEST_PAUSE) * random.uniform(0.5, 1)


def _api_error(response: httpx.Response, code: str, detail: str) -> ApiError:
    error = ApiError(code, detail)
    error.status, error.request_id = response.status_code, response.headers.get("x-request-id")
    return error


def _address(url: str) -> httpx.URL:
    refusal = InvalidInputError(
        "invalid_url", "The service's address must look like http://HOST:PORT or https://HOST."
    )
    try:
        address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
    except httpx.InvalidURL:
        raise refusal from None
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise refusal
    return address


def _authorization(api_key: str | None) -> dict[str, str]:
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidInputError("invalid_key", "The API key holds a character that no key has.")
    return {"Authorization": f"Bearer {key}"} if key else {}
