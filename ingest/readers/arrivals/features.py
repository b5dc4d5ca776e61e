"""New nodes' features and raw attributes, as rows of the dataset's views."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Bools, Ints, Matrix, to_dense
from graphlabel.core.data import columns as typed
from graphlabel.core.data.dataset import View
from graphlabel.core.data.view_rows import stacked
from graphlabel.ingest.columns.encoders import (
    Encoder,
    NumberEncoder,
    SetEncoder,
    ViewEncoding,
)
from graphlabel.ingest.columns.feature_matrices import neutral_row, place_rows
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import examples
from graphlabel.ingest.readers.arrivals.attributes import AttributeRecords
from graphlabel.ingest.readers.arrivals.columns import columns_in_features
from graphlabel.ingest.readers.arrivals.records import Gap, encode_records, is_plain_number
from graphlabel.ingest.readers.json_to_tables import FeatureLists, stack_vectors

_WARNINGS = {
    "missing_features": "no features were sent for {nodes} in {places}, so neutral ones were used.",
    "missing_values": "filled in what {nodes} left out of {places}.",
    "unseen_values": "the dataset has nothing like the {places} of {nodes}, so that was left out. "
    "Check the spelling.",
    "unseen_words": "the {places} of {nodes} matches nothing that was counted in the dataset, "
    "so only a sentence encoder can make use of that text.",
    "missing_text": "a list of features holds no text, so the model had no {places} to read for "
    "{nodes}. Send their attributes instead.",
}
_CODES = {"unseen_words": "unseen_values"}


def gap_warnings(gaps: Iterable[Gap], ids: pa.Array, context: FileContext) -> Findings:
    """One warning for each kind of gap."""
    by_code: dict[str, dict[str, Ints]] = {}
    for gap in gaps:
        if len(gap.rows):
            by_code.setdefault(gap.code, {})[gap.place] = gap.rows
    findings = NO_FINDINGS
    for code, places in by_code.items():
        nodes = ids.take(np.unique(np.concatenate(list(places.values()))))
        detail = _WARNINGS[code].format(nodes=examples(nodes), places=examples(places))
        findings += context.warning(_CODES.get(code, code), detail)
    return findings


def encode_view(
    name: str,
    view: View,
    encoding: ViewEncoding | None,
    lists: FeatureLists,
    records: AttributeRecords,
    ids: pa.Array,
    context: FileContext,
) -> tuple[View, list[Gap]]:
    encoders = encoding.encoders if encoding else []
    dimensions = view.values.shape[1]
    lists = _plain_rows(records, encoders) | lists
    raw = {row: record for row, record in records.items() if row not in lists}
    counted = [encoder for encoder in encoders if encoder.dimensions]
    if len(counted) == 1 and isinstance(counted[0], SetEncoder):
        raw |= {
            row: {counted[0].column: list(values)}
            for row, values in lists.items()
            if not _is_vector(values, dimensions)
        }
    vectors = {row: values for row, values in lists.items() if row not in raw}
    blocks: list[Matrix] = []
    telling: list[Bools] = [np.zeros(0, bool)]
    gaps: list[Gap] = []
    parts: list[Sequence[typed.Column]] = []
    if raw and encoding:
        encoded, is_telling, gaps = encode_records(raw, encoding, view, context)
        blocks.append(encoded.values)
        parts.append(encoded.columns)
        telling.append(is_telling)
    if vectors:
        values = stack_vectors(name, vectors, ids, dimensions)
        is_null = np.isnan(values)
        telling.append(is_null.sum(1) < dimensions)
        partly_null = np.array(list(vectors))[is_null.any(1) & telling[-1]]
        gaps.append(Gap("missing_values", name, partly_null))
        texts = [column.name for column in view.columns if isinstance(column, typed.TextColumn)]
        gaps += [Gap("missing_text", text, np.array(list(vectors))) for text in texts]
        numbers = _as_one(counted)
        if view.columns:
            parts.append(columns_in_features(values, encoders, are_scaled=numbers is None))
        if numbers:
            values = numbers.rescale(values)
        elif is_null.any():
            values = np.where(is_null, neutral_row(view.values), values)
        blocks.append(values)
    matrix = _stacked_like(view.values, blocks)
    columns = [reduce(stacked, pieces) for pieces in zip(*parts, strict=True)]
    # A row that was all filled in would pass for an average node, and get a sure answer.
    kept = np.flatnonzero(np.concatenate(telling))
    if len(kept) < matrix.shape[0]:
        matrix, columns = matrix[kept], [column.take(kept) for column in columns]
    described = tuple(columns or map(_emptied, view.columns))
    sent = replace(view, values=matrix, missing=view.missing[:0], columns=described)
    rows = np.array([*raw, *vectors], int)[kept]
    placed = place_rows(sent, rows, len(ids), view.values)
    return placed, [*gaps, Gap("missing_features", name, placed.missing)]


def _stacked_like(like: Matrix, blocks: list[Matrix]) -> Matrix:
    none = np.zeros((0, like.shape[1]), np.float32)
    if not isinstance(like, np.ndarray):
        return sparse.csr_array(sparse.vstack([sparse.csr_array(each) for each in (none, *blocks)]))
    return to_dense(blocks[0]) if len(blocks) == 1 else np.vstack([none, *map(to_dense, blocks)])


def _emptied(column: typed.Column) -> typed.Column:
    if isinstance(column, typed.TextColumn):
        return typed.TextColumn(column.name, [])
    if isinstance(column, typed.NumberColumn):
        return replace(column, values=column.values[:0])
    return replace(column, codes=column.codes[:0])


def _plain_rows(records: AttributeRecords, encoders: list[Encoder]) -> FeatureLists:
    """Whole rows of plain numbers, which are far quicker as a list than column by column."""
    if any(encoder.kind != "number" for encoder in encoders):
        return {}
    whole = {row: cells for row, cells in records.items() if len(cells) == len(encoders)}
    rows = {row: [cells[each.column] for each in encoders] for row, cells in whole.items()}
    return {row: values for row, values in rows.items() if all(map(is_plain_number, values))}


def _is_vector(values: Sequence[Any], dimensions: int) -> bool:
    """Rather than a list of the features that a node has, which names none twice."""
    if len(values) != dimensions or isinstance(values[0], str):
        return False
    return set(values) <= {0, 1} or len(set(values)) < dimensions


def _as_one(encoders: list[Encoder]) -> NumberEncoder | None:
    """A table of numbers alone can take a row as a plain list."""
    numbers = [encoder for encoder in encoders if isinstance(encoder, NumberEncoder)]
    if not numbers or len(numbers) < len(encoders):
        return None
    fitted = {
        field: [value for encoder in numbers for value in getattr(encoder, field)]
        for field in ("fill", "center", "scale")
    }
    return numbers[0].model_copy(update=fitted)
