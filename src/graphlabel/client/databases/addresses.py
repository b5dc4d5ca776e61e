"""A database's URL, and what may be said of it without giving its password away."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, quote_plus

from sqlalchemy import URL, Engine, exc, make_url

from graphlabel.core.errors import InvalidInputError

_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|key|credential|odbc_connect", re.IGNORECASE)
_SECRET_IN_ODBC_STRING = re.compile(r"(?:pwd|password)\s*=\s*(\{.*?\}|[^;]*)", re.IGNORECASE)
# A password's own @ ends it too early, and one in a query is taken for the end of a password.
_MISPLACED_AT_SIGN = re.compile(r"://[^:/@]*:([^@]*@.*|[^@]*\?[^@]*=[^@]*)@", re.DOTALL)


@dataclass(frozen=True, repr=False)
class Address:
    url: URL
    engine: Engine | None = None
    """The caller's own, which is borrowed and left open."""

    @classmethod
    def of(cls, given: str | URL | Engine) -> Self:
        if isinstance(given, Engine):
            return cls(given.url, given)
        url = given if isinstance(given, URL) else _parsed(given)
        # Hosting services hand out postgres://, and psycopg is the driver that we install.
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        return cls(url)

    @property
    def name(self) -> str:
        named = " on ".join(filter(None, [self.url.database, self.url.host]))
        return named or self.url.get_backend_name()

    def without_secrets(self, text: str) -> str:
        """For what a driver says, which may quote anything that it was given."""
        secrets = [self.url.password, os.environ.get("PGPASSWORD")]
        for parameter, values in self.url.normalized_query.items():
            if _SECRET_PARAMETER.search(parameter):
                secrets += [*values, *_SECRET_IN_ODBC_STRING.findall(";".join(values))]
        spellings = {
            spelling
            for secret in map(str, filter(None, secrets))
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1])
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "***")
        return text


def _parsed(text: object) -> URL:
    """Its refusal has no cause, because SQLAlchemy's own errors quote parts of the URL."""
    if isinstance(text, str):
        with suppress(exc.ArgumentError, ValueError):
            url = make_url(text.strip())
            if url.get_backend_name() == "sqlite" or not _may_hold_a_password(url, text):
                return url
    raise InvalidInputError(
        "invalid_database_url",
        "A database's URL must look like postgresql://USER:PASSWORD@HOST/NAME or "
        "sqlite:///FILE. In a password or a query, write @ as %40 and ? as %3F.",
    )


def _may_hold_a_password(url: URL, text: str) -> bool:
    """Whether a piece of one may have ended up in a part that messages show."""
    shown = f"{url.host or ''}{url.database or ''}{url.username or ''}"
    return "=" in shown or bool(_MISPLACED_AT_SIGN.search(text))
