"""What a column's values say about it as a key. A sample says it, however long the table is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Ints
from graphlabel.ingest.content.cells import is_among, matches
from graphlabel.ingest.content.numerals import looks_like_dates
from graphlabel.ingest.content.tables import Cells
from graphlabel.ingest.related.keys import KeyValues

_SAMPLE_ROWS = 3_000
_LONGEST_KEY = 200
_NO_ROW_MARKS = pa.array(["0", "-1"])
_BY_CHANCE = 1e-6


def spread_rows(rows: int, most: int) -> Ints:
    """Up to `most` positions from all over a table, the same each time."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(
        np.random.RandomState(0).randint(rows // most, size=most) + np.arange(most) * (rows // most)
    )


@dataclass(frozen=True, eq=False)
class Sample:
    values: KeyValues

    @classmethod
    def of(cls, cells: Cells) -> "Sample":
        filled = cells.drop_null()
        if pa.types.is_string(filled.type) and len(filled) > _SAMPLE_ROWS:
            filled = filled.filter(pc.not_equal(filled, ""))
        return cls(KeyValues.of([filled.take(spread_rows(len(filled), _SAMPLE_ROWS))]))

    @cached_property
    def could_be_keys(self) -> bool:
        """Neither fractions nor long texts."""
        distinct = self.values.distinct
        if not len(distinct) or self.values.numbers is not None:
            return bool(len(distinct))
        is_short = pc.max(pc.binary_length(distinct)).as_py() <= _LONGEST_KEY
        return bool(is_short and matches(distinct, r"^-?\d*[.,]\d+$").mean() < 0.5)

    @cached_property
    def is_numeric(self) -> bool:
        """Whole numbers, but for an odd cell or two."""
        return (
            self.values.numbers is not None
            or matches(self.values.distinct, r"^-?\d+$").mean() > 0.5
        )

    @cached_property
    def are_codes(self) -> bool:
        """Texts such as `DE` and `sku-17`, and not numbers, dates or phrases."""
        distinct = self.values.distinct
        if not self.could_be_keys or self.is_numeric:
            return False
        return bool((matches(distinct, r"\s") | looks_like_dates(distinct)).mean() < 0.1)

    @cached_property
    def are_random(self) -> bool:
        """UUIDs, hashes and addresses, which two tables do not both have by counting."""
        distinct = self.values.distinct
        is_long = pc.mean(pc.binary_length(distinct)).as_py() >= 8
        return self.are_codes and is_long and matches(distinct, r"^\D*\d+$").mean() < 0.5

    def share_in(self, key: KeyValues, *, loosely: bool = False) -> float:
        """Of the distinct values. A 0 or -1 that is not found stands for no row."""
        distinct = self.values.distinct
        found = key.distinct.filter(is_among(key.distinct, distinct))
        if loosely and len(found) < len(distinct):
            found = distinct.filter(self.values.found_in(key) >= 0)
        marks = is_among(distinct, _NO_ROW_MARKS).sum() - is_among(found, _NO_ROW_MARKS).sum()
        return len(found) / max(len(distinct) - int(marks), 1)

    def reach_in(self, key: KeyValues) -> float:
        """How far up the keys the values go. Another, shorter counter stops near their start."""
        if self.values.numbers is None or key.numbers is None:
            return 0.0 if self.is_numeric else 1.0
        return float((key.numbers <= self.values.numbers.max()).mean())

    def is_telling_for(self, key: KeyValues, is_named_as_key: bool) -> bool:
        """Whether finding the values among these keys could hardly be chance."""
        numbers, distinct = self.values.numbers, self.values.distinct
        if numbers is None:
            length = pc.mean(pc.binary_length(distinct)).as_py()
            is_varied = len(distinct) >= (2 if is_named_as_key or length >= 8 else 5)
            return self.are_codes and length >= 2 and is_varied
        if key.numbers is None or len(numbers) < 3 or np.ptp(key.numbers) < 2 * len(key.numbers):
            return False
        # The keys' gaps count only where the values lie, and in the steps that they take.
        low, high = numbers.min(), numbers.max()
        offsets = np.minimum(numbers - low, 2.0**62).astype(np.int64)
        step = max(int(np.gcd.reduce(offsets)), 1)
        within = key.numbers[(key.numbers >= low) & (key.numbers <= high)]
        density = np.count_nonzero((within - low) % step == 0) / ((high - low) / step + 1)
        return bool(density <= 0.25 and density ** (len(numbers) - 2) < _BY_CHANCE)
