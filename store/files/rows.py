"""Rows that are filtered and sorted, as a page, a count or a stream. Few are in memory at once."""

import re
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from graphlabel.core.arrays import Floats, Ints
from graphlabel.store.files.folder import BATCH_ROWS
from graphlabel.store.files.row_sources import (
    CELLS_PER_BATCH,
    Read,
    RowSource,
    in_steps,
    plain_type,
    read_in_any_order,
    with_columns,
)
from graphlabel.store.files.tag_lists import TAG_LIST, as_lists, list_columns
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, invalid_cursor, parse_cursor

Condition = Callable[[pa.RecordBatch], pa.BooleanArray]

_SORTED_CURSOR = re.compile(r"([0-9]{1,18})_(-?[0-9]{1,20}(?:\.[0-9]{1,20})?(?:e-[0-9]+)?|inf)")
# Sorted rows lie all over their files, so each helping of them costs a pass over those files.
_BYTES_PER_PASS = 2**24


def rounded(probabilities: Floats) -> Floats:
    """Eight decimals tell float32 values near 1 apart, and print without noise."""
    return probabilities.astype(np.float64).round(8)


@dataclass(frozen=True)
class Order:
    """By a column of numbers. Ties keep the order of their positions, and nulls come last."""

    column: str
    descending: bool = False
    source: RowSource | None = None
    """Where the column is, if not among the rows' own."""


@dataclass(frozen=True)
class Rows:
    source: RowSource
    conditions: Sequence[Condition] = ()
    order: Order | None = None
    objects: Mapping[str, RowSource | None] = field(default_factory=dict)
    """More columns, each an object of another source's columns. Only rows that are shown read
    them. None is an object with nothing in it."""
    hidden: Collection[str] = ()
    """Columns that only the conditions and the order see."""
    leading: Sequence[str] = ()
    """Columns that go before all others, if there are such."""
    separator: str | None = None
    """Set if labels are joined tags. Each column of them is then also shown as lists."""

    @cached_property
    def schema(self) -> pa.Schema:
        own = [each for each in _plain_fields(self.source) if each.name not in self.hidden]
        own += [(name, TAG_LIST) for name in self._list_columns.values()]
        objects = [(name, pa.struct(_plain_fields(each))) for name, each in self.objects.items()]
        types = {each.name: each.type for each in pa.schema(own + objects)}
        return pa.schema({name: types[name] for name in self.leading if name in types} | types)

    @cached_property
    def _list_columns(self) -> dict[str, str]:
        shown = (name for name in self.source.schema.names if name not in self.hidden)
        return list_columns(shown) if self.separator else {}

    @cached_property
    def width(self) -> int:
        """The cells in a row."""
        return sum(max(1, each.type.num_fields) for each in self.schema)

    def count(self) -> int:
        if not self.conditions:
            return self.source.size
        return sum(len(positions) for positions, _ in self._matches(0))

    def page(self, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[dict[str, Any]]:
        if self.order is None:
            positions, next_cursor = self._next_in_place(limit, cursor)
        else:
            positions, next_cursor = self._next_in_order(self.order, limit, cursor)
        if not len(positions):
            return Page([], next_cursor)
        with self._presenting() as present:
            return Page(read_in_any_order(present, positions).to_pylist(), next_cursor)

    def batches(self) -> Iterator[pa.RecordBatch]:
        step = max(1, min(BATCH_ROWS, CELLS_PER_BATCH // self.width))
        with self._presenting() as present:
            if self.order is None:
                for positions, _ in self._matches(0):
                    yield from map(present, in_steps(positions, step))
                return
            positions, keys = self._keys(self.order)
            left, helping = positions[np.argsort(keys, kind="stable")], step
            while len(left):
                rows, left = read_in_any_order(present, left[:helping]), left[helping:]
                helping = max(step, _BYTES_PER_PASS * len(rows) // rows.nbytes)
                yield from (rows.slice(first, step) for first in range(0, len(rows), step))

    def _matches(self, start: int) -> Generator[tuple[Ints, pa.RecordBatch | None], None, None]:
        """The positions that pass from `start` on, a batch at a time, with any keys to sort by."""
        size, order = self.source.size, self.order
        sorted_by = [order.column] if order and order.source is None else []
        with self.source.open() as read:
            for first in range(start - start % BATCH_ROWS, size, BATCH_ROWS):
                positions = np.arange(max(first, start), min(first + BATCH_ROWS, size))
                if not len(positions):
                    return
                if not self.conditions and not sorted_by:
                    yield positions, None
                    continue
                rows, keep = read(positions), np.ones(len(positions), bool)
                for condition in self.conditions:
                    if keep.any():
                        keep &= condition(rows).fill_null(False).to_numpy(zero_copy_only=False)
                if keep.any():
                    yield (
                        positions[keep],
                        rows.select(sorted_by).filter(keep) if sorted_by else None,
                    )

    def _keys(self, order: Order) -> tuple[Ints, NDArray[np.float64]]:
        """The position of every row that passes, and a key for it that sorts in rising order."""
        positions: list[Ints] = [np.empty(0, np.int64)]
        columns = [np.empty(0)]
        with (order.source or self.source).only(order.column).open() as read:
            for matches, rows in self._matches(0):
                column = (read(matches) if rows is None else rows)[order.column]
                positions.append(matches)
                columns.append(column.to_numpy(zero_copy_only=False))
        keys = np.concatenate(columns) * (-1 if order.descending else 1)
        keys[np.isnan(keys)] = np.inf
        return np.concatenate(positions), keys

    def _next_in_place(self, limit: int, cursor: str | None) -> tuple[Ints, str | None]:
        found: Ints = np.empty(0, np.int64)
        with closing(self._matches(0 if cursor is None else parse_cursor(cursor))) as matches:
            for positions, _ in matches:
                found = np.r_[found, positions[: limit + 1]]
                if len(found) > limit:
                    return found[:limit], str(found[limit])
        return found, None

    def _next_in_order(
        self, order: Order, limit: int, cursor: str | None
    ) -> tuple[Ints, str | None]:
        """The cursor holds its row's key, so it keeps its place even if that row changes."""
        start = None if cursor is None else _SORTED_CURSOR.fullmatch(cursor)
        if cursor is not None and start is None:
            raise invalid_cursor()
        positions, keys = self._keys(order)
        if start:
            position, key = int(start[1]), float(start[2])
            is_left = (keys > key) | ((keys == key) & (positions >= position))
            positions, keys = positions[is_left], keys[is_left]
        if len(keys) <= limit:
            return positions[np.argsort(keys, kind="stable")], None
        near = np.flatnonzero(keys <= np.partition(keys, limit)[limit])
        first = near[np.argsort(keys[near], kind="stable")[: limit + 1]]
        return positions[first[:-1]], f"{positions[first[-1]]}_{float(keys[first[-1]])!r}"

    @contextmanager
    def _presenting(self) -> Iterator[Read]:
        def present(positions: Ints) -> pa.RecordBatch:
            objects = {
                name: pa.repeat(pa.scalar({}, pa.struct([])), len(positions))
                if read_object is None
                else read_object(positions).to_struct_array()
                for name, read_object in readers.items()
            }
            rows = read(positions)
            if separator := self.separator:
                for joined, name in self._list_columns.items():
                    objects[name] = as_lists(rows[joined], separator)
            rows = with_columns(rows, **objects)
            return rows.select(self.schema.names).cast(self.schema)

        with ExitStack() as opened:
            read = opened.enter_context(self.source.open())
            readers = {
                name: opened.enter_context(each.open()) if each else None
                for name, each in self.objects.items()
            }
            yield present


def is_any_of(column: str, values: Sequence[str]) -> Condition:
    wanted = pa.array(values, pa.large_string())
    return lambda batch: _test_text(batch[column], lambda text: compute.is_in(text, wanted))


def any_contains(columns: Sequence[str], part: str) -> Condition:
    lower_part = compute.utf8_lower(part).as_py()

    def contains(text: pa.Array) -> pa.BooleanArray:
        return compute.match_substring(compute.utf8_lower(text), lower_part)

    return lambda batch: reduce(
        compute.or_kleene, (_test_text(batch[name], contains) for name in columns)
    )


def is_at_least(column: str, least: float) -> Condition:
    return lambda batch: compute.greater_equal(batch[column], float(least))


def is_at_most(column: str, most: float) -> Condition:
    return lambda batch: compute.less_equal(batch[column], float(most))


def is_null(column: str) -> Condition:
    return lambda batch: batch[column].is_null()


def _test_text(stored: pa.Array, test: Callable[[pa.Array], pa.BooleanArray]) -> pa.BooleanArray:
    if pa.types.is_dictionary(stored.type):
        return test(stored.dictionary).take(stored.indices)
    return test(stored)


def _plain_fields(source: RowSource | None) -> list[pa.Field]:
    return [pa.field(each.name, plain_type(each.type)) for each in source.schema] if source else []
