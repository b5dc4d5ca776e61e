"""Columns as they were sent, typed: of a table of nodes, or of a table of edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from graphlabel.core.arrays import Floats, Ints

# Chinese and Japanese put no spaces between words, so each character counts as one.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"


@dataclass(frozen=True, eq=False)
class NumberColumn:
    name: str
    kind: Literal["number", "boolean", "date"]
    values: Floats
    """float64, with NaN where a value is missing. A date is a number of days since 1970."""

    def take(self, rows: Ints) -> Self:
        """The values of these rows. The row -1 gives a missing value."""
        return replace(self, values=np.append(self.values, np.nan)[rows])


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    name: str
    categories: tuple[str, ...]
    codes: Ints
    """Positions in `categories`, or -1 where a value is missing or unknown."""

    def take(self, rows: Ints) -> Self:
        return replace(self, codes=np.append(self.codes, np.int32(-1))[rows])


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    texts: Sequence[str]
    """Empty where a value is missing."""
    vectors: Floats | None = None
    """What a text encoder made of each text: float32 unit rows, and zeros for an empty text."""

    def take(self, rows: Ints) -> Self:
        texts = [self.texts[row] if row >= 0 else "" for row in rows.tolist()]
        vectors = None if self.vectors is None else np.pad(self.vectors, ((0, 1), (0, 0)))[rows]
        return replace(self, texts=texts, vectors=vectors)


EdgeColumn = NumberColumn | CategoryColumn
Column = NumberColumn | CategoryColumn | TextColumn
