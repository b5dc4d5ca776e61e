"""The other tables of a database, and the keys that join them to each other and to the nodes.

The rows of the target table are the dataset's nodes, and its columns are the dataset's views.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel, ConfigDict

from graphlabel.core.arrays import Ints
from graphlabel.core.data.columns import CategoryColumn, Column, TextColumn

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class RelatedTable:
    rows: int
    columns: tuple[Column, ...] = ()
    """As they were sent, without the table's own key and the columns of its links."""
    ids: Sequence[str] = ()
    """Each row's key, or none if the table has no key."""
    is_implied: bool = False
    """No such table was sent: its rows are the distinct values of a key column, in `ids`."""


@dataclass(frozen=True, eq=False)
class Link:
    """A foreign key. Either end may be the target table, and both may be one table."""

    source: str
    column: str
    """The source's key column. The names of several are joined by commas."""
    target: str
    rows: Ints
    """For each row of the source, the row of the target that it names, or NO_ROW."""

    @property
    def name(self) -> str:
        return f"{self.source}.{self.column}"


class RelatedTableShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    rows: int
    columns: int = 0
    text_columns: int = 0
    categories: int = 0
    """Over all its columns of categories."""


class LinkShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    source: str
    column: str
    target: str
    matched: int
    """The rows of the source that name a row of the target."""


class RelatedShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    target: str
    tables: tuple[RelatedTableShape, ...]
    links: tuple[LinkShape, ...]


@dataclass(frozen=True, eq=False)
class RelatedTables:
    target: str
    """The name of the table whose rows are the nodes."""
    tables: Mapping[str, RelatedTable]
    """Every table but that one. Their order, and that of the links, changes no result."""
    links: tuple[Link, ...]
    """No two have the same `name`."""

    def shape(self) -> RelatedShape:
        return RelatedShape(
            target=self.target,
            tables=tuple(
                RelatedTableShape(
                    name=name,
                    rows=table.rows,
                    columns=len(table.columns),
                    text_columns=sum(isinstance(each, TextColumn) for each in table.columns),
                    categories=sum(
                        len(each.categories)
                        for each in table.columns
                        if isinstance(each, CategoryColumn)
                    ),
                )
                for name, table in self.tables.items()
            ),
            links=tuple(
                LinkShape(
                    source=link.source,
                    column=link.column,
                    target=link.target,
                    matched=int(np.count_nonzero(link.rows != NO_ROW)),
                )
                for link in self.links
            ),
        )


@dataclass(frozen=True, eq=False)
class NewRelatedRows:
    """New rows of any table. Positions count a table's old rows first, and then its new ones."""

    tables: Mapping[str, RelatedTable] = field(default_factory=dict)
    """The new rows of the tables that have some, but for the target table's, which are nodes.

    They have the old table's columns, in order. Its categories come first among theirs.
    """
    links: Mapping[str, Ints] = field(default_factory=dict)
    """By `Link.name`: the row that each new row of the source names. Left out, all are NO_ROW."""
    adopted: Mapping[str, tuple[Ints, Ints]] = field(default_factory=dict)
    """By `Link.name`: old rows of the source that named no row, and the new rows that they name."""
