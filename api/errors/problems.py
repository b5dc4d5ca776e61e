"""Every failure as an RFC 9457 problem, with a stable `code`."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from graphlabel.api.errors.validation import describe_faults
from graphlabel.core.errors import GraphLabelError, InvalidInputError
from graphlabel.core.text.encoder import EncoderUnavailableError
from graphlabel.store import (
    ConflictError,
    NotFoundError,
    QueueFullError,
    StorageFullError,
    UnavailableError,
)
from graphlabel.store.errors import SetupError, is_out_of_room

MEDIA_TYPE = "application/problem+json"

_STATUSES = {
    InvalidInputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    EncoderUnavailableError: 409,
    QueueFullError: 429,
    UnavailableError: 503,
    SetupError: 503,
    StorageFullError: 507,
}
_RETRY_SECONDS = {429: 5, 503: 2}
_ROUTING_FAULTS = {
    404: ("not_found", "There is no such route. /docs lists them all."),
    405: ("method_not_allowed", "This route does not take that method. /docs lists those it does."),
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(description="The status in words.")
    status: int
    code: str = Field(description="A stable name for this kind of failure.")
    detail: str = Field(description="The cause, and what to do about it.")


class HttpError(GraphLabelError):
    """A refusal that only makes sense over HTTP."""

    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(code, detail)
        self.status = status
        self.headers = dict(headers or {})
        if status in _RETRY_SECONDS:
            self.headers["Retry-After"] = str(_RETRY_SECONDS[status])

    def response(self) -> Response:
        title = HTTPStatus(self.status).phrase
        problem = Problem(title=title, status=self.status, code=self.code, detail=self.detail)
        # `json` writes any text, even a lone surrogate that the detail quotes from the input.
        return Response(json.dumps(problem.model_dump()), self.status, self.headers, MEDIA_TYPE)


def as_http_error(error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case GraphLabelError():
            statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
            return HttpError(next(statuses, 500), error.code, error.detail)
        case RequestValidationError():
            return HttpError(422, "invalid_request", describe_faults(error.errors()))
        case HTTPException(status_code=status):
            code, detail = _ROUTING_FAULTS.get(status, ("malformed_request", error.detail))
            return HttpError(status, code, detail, error.headers)
        case ClientDisconnect():
            return HttpError(400, "malformed_request", "The body ended early. Send it again.")
        case OSError() if is_out_of_room(error):
            return HttpError(
                507,
                "storage_full",
                "The server's temporary folder has no room left. Add space, and try again.",
            )
    return HttpError(
        500,
        "internal_error",
        "The service failed. Its log has the cause, under this answer's X-Request-ID.",
    )
