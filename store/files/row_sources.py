"""Tables whose rows are read by position: stored ones, and those made from others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.store.files.folder import BATCH_ROWS, Folder

Read = Callable[[Ints], pa.RecordBatch]
"""The rows at some positions, which rise. There is at least one."""

CELLS_PER_BATCH = 2**20


class RowSource(ABC):
    def __init__(self, schema: pa.Schema, size: int) -> None:
        self.schema = schema
        self.size = size

    @abstractmethod
    def open(self) -> AbstractContextManager[Read]: ...

    def only(self, column: str) -> "RowSource":
        """A source of which nothing but this column will be read. It may have the others too."""
        return self


class StoredTable(RowSource):
    """What `Folder.write_table` wrote."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._open = partial(folder.open_table, name)
        # Reading these now makes a missing or too new file fail before a download has begun.
        folder.manifest()
        with self._open() as reader:
            last = reader.num_record_batches - 1
            size = last * BATCH_ROWS + len(reader.get_batch(last)) if last >= 0 else 0
            super().__init__(reader.schema, size)

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self._open() as reader:
            yield lambda positions: joined(
                _rows_at(reader.get_batch(int(near[0]) // BATCH_ROWS), near % BATCH_ROWS)
                for near in _by_stored_batch(positions)
            )


class Fetched(RowSource):
    """What a function gives for any positions, or for none."""

    def __init__(self, fetch: Callable[[Ints], pa.Table], size: int) -> None:
        super().__init__(fetch(np.empty(0, np.int64)).schema, size)
        self._fetch = fetch

    def open(self) -> AbstractContextManager[Read]:
        return nullcontext(lambda positions: joined(self._fetch(positions).to_batches()))


class HeldTable(RowSource):
    """A table in memory."""

    def __init__(self, table: pa.Table) -> None:
        super().__init__(table.schema, len(table))
        self._table = table.combine_chunks()

    def open(self) -> AbstractContextManager[Read]:
        return nullcontext(lambda positions: joined(_rows_at(self._table, positions).to_batches()))


class Changed(RowSource):
    """Another source's rows after `change(rows, positions)`, which may add or replace columns."""

    def __init__(
        self, source: RowSource, change: Callable[[pa.RecordBatch, Ints], pa.RecordBatch]
    ) -> None:
        no_rows = pa.RecordBatch.from_pylist([], source.schema)
        super().__init__(change(no_rows, np.empty(0, np.int64)).schema, source.size)
        self._source = source
        self._change = change

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self._source.open() as read:
            yield lambda positions: self._change(read(positions), positions)


class Beside(RowSource):
    """The columns of two sources that have the same rows."""

    def __init__(self, first: RowSource, second: RowSource) -> None:
        super().__init__(pa.schema([*first.schema, *second.schema]), first.size)
        self._parts = first, second

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self._parts[0].open() as first, self._parts[1].open() as second:
            yield lambda at: pa.record_batch(
                first(at).columns + second(at).columns, self.schema.names
            )


class Picked(RowSource):
    """Some of another source's rows, in any order."""

    def __init__(self, source: RowSource, positions: Ints) -> None:
        super().__init__(source.schema, len(positions))
        self._source = source
        self._positions = positions

    def only(self, column: str) -> RowSource:
        return Picked(self._source.only(column), self._positions)

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self._source.open() as read:
            yield lambda positions: read_in_any_order(read, self._positions[positions])


class Appended(RowSource):
    """One source's rows and then another's. A column that one of them lacks is null there."""

    def __init__(self, first: RowSource, second: RowSource) -> None:
        types = {each.name: plain_type(each.type) for each in first.schema}
        types |= {f.name: plain_type(f.type) for f in second.schema if f.name not in types}
        super().__init__(pa.schema(types), first.size + second.size)
        self._parts = first, second

    def only(self, column: str) -> RowSource:
        return Appended(*(p.only(column) if column in p.schema.names else p for p in self._parts))

    @contextmanager
    def open(self) -> Iterator[Read]:
        first, second = self._parts

        def read(positions: Ints) -> pa.RecordBatch:
            early, late = np.split(positions, [np.searchsorted(positions, first.size)])
            parts = (read_first, early), (read_second, late - first.size)
            return joined(self._widened(part(at), len(at)) for part, at in parts if len(at))

        with first.open() as read_first, second.open() as read_second:
            yield read

    def _widened(self, rows: pa.RecordBatch, size: int) -> pa.RecordBatch:
        held = dict(zip(rows.schema.names, rows.columns, strict=True))
        columns = [held.get(each.name, pa.nulls(size)).cast(each.type) for each in self.schema]
        return pa.record_batch(columns, schema=self.schema)


def plain_type(stored: pa.DataType) -> pa.DataType:
    is_text = pa.types.is_dictionary(stored) or pa.types.is_large_string(stored)
    return pa.string() if is_text else stored


def with_columns(rows: pa.RecordBatch, **columns: pa.Array) -> pa.RecordBatch:
    """Each column replaces the one of its name, or else goes last."""
    return pa.record_batch(dict(zip(rows.schema.names, rows.columns, strict=True)) | columns)


def read_in_any_order(read: Read, positions: Ints) -> pa.RecordBatch:
    rising, places = np.unique(positions, return_inverse=True)
    rows = read(rising)
    return rows if np.array_equal(rising, positions) else rows.take(places)


def joined(batches: Iterable[pa.RecordBatch]) -> pa.RecordBatch:
    first, *others = batches
    if not others:
        return first
    (whole,) = pa.Table.from_batches([first, *others]).combine_chunks().to_batches()
    return whole


def in_steps(positions: Ints, step: int) -> list[Ints]:
    step = max(1, step)
    return [positions[first : first + step] for first in range(0, len(positions), step)]


def _by_stored_batch(positions: Ints) -> list[Ints]:
    return np.split(positions, np.flatnonzero(np.diff(positions // BATCH_ROWS)) + 1)


def _rows_at(rows: pa.RecordBatch, positions: Ints) -> pa.RecordBatch:
    is_a_run = positions[-1] - positions[0] == len(positions) - 1
    return rows.slice(int(positions[0]), len(positions)) if is_a_run else rows.take(positions)
