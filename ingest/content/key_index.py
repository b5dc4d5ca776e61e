"""Finding a few keys among millions, without reading them all."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Ints
from graphlabel.ingest.content.tables import to_mask


class KeyIndex:
    """The keys are sorted on first use. They may repeat, and none is null."""

    def __init__(self, keys: pa.Array, rows: Ints | None = None) -> None:
        """`rows` has the row of each key, if that is not its position."""
        self.keys = keys
        self._rows = rows

    def respelled(self, keys: pa.Array) -> "KeyIndex":
        """The same rows under these keys."""
        return self if keys.equals(self.keys) else KeyIndex(keys, self._rows)

    def first(self, wanted: pa.Array) -> Ints:
        """A row that has each of these keys, or -1."""
        rows, wanted = np.full(len(wanted), -1, np.int32), wanted.cast(self.keys.type)
        if len(self.keys) and len(wanted):
            ranks = self._count(pc.less, wanted).clip(max=len(self.keys) - 1)
            is_found = to_mask(pc.equal(self.keys.take(self._order[ranks]), wanted))
            rows[is_found] = self._rows_at(ranks[is_found])
        return rows

    def every(self, wanted: pa.Array) -> tuple[Ints, Ints]:
        """All the rows that have any of these keys, and for each the position of its key."""
        wanted = wanted.cast(self.keys.type)
        starts, stops = self._count(pc.less, wanted), self._count(pc.less_equal, wanted)
        counts = stops - starts
        which = np.repeat(np.arange(len(wanted)), counts)
        ranks = np.arange(len(which)) + (stops - np.cumsum(counts))[which]
        return self._rows_at(ranks), which

    @cached_property
    def _order(self) -> Ints:
        return np.asarray(pc.sort_indices(self.keys)).astype(np.int32)

    def _rows_at(self, ranks: Ints) -> Ints:
        places = self._order[ranks] if len(ranks) else ranks
        return places if self._rows is None else self._rows[places]

    def _count(self, precedes: Callable[..., pa.Array], wanted: pa.Array) -> Ints:
        """How many keys precede each, by one binary search for them all. A null comes first."""
        low, high = np.zeros(len(wanted), np.int64), np.full(len(wanted), len(self.keys))
        while (is_open := low < high).any():
            middle = (low + high) // 2
            keys = self.keys.take(self._order[np.where(is_open, middle, 0)])
            goes_on = to_mask(precedes(keys, wanted)) & is_open
            low, high = np.where(goes_on, middle + 1, low), np.where(goes_on, high, middle)
        return low
