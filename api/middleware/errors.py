"""Turns any exception, from a route or from the middleware inside this one, into a problem."""

import structlog
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphlabel.api.errors.problems import as_http_error

log = structlog.get_logger(__name__)


async def answer_with_problem(request: Request, error: Exception) -> Response:
    failure = as_http_error(error)
    structlog.contextvars.bind_contextvars(code=failure.code)
    if failure.status == 500:
        log.error("request failed", exc_info=error)
    if failure.status == 405 and (methods := _documented_methods(request)):
        failure.headers["Allow"] = ", ".join(methods)
    return failure.response()


def _documented_methods(request: Request) -> list[str]:
    """The router's own Allow header knows only the first route with this path."""
    path = getattr(request.scope.get("route"), "path", None)
    return sorted(map(str.upper, request.app.openapi()["paths"].get(path, ())))


class ProblemAnswers:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answering = False

        async def send_watched(message: Message) -> None:
            nonlocal answering
            answering = True
            await send(message)

        try:
            await self.app(scope, receive, send_watched)
        except Exception as error:
            # Half way through a download, only a broken connection can say that it failed.
            if answering or scope["type"] != "http":
                raise
            response = await answer_with_problem(Request(scope), error)
            await response(scope, receive, send)
