"""The tables of a user's database, by the names that a dataset knows them by."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from difflib import get_close_matches
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from graphlabel.core.errors import InvalidInputError, list_names

WRITTEN_AT = "graphlabel_written_at"
"""A column of each table of labels that we write, by which we know it again."""

# Tables whose rows belong to another: partitions, and what SQLite's extensions keep for themselves.
_PIECES = {
    "postgresql": "SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
    "WHERE relispartition AND nspname = :schema",
    "sqlite": "SELECT name FROM pragma_table_list "
    "WHERE type IN ('virtual', 'shadow') AND schema = :schema",
}


class Place(NamedTuple):
    schema: str | None
    table: str

    def with_columns(self, names: Iterable[str]) -> sa.TableClause:
        """They have no types, so that values pass to and from the driver as they are."""
        return sa.table(self.table, *map(sa.column, names), schema=self.schema)


class ForeignKey(NamedTuple):
    columns: list[str]
    to: Place
    to_columns: list[str]


class Catalog:
    def __init__(self, connection: sa.Connection, schemas: Sequence[str]) -> None:
        self._connection = connection
        self._inspector = sa.inspect(connection)
        default = self._inspector.default_schema_name
        named: list[str | None] = [self.schema_named(name) for name in schemas]
        self.schemas = named or [default]
        self.tables = {
            self.name_of(place): place for each in self.schemas for place in self._tables_in(each)
        }

    def schema_named(self, name: str) -> str:
        return find_name(name, self._inspector.get_schema_names(), "schema")

    def name_of(self, place: Place) -> str:
        return place.table if place.schema == self.schemas[0] else f"{place.schema}.{place.table}"

    def views(self) -> dict[str, Place]:
        places = []
        for schema in self.schemas:
            places += [Place(schema, name) for name in self._inspector.get_view_names(schema)]
            with suppress(NotImplementedError):
                stored = self._inspector.get_materialized_view_names(schema)
                places += [Place(schema, name) for name in stored]
        return {self.name_of(place): place for place in places}

    def existing(self, place: Place) -> Place | None:
        """The table or view of that name, which to most databases is the same in any case."""
        if not self._inspector.has_table(place.table, place.schema):
            return None
        name = closest_spelling(place.table, self._inspector.get_table_names(place.schema))
        ignores_case = self._connection.dialect.name != "postgresql"
        return Place(place.schema, name) if name and ignores_case else place

    def columns(self, place: Place) -> dict[str, TypeEngine[Any]]:
        with _quietly():
            found = self._inspector.get_columns(place.table, place.schema)
        return {column["name"]: column["type"] for column in found}

    def declared_types(self, place: Place) -> dict[str, str]:
        """In the database's own words, for those where SQLAlchemy's would lose something."""
        quote = self._connection.dialect.identifier_preparer.quote
        statement = {
            "sqlite": "SELECT name, type FROM pragma_table_xinfo(:table, :schema)",
            "postgresql": "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            "WHERE attrelid = to_regclass(:quoted) AND attnum > 0 AND NOT attisdropped",
        }.get(self._connection.dialect.name)
        if statement is None:
            return {}
        quoted = ".".join(quote(name).replace("%%", "%") for name in place if name)
        rows = self._connection.execute(sa.text(statement), place._asdict() | {"quoted": quoted})
        return {row[0]: row[1] for row in rows}

    def primary_key(self, place: Place) -> list[str]:
        return self._inspector.get_pk_constraint(place.table, place.schema)["constrained_columns"]

    def foreign_keys(self, place: Place) -> list[ForeignKey]:
        with _quietly():
            keys = self._inspector.get_foreign_keys(place.table, place.schema)
        default = self._inspector.default_schema_name
        return [
            ForeignKey(
                key["constrained_columns"],
                Place(key["referred_schema"] or default, key["referred_table"]),
                key["referred_columns"],
            )
            for key in keys
        ]

    def holds_our_labels(self, place: Place) -> bool:
        return WRITTEN_AT in self.columns(place)

    def tables_referring_to(self, place: Place) -> list[str]:
        return [
            name
            for name, other in self.tables.items()
            if other != place and any(key.to == place for key in self.foreign_keys(other))
        ]

    def is_view(self, place: Place) -> bool:
        return place.table not in self._inspector.get_table_names(place.schema)

    def is_piece(self, place: Place) -> bool:
        return place.table in self._pieces_in(place.schema)

    def _tables_in(self, schema: str | None) -> list[Place]:
        names = set(self._inspector.get_table_names(schema)) - self._pieces_in(schema)
        return [Place(schema, name) for name in sorted(names)]

    def _pieces_in(self, schema: str | None) -> set[str]:
        dialect = self._connection.dialect
        is_old_sqlite = dialect.name == "sqlite" and (dialect.server_version_info or ()) < (3, 37)
        if dialect.name not in _PIECES or is_old_sqlite:
            return set()
        return set(self._connection.scalars(sa.text(_PIECES[dialect.name]), {"schema": schema}))


def _quietly() -> AbstractContextManager[None]:
    """SQLAlchemy warns of types and names that it cannot model, and we copy those all the same."""
    return warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning)


def closest_spelling(name: str, known: Iterable[str]) -> str | None:
    """The name itself, or else one that differs from it only in case."""
    alike = [each for each in known if each.casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def find_name(name: str, known: Iterable[str], kind: str) -> str:
    names = list(known)
    if (found := closest_spelling(name, names)) is not None:
        return found
    nearest = get_close_matches(name, names, n=6, cutoff=0)
    others = f"It has {list_names(nearest)}." if nearest else "It has none."
    raise InvalidInputError(f"unknown_{kind}", f"The database has no {kind} {name!r}. {others}")
