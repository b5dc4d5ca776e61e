"""Keyset paging: a cursor is the key of the first item that the page did not hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import BigInteger, Column, Row, Select, literal

from graphlabel.core.errors import InvalidInputError
from graphlabel.store.sql.database import Database

Item = TypeVar("Item")
DEFAULT_LIMIT = 100


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next_cursor: str | None


def parse_cursor(cursor: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", cursor):
        raise invalid_cursor()
    return int(cursor)


def invalid_cursor() -> InvalidInputError:
    return InvalidInputError(
        "invalid_cursor",
        "`cursor` must be the `next_cursor` of an earlier page, sorted as this one is.",
    )


def matching(query: Select[Any], wanted: dict[Column[Any], object]) -> Select[Any]:
    """Keep the rows that have each wanted value. None matches anything."""
    return query.where(*(column == value for column, value in wanted.items() if value is not None))


def fetch_page(
    database: Database,
    query: Select[Any],
    key: Column[int],
    to_item: Callable[[Row[Any]], Item],
    *,
    limit: int,
    cursor: str | None,
    newest_first: bool,
) -> Page[Item]:
    if cursor is not None:
        start = literal(parse_cursor(cursor), BigInteger)
        query = query.where(key <= start if newest_first else key >= start)
    query = query.order_by(key.desc() if newest_first else key).limit(limit + 1)
    with database.read() as connection:
        rows = connection.execute(query).all()
    next_cursor = str(rows[limit]._mapping[key]) if len(rows) > limit else None
    return Page([to_item(row) for row in rows[:limit]], next_cursor)
