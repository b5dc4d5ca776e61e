"""The tables of a job, with any new rows after their own, and walks along their links.

A walk costs what it reaches. Only the first one down a link reads the whole link, to index it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse, to_dense
from graphlabel.core.data.columns import CategoryColumn, Column, NumberColumn, TextColumn
from graphlabel.core.data.dataset import View
from graphlabel.core.data.related import NO_ROW, NewRelatedRows, RelatedTables
from graphlabel.core.methods.auto.related.paths import Step

_WIDEST_MATRIX_OF_COLUMNS = 32


@dataclass(frozen=True, eq=False)
class Reached:
    """Pairs of a starting point and a row that it reaches, in the order of the starting points."""

    starts: int
    owners: Ints
    rows: Ints

    @classmethod
    def at(cls, rows: Ints) -> Self:
        return cls(len(rows), np.arange(len(rows), dtype=np.int32), rows)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.owners, minlength=self.starts)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        return self if kept.all() else type(self)(self.starts, self.owners[kept], self.rows[kept])

    def first(self, most: int) -> Self:
        """At most this many rows for each starting point."""
        firsts = np.cumsum(self.counts) - self.counts
        return self.only(np.arange(len(self.rows)) - firsts[self.owners] < most)

    def distinct(self) -> tuple[Ints, Self]:
        """The rows that are reached, in rising order, and the pairs with positions among those."""
        rows, positions = np.unique(self.rows, return_inverse=True)
        return rows, replace(self, rows=positions)

    def matrix(self, width: int) -> Sparse:
        """[starting points, width]: how often each reaches each row."""
        ends = self.owners.astype(np.int32, copy=False), self.rows.astype(np.int32, copy=False)
        return sparse.csr_array((np.ones(len(self.rows), np.float32), ends), (self.starts, width))

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.owners, values, self.starts), np.float64)

    def means(self, values: Floats) -> Floats:
        means: Floats = self.sums(values) / np.maximum(self.counts, 1)
        return means

    def extremes(self, operation: np.ufunc, values: Floats) -> Floats:
        """Each starting point's least or greatest value. Without any, 0."""
        found, has_rows = np.zeros(self.starts), self.counts > 0
        firsts = (np.cumsum(self.counts) - self.counts)[has_rows]
        found[has_rows] = operation.reduceat(values, firsts)
        return found


@dataclass(frozen=True, eq=False)
class _Children:
    """Rows, in the order of the rows that they name."""

    parents: Ints
    rows: Ints

    @classmethod
    def of(cls, rows: Ints, parents: Ints) -> Self:
        order = np.argsort(parents, kind="stable")
        return cls(parents[order].astype(np.int32), rows[order].astype(np.int32))

    def spans(self, parents: Ints) -> tuple[Ints, Ints]:
        parents = parents.astype(np.int32, copy=False)  # Or the search would convert the index.
        firsts = self.parents.searchsorted(parents)
        return firsts, self.parents.searchsorted(parents, "right") - firsts

    def below(self, reached: Reached, most: int | None) -> Reached:
        firsts, counts = self.spans(reached.rows)
        counts = counts if most is None else np.minimum(counts, most)
        places = np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return Reached(reached.starts, np.repeat(reached.owners, counts), self.rows[places])


@dataclass(frozen=True, eq=False)
class Database:
    target: str
    sizes: Mapping[str, int]
    """Each table's rows, without the new ones."""
    columns: Mapping[str, Mapping[str, Column]]
    links: Mapping[str, Ints]
    new: NewRelatedRows = field(default_factory=NewRelatedRows)
    new_columns: Mapping[str, Mapping[str, Column]] = field(default_factory=dict)
    _children: dict[str, _Children] = field(default_factory=dict)
    """Of the old rows, and shared with every grown copy."""

    @classmethod
    def of(cls, related: RelatedTables, views: Mapping[str, View], nodes: int) -> Self:
        tables = related.tables.items()
        return cls(
            related.target,
            {name: table.rows for name, table in tables} | {related.target: nodes},
            {name: _by_name(table.columns) for name, table in tables}
            | {related.target: _columns_of_nodes(views)},
            {link.name: link.rows for link in related.links},
        )

    def grown(self, new: NewRelatedRows, views: Mapping[str, View]) -> Self:
        """`views` hold the new rows of the target table."""
        columns = {name: _by_name(table.columns) for name, table in new.tables.items()}
        return replace(self, new=new, new_columns=columns | {self.target: _columns_of_nodes(views)})

    def walk(self, rows: Ints, steps: Sequence[Step], most: int | None = None) -> Reached:
        """With `most`, a step down takes about that many of a row's children: the first."""
        reached = Reached.at(rows)
        for step in steps:
            reached = (
                self._up(reached, step.link) if step.is_up else self._down(reached, step.link, most)
            )
        return reached

    def count_children(self, rows: Ints, link: str) -> Ints:
        return np.asarray(sum(index.spans(rows)[1] for index in self._indexes(link)))

    def numbers(self, table: str, column: str, rows: Ints) -> Floats:
        old, new = self.columns[table][column], self.new_columns.get(table, {}).get(column)
        assert isinstance(old, NumberColumn)
        return _pick(
            old.values, new.values if isinstance(new, NumberColumn) else None, rows, np.nan
        )

    def codes(self, table: str, column: str, rows: Ints) -> Ints:
        old, new = self.columns[table][column], self.new_columns.get(table, {}).get(column)
        assert isinstance(old, CategoryColumn)
        return _pick(old.codes, new.codes if isinstance(new, CategoryColumn) else None, rows, -1)

    def texts(self, table: str, column: str, rows: Ints) -> list[str]:
        old, new = self.columns[table][column], self.new_columns.get(table, {}).get(column)
        assert isinstance(old, TextColumn)
        size, more = self.sizes[table], new.texts if isinstance(new, TextColumn) else None
        return [
            old.texts[row] if row < size else more[row - size] if more else ""
            for row in rows.tolist()
        ]

    def vectors(self, table: str, column: str, rows: Ints) -> Floats:
        old, new = self.columns[table][column], self.new_columns.get(table, {}).get(column)
        assert isinstance(old, TextColumn)
        assert old.vectors is not None
        return _pick(old.vectors, new.vectors if isinstance(new, TextColumn) else None, rows, 0)

    def _up(self, reached: Reached, link: str) -> Reached:
        parents = _pick(self.links[link], self.new.links.get(link), reached.rows, NO_ROW)
        if link in self.new.adopted and len(self.new.adopted[link][0]):
            orphans, adopters = self.new.adopted[link]
            order = np.argsort(orphans)
            at = order[orphans.searchsorted(reached.rows, sorter=order).clip(max=len(order) - 1)]
            parents = np.where(orphans[at] == reached.rows, adopters[at], parents)
        return Reached(reached.starts, reached.owners, parents).only(parents != NO_ROW)

    def _down(self, reached: Reached, link: str, most: int | None) -> Reached:
        found = [index.below(reached, most) for index in self._indexes(link)]
        if len(found) == 1:
            return found[0]
        owners = np.concatenate([each.owners for each in found])
        order = np.argsort(owners, kind="stable")
        rows = np.concatenate([each.rows for each in found])
        return Reached(reached.starts, owners[order], rows[order])

    def _indexes(self, link: str) -> list[_Children]:
        old = self.links[link]
        if link not in self._children:
            self._children[link] = _Children.of(np.arange(len(old), dtype=np.int32), old)
        indexes = [self._children[link]]
        if link in self.new.adopted:
            indexes.append(_Children.of(*self.new.adopted[link]))
        if (parents := self.new.links.get(link)) is not None:
            indexes.append(_Children.of(len(old) + np.arange(len(parents)), parents))
        return indexes


def _pick(old: NDArray[Any], new: NDArray[Any] | None, rows: Ints, blank: float) -> NDArray[Any]:
    """Some rows of the old values followed by the new, without joining the two."""
    is_old = rows < len(old)
    if is_old.all():
        return old[rows]
    picked = np.full((len(rows), *old.shape[1:]), blank, old.dtype)
    picked[is_old] = old[rows[is_old]]
    if new is not None:
        picked[~is_old] = new[rows[~is_old] - len(old)]
    return picked


def _by_name(columns: Sequence[Column]) -> dict[str, Column]:
    return {column.name: column for column in sorted(columns, key=lambda column: column.name)}


def _columns_of_nodes(views: Mapping[str, View]) -> dict[str, Column]:
    """A table of plain numbers is stored as a matrix, whose columns have only positions."""
    columns: list[Column] = []
    for name, view in views.items():
        columns += view.columns
        if not view.columns and view.values.shape[1] <= _WIDEST_MATRIX_OF_COLUMNS:
            values = to_dense(view.values).astype(np.float64)
            values[view.missing] = np.nan
            columns += [NumberColumn(f"{name}[{at}]", "number", v) for at, v in enumerate(values.T)]
    return _by_name(columns)


@dataclass(frozen=True, eq=False)
class Walker:
    """Some nodes in a database. It remembers the last path, which is usually asked for again."""

    database: Database
    rows: Ints
    """The rows of the target table that hold the nodes' columns."""
    linked_rows: Ints
    """Those that have their links. The two differ for a stand-in."""
    _last: dict[tuple[Step, ...], Reached] = field(default_factory=dict)

    def along(self, steps: tuple[Step, ...]) -> Reached:
        if (reached := self._last.get(steps)) is None:
            reached = self.database.walk(self.linked_rows if steps else self.rows, steps)
            self._last.clear()
            self._last[steps] = reached
        return reached
