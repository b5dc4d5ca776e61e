"""New nodes' raw attributes as rows of a view. Only the cells that were sent are parsed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Ints, Matrix, to_dense
from graphlabel.core.data import columns as typed
from graphlabel.core.data.dataset import View
from graphlabel.ingest.columns.encoders import (
    Encoder,
    NumberEncoder,
    SetEncoder,
    ViewEncoding,
    folded_text,
)
from graphlabel.ingest.columns.lists import list_lengths
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.records import to_cells
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.readers.arrivals.attributes import AttributeRecords

NAMED_NODES = 6
"""Enough for a warning to name five and to say that there are more."""


@dataclass(frozen=True, eq=False)
class Gap:
    """Something that the model was not told."""

    code: str
    place: str
    """A view or a column."""
    rows: Ints
    """The positions of the first new nodes that it concerns, which may be none."""


class _Encoded(NamedTuple):
    """A column's cells, with a row for each."""

    features: Matrix
    column: typed.Column | None
    is_empty: Bools
    is_unseen: Bools
    """Whether it has a value of which the dataset knows no part."""


def is_plain_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= FLOAT32_MAX


def encode_records(
    records: AttributeRecords, encoding: ViewEncoding, like: View, context: FileContext
) -> tuple[View, Bools, list[Gap]]:
    """The rows in the form of the view `like`, which hold a value at all, and what they lack."""
    rows = np.array(list(records))
    sent: dict[str, dict[int, Any]] = {encoder.column: {} for encoder in encoding.encoders}
    for index, record in enumerate(records.values()):
        for name, value in record.items():
            sent[name][index] = value
    encoded: dict[str, tuple[_Encoded, Ints]] = {}
    is_telling = np.zeros(len(rows), bool)
    for encoder in encoding.encoders:
        cells = sent[encoder.column]
        indices = np.fromiter(cells, int, len(cells))
        # A last, empty cell stands for all those that were left out.
        numbers = np.append(rows[indices] + 1, 0)
        part = _encode(encoder, [*cells.values(), None], numbers, encoding.decimal, context)
        is_telling[indices] |= ~part.is_empty[:-1]
        encoded[encoder.column] = part, indices
    features = _Features(len(rows), like.values)
    columns, gaps = [], []
    for name, (part, indices) in encoded.items():
        origins = np.full(len(rows), len(indices))
        origins[indices] = np.arange(len(indices))
        features.append(part.features[origins])
        if part.column and like.columns:
            columns.append(part.column.take(origins))
        is_lacking = part.is_empty[origins] & is_telling
        gaps.append(Gap("missing_values", name, rows[np.flatnonzero(is_lacking)[:NAMED_NODES]]))
        unseen = "unseen_words" if name in like.words else "unseen_values"
        gaps.append(Gap(unseen, name, rows[indices[part.is_unseen[:-1]]]))
    return View(features.matrix(), columns=tuple(columns)), is_telling, gaps


class _Features:
    """Blocks side by side, as dense or as sparse as `like`."""

    def __init__(self, rows: int, like: Matrix) -> None:
        self._shape, self._width = (rows, like.shape[1]), 0
        is_dense = isinstance(like, np.ndarray)
        self._dense = np.empty(self._shape, np.float32, order="F") if is_dense else None
        self._entries: list[tuple[Any, Any, Any]] = []

    def append(self, block: Matrix) -> None:
        start, self._width = self._width, self._width + block.shape[1]
        if self._dense is not None:
            self._dense[:, start : self._width] = to_dense(block)
        elif isinstance(block, np.ndarray):
            rows, columns = block.nonzero()
            self._entries.append((block[rows, columns], rows, columns + start))
        else:
            entries = block.tocoo()
            self._entries.append((entries.data, entries.row, entries.col + start))

    def matrix(self) -> Matrix:
        if self._dense is not None:
            return np.ascontiguousarray(self._dense)
        values, rows, columns = map(np.concatenate, zip(*self._entries, strict=True))
        return sparse.csr_array((values, (rows, columns)), self._shape, np.float32)


def _encode(
    encoder: Encoder, cells: list[Any], row_numbers: Ints, decimal: str, context: FileContext
) -> _Encoded:
    if encoder.kind == "number":
        # A model may have thousands of such columns, and Arrow takes its time over each.
        if all(cell is None or is_plain_number(cell) for cell in cells):
            return _from_numbers(encoder, np.array(cells, np.float64)[:, None])
        if decimal == ",":
            cells = [str(c).replace(".", ",") if isinstance(c, float) else c for c in cells]
    by_name = {encoder.column: to_cells(cells)}
    table = Table(context.file, by_name, row_numbers=row_numbers, decimal=decimal)
    return _from_column(encoder, table[encoder.column])


def _from_numbers(encoder: NumberEncoder, values: Any) -> _Encoded:
    is_empty = np.isnan(values).all(axis=1)
    unseen = np.zeros_like(is_empty)
    return _Encoded(encoder.rescale(values), encoder.typed(values), is_empty, unseen)


def _from_column(encoder: Encoder, column: Column) -> _Encoded:
    if isinstance(encoder, NumberEncoder):
        parsed = encoder.parse(column)
        column.refuse(parsed.unreadable, "invalid_feature", f"{{}} is not a {encoder.kind}.")
        return _from_numbers(encoder, parsed.values)
    block = encoder.encode(column)
    if isinstance(encoder, SetEncoder):
        is_empty, has_value = np.array(column.cells.is_null()), list_lengths(column) > 0
        return _Encoded(block, None, is_empty, has_value & (block.sum(1) == 0))
    is_empty = np.array(folded_text(column.cells).is_null())
    is_unseen = ~is_empty & (block.sum(1) == 0) & (encoder.dimensions > 0)
    return _Encoded(block, encoder.typed(column), is_empty, is_unseen)
