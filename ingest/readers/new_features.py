"""New nodes' features and raw attributes, as rows of the dataset's views."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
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
from graphlabel.ingest.columns.feature_matrices import neutral_row, place_rows, side_by_side
from graphlabel.ingest.columns.lists import list_lengths
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.tables import Column
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import examples
from graphlabel.ingest.readers.json_to_tables import FeatureLists, attribute_table, stack_vectors
from graphlabel.ingest.readers.new_attributes import AttributeRecords
from graphlabel.ingest.readers.new_columns import columns_in_features, stacked

_WARNINGS = {
    "missing_features": "no features were sent for {nodes} in {places}, so neutral ones were used.",
    "missing_values": "filled in what {nodes} left out of {places}.",
    "unseen_values": "the dataset has nothing like the {places} of {nodes}, so that was left out. "
    "Check the spelling.",
    "unseen_words": "the {places} of {nodes} matches nothing that was counted in the dataset, "
    "so only a sentence encoder can make use of that text.",
}
_CODES = {"unseen_words": "unseen_values"}


@dataclass(frozen=True, eq=False)
class Gap:
    """Something that the model was not told."""

    code: str
    place: str
    """A view or a column."""
    rows: Ints
    """The positions of the new nodes that it concerns, which may be none."""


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
    blocks: list[Matrix] = [sparse.csr_array((0, dimensions), dtype=np.float32)]
    telling: list[Bools] = [np.zeros(0, bool)]
    gaps: list[Gap] = []
    # The first part has no rows. It settles whether there are columns, and which.
    parts: list[Sequence[typed.Column]] = [[_emptied(column) for column in view.columns]]
    if raw and encoding:
        encoded, is_telling, gaps = _encode_records(raw, encoding, view.words, context)
        blocks.append(encoded.values)
        parts.append(encoded.columns)
        telling.append(is_telling)
    if vectors:
        values = stack_vectors(name, vectors, ids, dimensions)
        is_null = np.isnan(values)
        telling.append(is_null.sum(1) < dimensions)
        partly_null = np.array(list(vectors))[is_null.any(1) & telling[-1]]
        gaps.append(Gap("missing_values", name, partly_null))
        numbers = _as_one(counted)
        if view.columns:
            parts.append(columns_in_features(values, encoders, are_scaled=numbers is None))
        if numbers:
            values = numbers.rescale(values)
        elif is_null.any():
            values = np.where(is_null, neutral_row(view.values), values)
        blocks.append(values)
    # A row that was all filled in would pass for an average node, and get a sure answer.
    kept = np.flatnonzero(np.concatenate(telling))
    matrix = sparse.csr_array(sparse.vstack([sparse.csr_array(each) for each in blocks]))[kept]
    columns = [reduce(stacked, pieces).take(kept) for pieces in zip(*parts, strict=False)]
    sent = replace(
        view,
        values=to_dense(matrix) if isinstance(view.values, np.ndarray) else matrix,
        missing=view.missing[:0],
        columns=tuple(columns),
    )
    rows = np.array([*raw, *vectors], int)[kept]
    placed = place_rows(sent, rows, len(ids), view.values)
    return placed, [*gaps, Gap("missing_features", name, placed.missing)]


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
    rows = {row: [cells.get(each.column) for each in encoders] for row, cells in records.items()}
    return {row: values for row, values in rows.items() if all(map(_is_plain_number, values))}


def _is_plain_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= FLOAT32_MAX


def _is_vector(values: Sequence[Any], dimensions: int) -> bool:
    """Rather than a list of the features that a node has, which names none twice."""
    if len(values) != dimensions or isinstance(values[0], str):
        return False
    return set(values) <= {0, 1} or len(set(values)) < dimensions


def _encode_records(
    records: AttributeRecords,
    encoding: ViewEncoding,
    kept_texts: Collection[str],
    context: FileContext,
) -> tuple[View, Bools, list[Gap]]:
    """The rows, which of them hold a value at all, and what they lack."""
    kinds = {encoder.column: encoder.kind for encoder in encoding.encoders}

    def spelled(value: Any, kind: str) -> Any:
        is_fraction = kind == "number" and isinstance(value, float)
        return str(value).replace(".", ",") if is_fraction and encoding.decimal == "," else value

    whole = {
        row: {column: spelled(record.get(column), kind) for column, kind in kinds.items()}
        for row, record in records.items()
    }
    table = replace(attribute_table(whole, context), decimal=encoding.decimal)
    blocks, columns, lacking, unseen = zip(
        *(_encode_column(encoder, table[encoder.column]) for encoder in encoding.encoders),
        strict=True,
    )
    rows, is_telling = np.array(list(records)), ~np.all(lacking, axis=0)
    gaps = []
    for column, is_lacking, is_unseen in zip(kinds, lacking, unseen, strict=True):
        gaps.append(Gap("missing_values", column, rows[is_lacking & is_telling]))
        code = "unseen_words" if column in kept_texts else "unseen_values"
        gaps.append(Gap(code, column, rows[is_unseen]))
    view = View(side_by_side(list(blocks)), columns=tuple(filter(None, columns)))
    return view, is_telling, gaps


def _encode_column(
    encoder: Encoder, column: Column
) -> tuple[Matrix, typed.Column | None, Bools, Bools]:
    """The features, the typed column, the empty cells, and those of which no part is known."""
    if isinstance(encoder, NumberEncoder):
        parsed = encoder.parse(column)
        column.refuse(parsed.unreadable, "invalid_feature", f"{{}} is not a {encoder.kind}.")
        is_empty = np.isnan(parsed.values).sum(1) == parsed.values.shape[1]
        return (
            encoder.rescale(parsed.values),
            encoder.typed(parsed.values),
            is_empty,
            np.zeros_like(is_empty),
        )
    block = encoder.encode(column)
    if isinstance(encoder, SetEncoder):
        is_empty, has_value = np.array(column.cells.is_null()), list_lengths(column) > 0
        return block, None, is_empty, has_value & (block.sum(1) == 0)
    is_empty = np.array(folded_text(column.cells).is_null())
    is_unseen = ~is_empty & (block.sum(1) == 0) & (encoder.dimensions > 0)
    return block, encoder.typed(column), is_empty, is_unseen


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
