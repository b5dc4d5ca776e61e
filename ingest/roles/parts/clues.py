"""What a column's first cells, and a file's name, say of their purpose."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import SENTENCE, as_text, is_among, matches
from graphlabel.ingest.content.numerals import is_number
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.schemas.report import Part

SAMPLE_ROWS = 5_000

_MEASURE = r"^\s*(-?\d*[.,]\d*[1-9]\d*(e-?\d+)?|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4})\s*$"
_WORDS_OF_PARTS: dict[Part, str] = {
    "edges": r"edges?|edgelist|links?|cites|citations|relations?(hips)?|adj|adjacency|graph",
    "labels": r"labels?|class(es)?|targets?|truth|y",
    "nodes": r"nodes?|vertices|content",
    "features": r"feats?|features?|attrs?|attributes?|emb|embeddings?|vectors?|x",
}


def part_in_name(filename: str) -> Part | None:
    """By whole words, so `pledges.csv` suggests nothing."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", filename)]
    for part, pattern in _WORDS_OF_PARTS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return part
    return None


@dataclass(frozen=True, eq=False)
class Sample:
    """The filled cells among a column's first rows, as text."""

    cells: pa.Array
    distinct: pa.Array
    rows: int
    is_list: bool
    is_named_as_text: bool

    @classmethod
    def of(cls, column: Column) -> "Sample":
        text = as_text(column.cells[:SAMPLE_ROWS])
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        filled = text.filter(matches(text, r"\S"))
        is_named = column.is_text and column_names.is_named_as_text(column.name)
        return cls(filled, pc.unique(filled), len(text), column.is_list, is_named)

    @property
    def is_numeric(self) -> bool:
        return bool(is_number(self.distinct).all())

    @property
    def is_prose(self) -> bool:
        """Long names repeat, in edges and in labels. Sentences hardly do."""
        is_long = 2 * matches(self.cells, SENTENCE).sum() > len(self.cells)
        return self.is_named_as_text or bool(is_long and len(self.distinct) > 0.8 * len(self.cells))

    @property
    def holds_names(self) -> bool:
        """Whether its values could name nodes or classes, as fractions and dates could not."""
        is_measured = 2 * matches(self.distinct, _MEASURE).sum() > len(self.distinct)
        return not (self.is_list or is_measured or self.is_prose)

    @property
    def is_nearly_unique(self) -> bool:
        """An export may repeat a few rows."""
        return len(self.distinct) > 0.9 * self.rows

    @property
    def holds_classes(self) -> bool:
        """Numbers must repeat much more than words, or they are as likely counts or ids."""
        filled, kinds = len(self.cells), len(self.distinct)
        repeats = kinds**2 <= 2 * filled if self.is_numeric else kinds <= 0.7 * filled
        return self.holds_names and repeats

    def share_among(self, values: pa.Array) -> float:
        return float(is_among(self.distinct, values).sum()) / max(len(self.distinct), 1)


def key_column(table: Table) -> str | None:
    """The column that seems to give each row its id."""
    if named := column_names.find(table.cells, column_names.ID):
        return named[0]
    first = Sample.of(table[table.names[0]])
    is_key = first.holds_names and first.is_nearly_unique
    return table.names[0] if is_key and len(table.cells) > 1 else None


def ids_in(table: Table) -> pa.Array:
    key = key_column(table)
    return pc.unique(as_text(table.cells[key])) if key else pa.array([], pa.string())
