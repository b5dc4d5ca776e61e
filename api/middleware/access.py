"""Who may call what. This runs before a byte of the body is read."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from cachetools import TTLCache
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from graphlabel.api.conventions.deadline import Deadline
from graphlabel.api.errors.problems import HttpError
from graphlabel.settings import Settings
from graphlabel.store import ApiKey, Role, Store

# Long enough to spare most polls of a busy service a query, and too short for a person to notice
# after making or revoking a key.
REMEMBER_SECONDS = 0.1
ANONYMOUS = "anonymous"

_PUBLIC = re.compile(r"/(healthz|readyz|docs|openapi\.json|favicon\.ico|(docs/)?static/.*)?")
_PREDICT = re.compile(r"/v1/(jobs|projects)/[^/]+/predict")
_CREATE_A_KEY = "`graphlabel keys create --role write NAME` makes one."


def is_public(path: str) -> bool:
    return _PUBLIC.fullmatch(path) is not None


def key_name(request: Request) -> str:
    """Who is asking, as far as the service knows."""
    key: ApiKey | None = request.state.api_key
    return key.name if key else ANONYMOUS


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class _Standing(NamedTuple):
    key: ApiKey | None
    keys_exist: bool


class AccessControl:
    """Asks for a key, unless none was ever made and both ends are on this machine."""

    def __init__(self, app: ASGIApp, settings: Settings, store: Store, bound_host: str) -> None:
        self.app = app
        self.keys = store.keys
        self.deadline = Deadline("database")
        self.recent: TTLCache[str, _Standing] = TTLCache(100, REMEMBER_SECONDS)
        self.bound_to_loopback = is_loopback(bound_host)
        self.allowed_hosts = {_hostname(host) for host in settings.allowed_hosts}
        self.allowed_origins = set(settings.cors_origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            if not is_public(path):
                await self._authorize(scope, path)
        await self.app(scope, receive, send)

    async def _authorize(self, scope: Scope, path: str) -> None:
        headers = Headers(scope=scope)
        scheme, _, key = headers.get("authorization", "").partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        standing = self.recent.get(key)
        if standing is None:
            standing = self.recent[key] = await self.deadline.run(lambda: self._look_up(key))
        scope.setdefault("state", {})["api_key"] = standing.key
        if standing.key:
            _check_role(standing.key.role, scope["method"], path)
        elif self._is_local(scope) and not standing.keys_exist:
            self._check_browser(headers)
        elif key:
            raise _unauthorized("invalid_key", f"This key is unknown or revoked. {_CREATE_A_KEY}")
        else:
            raise _unauthorized(
                "missing_key", f"Send an API key as `Authorization: Bearer KEY`. {_CREATE_A_KEY}"
            )

    def _look_up(self, key: str) -> _Standing:
        known = self.keys.authenticate(key) if key else None
        return _Standing(known, True) if known else _Standing(None, self.keys.any_created())

    def _is_local(self, scope: Scope) -> bool:
        # Behind a proxy on this machine, uvicorn reports the address in X-Forwarded-For.
        client = scope.get("client")
        return self.bound_to_loopback and client is not None and is_loopback(client[0])

    def _check_browser(self, headers: Headers) -> None:
        """A web page elsewhere can make a browser call loopback, by its own name or by ours."""
        host = headers.get("host", "").lower()
        name = _hostname(host)
        if not is_loopback(name) and name not in self.allowed_hosts:
            raise HttpError(
                403,
                "forbidden_host",
                "With no API key, this service answers only as localhost. Use that name, add "
                f"yours to GRAPHLABEL_ALLOWED_HOSTS, or use a key: {_CREATE_A_KEY}",
            )
        origin = headers.get("origin")
        if origin not in {None, f"http://{host}", f"https://{host}"} | self.allowed_origins:
            raise HttpError(
                403,
                "forbidden_origin",
                "With no API key, this service refuses requests from other sites' pages. Add the "
                f"site to GRAPHLABEL_CORS_ORIGINS, or use a key: {_CREATE_A_KEY}",
            )


def _check_role(role: Role, method: str, path: str) -> None:
    only_reads = method in {"GET", "HEAD", "OPTIONS"} or _PREDICT.fullmatch(path)
    if role is not Role.WRITE and not only_reads:
        raise HttpError(403, "read_only_key", f"This needs a key that may write. {_CREATE_A_KEY}")


def _unauthorized(code: str, detail: str) -> HttpError:
    return HttpError(401, code, detail, {"WWW-Authenticate": "Bearer"})


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
