"""Fitted encoders. Each turns one raw column into features, and is stored as plain JSON."""

from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints, Matrix, Sparse
from graphlabel.core.data.columns import UNSPACED, CategoryColumn, NumberColumn, TextColumn
from graphlabel.ingest.columns.feature_matrices import NOT_FINITE, fill_values
from graphlabel.ingest.columns.lists import list_items
from graphlabel.ingest.content.cells import CodedCells, as_text, matches, positions
from graphlabel.ingest.content.numerals import (
    FLOAT32_MAX,
    ParsedValues,
    parse_booleans,
    parse_dates,
    parse_numbers,
)
from graphlabel.ingest.content.tables import Cells, Column

MAX_CATEGORIES = 1_000
MAX_WORDS = 10_000
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
"""What a newly fitted encoder counts as a word."""
_WORD_OR_EMOJI = rf"{_WORD}|[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"


class NumberEncoder(BaseModel):
    """`(value - center) / scale`, with `fill` for a value that is missing."""

    kind: Literal["number", "boolean", "date", "vector"]
    column: str
    day_first: bool = False
    fill: list[float] = Field(default_factory=list)
    center: list[float] = Field(default_factory=list)
    scale: list[float] = Field(default_factory=list)

    @property
    def dimensions(self) -> int:
        return len(self.fill)

    def typed(self, values: Floats) -> NumberColumn | None:
        """The parsed values as a column, unless they are vectors."""
        if self.kind == "vector":
            return None
        return NumberColumn(self.column, self.kind, values[:, 0].astype(np.float64))

    def parse(self, column: Column) -> ParsedValues:
        """The values have a row for each cell."""
        if self.kind == "vector":
            parsed = _parse_vectors(column, len(self.fill))
        elif self.kind == "date":
            parsed = parse_dates(column, self.day_first)
        else:
            parsed = (parse_numbers if self.kind == "number" else parse_booleans)(column)
        values = parsed.values.reshape(len(column.cells), -1)
        is_huge = np.count_nonzero(np.abs(values) > FLOAT32_MAX, axis=1) > 0
        column.refuse(is_huge, "invalid_feature", f"{{}} {NOT_FINITE}")
        return ParsedValues(values, parsed.unreadable)

    def fitted(self, values: Floats, standardise: bool) -> Self:
        fill = fill_values(values)
        center, scale = np.zeros_like(fill), np.ones_like(fill)
        if standardise:
            filled = np.where(np.isnan(values), fill, values)
            # Columns of 0 and 1, and those that are mostly 0, keep their zeros.
            keeps_zeros = np.isin(filled, (0, 1)).all(axis=0) | (
                2 * (filled == 0).sum(axis=0) > len(filled)
            )
            keeps_zeros |= self.kind == "boolean"
            center = np.where(keeps_zeros, 0, filled.mean(axis=0))
            scale = np.where(keeps_zeros, np.abs(filled).max(axis=0), filled.std(axis=0))
            scale[scale <= 1e-12 * np.abs(center)] = 1
        fitted = {"fill": fill, "center": center, "scale": scale}
        return self.model_copy(update={name: array.tolist() for name, array in fitted.items()})

    def rescale(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (np.where(np.isnan(values), self.fill, values) - self.center) / self.scale
        bounded: Floats = scaled.clip(-FLOAT32_MAX, FLOAT32_MAX).astype(np.float32)
        return bounded


class CategoryEncoder(BaseModel):
    """One-hot. A value that is missing or new is all zeros."""

    kind: Literal["category"] = "category"
    column: str
    values: list[str]
    holds_text: bool = False
    """Whether the values are phrases, which are kept as text for what they mean."""

    @classmethod
    def fit(cls, column: Column, most: int = MAX_CATEGORIES) -> Self:
        return cls(column=column.name, values=_most_common(folded_text(column.cells), most))

    @property
    def dimensions(self) -> int:
        return len(self.values)

    def typed(self, column: Column) -> CategoryColumn | TextColumn:
        return _text_column(column) if self.holds_text else self.categories(column)

    def categories(self, column: Column) -> CategoryColumn:
        coded = CodedCells.of(column.cells)
        found = positions(folded_text(coded.distinct), pa.array(self.values, pa.string()))
        return CategoryColumn(self.column, tuple(self.values), found[coded.codes])

    def encode(self, column: Column) -> Matrix:
        found = self.categories(column).codes
        return _indicators(np.arange(len(found)), found, (len(found), len(self.values)))


class WordCountEncoder(BaseModel):
    """TF-IDF, each row of unit length. Without words, the text is kept and nothing is counted."""

    kind: Literal["text"] = "text"
    column: str
    words: list[str]
    weights: list[float]
    word_pattern: str = "[\u3040-\u30ff\u3400-\u9fff]|[^\\W\u3040-\u30ff\u3400-\u9fff]{2,}"
    """The default is that of encoders stored without this field, so it must never change."""

    @classmethod
    def fit(cls, column: Column, *, with_rare_words: bool = False) -> Self:
        """It has no words if the texts have none in common, unless `with_rare_words`."""
        from sklearn.feature_extraction.text import TfidfVectorizer  # Takes a second to import.

        texts = folded_text(column.cells).fill_null("").to_pylist()
        fewest = 1 if with_rare_words or len(texts) < 20 else 2
        pattern = _WORD_OR_EMOJI if with_rare_words else _WORD
        model = TfidfVectorizer(token_pattern=pattern, min_df=fewest, max_features=MAX_WORDS)
        try:
            model.fit(texts)
        except ValueError:
            return cls(column=column.name, words=[], weights=[])
        words = model.get_feature_names_out().tolist()
        return cls(
            column=column.name, words=words, weights=model.idf_.tolist(), word_pattern=pattern
        )

    @property
    def dimensions(self) -> int:
        return len(self.words)

    def typed(self, column: Column) -> TextColumn:
        return _text_column(column)

    def encode(self, column: Column) -> Matrix:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

        if not self.words:
            return np.empty((len(column.cells), 0), np.float32)
        counter = CountVectorizer(token_pattern=self.word_pattern, vocabulary=self.words)
        counts = counter.transform(folded_text(column.cells).fill_null("").to_pylist())
        return sparse.csr_array(normalize(counts.multiply(self.weights)), dtype=np.float32)


class SetEncoder(BaseModel):
    """A list of the features that a node has, by position or, with `values`, by name."""

    kind: Literal["set"] = "set"
    column: str
    size: int
    values: list[str] | None = None

    @classmethod
    def fit(cls, column: Column, most: int) -> Self:
        items = list_items(column)[1].cells
        if matches(as_text(items.drop_null()), r"^\d{1,9}$").all():
            size = pc.max(items.cast(pa.int64())).as_py() + 1
            if size <= min(most, 1000 * len(items) + 10_000):
                return cls(column=column.name, size=size)
        values = _most_common(as_text(items), most)
        return cls(column=column.name, size=len(values), values=values)

    @property
    def dimensions(self) -> int:
        return self.size

    def encode(self, column: Column) -> Matrix:
        rows, items = list_items(column)
        if self.values is not None:
            found = positions(as_text(items.cells), pa.array(self.values, pa.string()))
        else:
            parsed = parse_numbers(items)
            numbers = np.nan_to_num(parsed.values, nan=self.size)
            is_faulty = parsed.unreadable | (numbers < 0) | (numbers != np.floor(numbers))
            items.refuse(is_faulty, "invalid_feature", "{} is not the number of a feature.")
            found = np.where(numbers < self.size, numbers, -1).astype(np.int64)
        return _indicators(rows, found, (len(column.cells), self.size))


Encoder = Annotated[
    NumberEncoder | CategoryEncoder | WordCountEncoder | SetEncoder, Field(discriminator="kind")
]


class ViewEncoding(BaseModel):
    encoders: list[Encoder]
    unused: list[str]
    """The table's other columns, which new nodes may carry too."""
    decimal: str = "."
    """The table's decimal mark, for a new node's numbers that come as text."""


class RelationEncoding(BaseModel):
    encoders: list[Annotated[NumberEncoder | CategoryEncoder, Field(discriminator="kind")]] = []
    """One for each column of the relation's edge rows."""
    weight: str | None = None
    """The column of weights. It has an encoder if some of them were negative."""
    unused: list[str] = []
    """The table's other columns, which new edges may carry too."""
    decimal: str = "."


class TableEncoding(ViewEncoding):
    """One of several related tables. Its encoders type the columns, and are not fitted.

    The target table has none here, as its columns are a view.
    """

    key: list[str] = []


class LinkEncoding(BaseModel):
    source: str
    columns: list[str]
    target: str
    to_columns: list[str]
    """Empty if the target is implied, and has the distinct values for its rows."""


class RelatedEncoding(BaseModel):
    target: str
    tables: dict[str, TableEncoding]
    """Those that were sent. An implied table has no entry."""
    links: list[LinkEncoding]
    ignored_tables: list[str] = []
    """Left out by the option, or because no link leads to them."""


class Encoding(BaseModel):
    version: Literal[1] = 1
    views: dict[str, ViewEncoding] = {}
    """A view that came as a matrix has no entry."""
    relations: dict[str, RelationEncoding] = {}
    related: RelatedEncoding | None = Field(None, exclude_if=lambda related: related is None)


def folded_text(cells: Cells) -> pa.Array:
    """Text without regard to case or spacing, and null where it is missing."""
    coded = CodedCells.of(cells)
    words = pc.replace_substring_regex(pc.utf8_normalize(coded.distinct, "NFKC"), r"[\s\x00]+", " ")
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(words))
    return pc.if_else(pa.array(matches(plain, r"^(|null|nan|\\N)$")), None, plain).take(coded.codes)


def holds_text(encoder: Encoder) -> bool:
    return encoder.holds_text if isinstance(encoder, CategoryEncoder) else encoder.kind == "text"


def _text_column(column: Column) -> TextColumn:
    text = pc.utf8_trim_whitespace(as_text(column.cells).fill_null(""))
    is_missing = pa.array(matches(text, r"^[\s\p{Z}\x00]*(|null|nan|\\N)[\s\p{Z}\x00]*$"))
    return TextColumn(column.name, pc.if_else(is_missing, "", text).to_pylist())


def _parse_vectors(column: Column, dimensions: int) -> ParsedValues:
    rows, items = list_items(column)
    lengths = np.bincount(rows, minlength=len(column.cells))
    has_list: Bools = lengths > 0
    dimensions = dimensions or int(np.bincount(lengths[has_list], minlength=1).argmax())
    column.refuse(
        has_list & (lengths != dimensions),
        "ragged_row",
        f"{{}} does not have {dimensions} values, as the other lists do. Give all the same length.",
    )
    parsed = parse_numbers(items)
    items.refuse(parsed.unreadable, "invalid_feature", "{} is not a number. Correct or clear it.")
    values = np.full((len(lengths), dimensions), np.nan)
    values[has_list] = parsed.values.reshape(int(has_list.sum()), dimensions)
    return ParsedValues(values, np.zeros(len(lengths), bool))


def _most_common(cells: Cells, most: int) -> list[str]:
    """Sorted, so that the order of the rows does not matter."""
    counts = pa.Table.from_struct_array(pc.value_counts(cells.drop_null()))
    common = counts.sort_by([("counts", "descending"), ("values", "ascending")])[:most]
    return sorted(common["values"].to_pylist())


def _indicators(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    known = columns >= 0
    ones = np.ones(int(known.sum()), np.float32)
    matrix = sparse.csr_array((ones, (rows[known], columns[known])), shape=shape)
    matrix.data[:] = 1
    return matrix
