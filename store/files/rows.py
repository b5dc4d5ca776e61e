"""Stored rows, a page at a time or as a stream, in constant memory."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute

from graphlabel.core.arrays import Floats, Ints
from graphlabel.store.files.folder import BATCH_ROWS, Folder
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, parse_cursor

Condition = Callable[[pa.RecordBatch], pa.BooleanArray]

_PROBABILITIES_PER_BATCH = 2**20


def rounded(probabilities: Floats) -> Floats:
    """Eight decimals tell float32 values near 1 apart, and print without noise."""
    return probabilities.astype(np.float64).round(8)


@dataclass(frozen=True)
class Rows:
    folder: Folder
    name: str
    conditions: Sequence[Condition] = ()
    probability_classes: Sequence[str] = ()
    """If given, each row also gets its node's probability of each of these classes."""
    hidden: str | None = None
    """A stored column that only conditions see."""
    schema: pa.Schema = field(init=False)

    def __post_init__(self) -> None:
        # Reading these now makes a missing or too new file fail before a download has begun.
        self.folder.manifest()
        with self.folder.open_table(self.name) as reader:
            columns = [
                (column.name, _plain(column.type))
                for column in reader.schema
                if column.name != self.hidden
            ]
        if self.probability_classes:
            classes = pa.struct([(name, pa.float64()) for name in self.probability_classes])
            columns.append(("probabilities", classes))
        object.__setattr__(self, "schema", pa.schema(columns))

    def page(self, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[dict[str, Any]]:
        items: list[dict[str, Any]] = []
        with closing(self._scan(0 if cursor is None else parse_cursor(cursor))) as matches:
            for batch, positions in matches:
                room = limit - len(items)
                if room:
                    items += self._present(batch, positions[:room]).to_pylist()
                if len(positions) > room:
                    return Page(items, str(positions[room]))
        return Page(items, None)

    def batches(self) -> Iterator[pa.RecordBatch]:
        step = max(1, _PROBABILITIES_PER_BATCH // max(1, len(self.probability_classes)))
        for batch, positions in self._scan(0):
            for first in range(0, len(positions), step):
                yield self._present(batch, positions[first : first + step])

    def _scan(self, start: int) -> Generator[tuple[pa.RecordBatch, Ints], None, None]:
        """Each stored batch that has a match from `start` on, and the matches' positions."""
        with self.folder.open_table(self.name) as reader:
            for index in range(start // BATCH_ROWS, reader.num_record_batches):
                batch = reader.get_batch(index)
                positions = index * BATCH_ROWS + np.arange(len(batch))
                keep = positions >= start
                for condition in self.conditions:
                    if keep.any():
                        keep &= condition(batch).to_numpy(zero_copy_only=False)
                if keep.any():
                    yield batch, positions[keep]

    def _present(self, batch: pa.RecordBatch, positions: Ints) -> pa.RecordBatch:
        shown = batch.drop_columns([self.hidden] if self.hidden else [])
        columns = shown.take(positions % BATCH_ROWS).columns
        if self.probability_classes:
            matrix = rounded(self.folder.read_matrix_rows("probabilities", positions))
            columns.append(pa.StructArray.from_arrays(list(matrix.T), self.probability_classes))
        return pa.record_batch(columns, names=self.schema.names).cast(self.schema)


def is_any_of(column: str, values: Sequence[str]) -> Condition:
    wanted = pa.array(values, pa.large_string())
    return lambda batch: _test_text(batch[column], lambda text: compute.is_in(text, wanted))


def any_contains(columns: Sequence[str], part: str) -> Condition:
    lower_part = compute.utf8_lower(part).as_py()

    def contains(text: pa.Array) -> pa.BooleanArray:
        return compute.match_substring(compute.utf8_lower(text), lower_part)

    return lambda batch: reduce(
        compute.or_, (_test_text(batch[name], contains) for name in columns)
    )


def is_at_least(column: str, least: float) -> Condition:
    return lambda batch: compute.greater_equal(batch[column], float(least))


def _test_text(stored: pa.Array, test: Callable[[pa.Array], pa.BooleanArray]) -> pa.BooleanArray:
    if pa.types.is_dictionary(stored.type):
        return test(stored.dictionary).take(stored.indices)
    return test(stored)


def _plain(stored: pa.DataType) -> pa.DataType:
    is_text = pa.types.is_dictionary(stored) or pa.types.is_large_string(stored)
    return pa.string() if is_text else stored
