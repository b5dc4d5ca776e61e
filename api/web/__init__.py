"""The web page: static files that call the public API. See docs/interfaces/web.md."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware

_FOLDER = Path(__file__).resolve().parent
# The wheel puts examples/ beside api/, as it is in a checkout.
_EXAMPLE = _FOLDER.parents[1] / "examples" / "karate"

_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors")),
    # The browser then refuses to turn text into markup. charts.js has the default policy.
    "require-trusted-types-for 'script'",
    "trusted-types default",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    # Browsers keep the files but ask each time, so that an upgrade never mixes old and new ones.
    "Cache-Control": "no-cache",
}


class _PageFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS)
        return response


def add_web_page(app: FastAPI) -> None:
    files = _PageFiles(directory=_FOLDER / "static")

    async def page(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.add_route("/", page, include_in_schema=False)
    app.mount("/static/example", _PageFiles(directory=_EXAMPLE, check_dir=False))
    app.mount("/static", GZipMiddleware(files, compresslevel=3))
