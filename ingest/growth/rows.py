"""The parsed rows of additions, as features and typed columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix, to_dense
from graphlabel.core.data import columns as typed
from graphlabel.core.data.dataset import View
from graphlabel.ingest.additions.addition import numbers_in
from graphlabel.ingest.additions.values import number_width
from graphlabel.ingest.columns.edge_attributes import EdgeEncoder
from graphlabel.ingest.columns.encoders import CategoryEncoder, Encoder, NumberEncoder, SetEncoder
from graphlabel.ingest.columns.encoding import feature_spans
from graphlabel.ingest.columns.feature_matrices import side_by_side
from graphlabel.ingest.content.tables import Column, Table


def column_in(rows: pa.Table, index: int, encoder: Encoder) -> Column:
    cells = rows[str(index)].combine_chunks()
    return Table("the added rows", {encoder.column: cells})[encoder.column]


def encoded_view(rows: pa.Table, encoders: Sequence[Encoder], like: View) -> View:
    """With the typed columns that `like` has, and dense if it is and has not grown much wider."""
    columns: dict[str, typed.Column | None] = {}
    blocks: list[Matrix] = []
    numbers = _numbers_by_encoder(rows, encoders)
    for index, encoder in enumerate(encoders):
        if isinstance(encoder, NumberEncoder):
            blocks.append(encoder.rescale(numbers[index]))
            columns[encoder.column] = encoder.typed(numbers[index])
        else:
            column = column_in(rows, index, encoder)
            blocks.append(encoder.encode(column))
            if not isinstance(encoder, SetEncoder):
                columns[encoder.column] = encoder.typed(column)
    width = like.values.shape[1]
    values = side_by_side(blocks or [numbers_in(rows, width).astype(np.float32)])
    is_dense = isinstance(like.values, np.ndarray) and values.shape[1] <= 2 * width
    values = to_dense(values) if is_dense else sparse.csr_array(values)
    kept = tuple(filter(None, (columns[column.name] for column in like.columns)))
    return with_spans(
        replace(like, values=values, missing=like.missing[:0], columns=kept), encoders
    )


def with_spans(view: View, encoders: Sequence[Encoder]) -> View:
    spans = feature_spans(encoders)
    return replace(
        view,
        words={name: spans[name] for name in view.words},
        lists={name: spans[name] for name in view.lists},
    )


def edge_columns(rows: pa.Table, encoders: Sequence[EdgeEncoder]) -> tuple[typed.EdgeColumn, ...]:
    numbers = _numbers_by_encoder(rows, encoders)
    columns = (
        encoder.categories(column_in(rows, index, encoder))
        if isinstance(encoder, CategoryEncoder)
        else encoder.typed(numbers[index])
        for index, encoder in enumerate(encoders)
    )
    return tuple(filter(None, columns))


def _numbers_by_encoder(rows: pa.Table, encoders: Sequence[Encoder]) -> dict[int, Floats]:
    widths = {i: number_width(e) for i, e in enumerate(encoders) if isinstance(e, NumberEncoder)}
    if not widths:
        return {}
    numbers = numbers_in(rows, sum(widths.values())).toarray()
    parts = np.split(numbers, np.cumsum(list(widths.values()))[:-1], axis=1)
    return dict(zip(widths, parts, strict=True))
