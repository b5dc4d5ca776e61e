"""Text and time that mean the same on Postgres and SQLite."""

import re
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import DateTime, Dialect, Float, Text, TypeDecorator, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

# Postgres cannot hold NUL. U+FFFF, which Unicode sets aside for internal use, escapes it.
ESCAPES = {"\uffff": "\uffff1", "\0": "\uffff0"}
_ORIGINALS = {escape: original for original, escape in ESCAPES.items()}
_ESCAPE = re.compile("|".join(_ORIGINALS))
_ESCAPING = str.maketrans(ESCAPES)


class AnyText(TypeDecorator[str]):
    """Text from users, whatever characters it has."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.translate(_ESCAPING).encode(errors="replace").decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _ESCAPE.sub(lambda match: _ORIGINALS[match[0]], value)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no time zone, so a time without one is UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and _in_utc(value)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and _in_utc(value)


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        return (datetime.min if moment.year == 1 else datetime.max).replace(tzinfo=UTC)


class _Clock(FunctionElement[datetime]):
    type = Moment()
    inherit_cache = True


@compiles(_Clock, "postgresql")
def _postgres_clock(clock: _Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"statement_timestamp() + make_interval(secs => {seconds})"


@compiles(_Clock, "sqlite")
def _sqlite_clock(clock: _Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"strftime('%Y-%m-%d %H:%M:%f000', 'now', {seconds} || ' seconds')"


def now(plus_seconds: float = 0) -> FunctionElement[datetime]:
    """The database's clock, which every machine agrees on."""
    return _Clock(literal(plus_seconds, Float))
