"""Columns as they were sent, typed: of a table of nodes, or of a table of edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from graphlabel.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class NumberColumn:
    name: str
    kind: Literal["number", "boolean", "date"]
    values: Floats
    """float64, with NaN where a value is missing."""


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    name: str
    categories: tuple[str, ...]
    codes: Ints
    """Positions in `categories`, or -1 where a value is missing or unknown."""


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    texts: Sequence[str]
    """Empty where a value is missing."""
    vectors: Floats | None = None
    """What a text encoder made of each text: float32 unit rows, and zeros for an empty text."""


Column = NumberColumn | CategoryColumn | TextColumn
