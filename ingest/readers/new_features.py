"""New nodes' features and raw attributes, as rows of the dataset's views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Bools, Ints, Matrix, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import (
    Encoder,
    Members,
    Numbers,
    ViewEncoding,
    folded,
    list_lengths,
    side_by_side,
)
from graphlabel.ingest.content.matrices import neutral_row, place_rows
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.records import Record
from graphlabel.ingest.content.tables import Column
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.json_bodies import Lists, attribute_table, stack_vectors
from graphlabel.ingest.reading import Reading

Records = dict[int, Record]
"""The attributes of the nodes that have some, by the position of the node."""

_WARNINGS = {
    "missing_features": "no features were sent for {nodes} in {places}, so neutral ones were used.",
    "missing_values": "filled in what {nodes} left out of {places}.",
    "unseen_values": "the dataset has nothing like the {places} of {nodes}, so that was left out. "
    "Check the spelling.",
}


@dataclass
class Gaps:
    """What the model was not told: by warning, the nodes' positions in each view or column."""

    _rows: dict[str, dict[str, Ints]] = field(default_factory=dict)

    def add(self, code: str, place: str, rows: Ints) -> None:
        if len(rows):
            self._rows.setdefault(code, {})[place] = rows

    def warn(self, ids: pa.Array, reading: Reading) -> None:
        for code, places in self._rows.items():
            nodes = ids.take(np.unique(np.concatenate(list(places.values()))))
            detail = _WARNINGS[code].format(nodes=examples(nodes), places=examples(places))
            reading.warn(code, detail)


def attributes_by_view(
    records: Records, encodings: Mapping[str, ViewEncoding]
) -> dict[str, Records]:
    """A column is named as it is, or as `view.column`."""
    users: dict[str, dict[str, Encoder]] = {}
    for view, encoding in encodings.items():
        for encoder in encoding.encoders:
            users.setdefault(encoder.column, {})[view] = encoder
    columns = list(users)
    for view, encoding in encodings.items():
        users = {f"{view}.{each.column}": {view: each} for each in encoding.encoders} | users
    unused = {
        prefix + name
        for view, encoding in encodings.items()
        for name in encoding.unused
        for prefix in ("", f"{view}.")
    }
    by_view: dict[str, Records] = {}
    checked: set[str] = set()
    for row, record in records.items():
        if unknown := [name for name in record if name not in users and name not in unused]:
            mend = (
                f"Its columns are {examples(columns, 20)}." if users else "Send features instead."
            )
            raise InvalidInputError(
                "unknown_attribute",
                f"nodes, row {row + 1}: the dataset has no column {examples(unknown)}. {mend}",
            )
        for name in record.keys() & users.keys() - checked:
            _check_unambiguous(name, users[name], row)
            checked.add(name)
        for name, value in record.items():
            for view, encoder in users.get(name, {}).items():
                by_view.setdefault(view, {}).setdefault(row, {})[encoder.column] = value
    return by_view


def _check_unambiguous(name: str, users: dict[str, Encoder], row: int) -> None:
    """Views that fitted a column alike hold copies of one column."""
    first, *others = users.values()
    if any(other != first for other in others):
        raise InvalidInputError(
            "ambiguous_attribute",
            f"nodes, row {row + 1}: several views have a column {quote(name)}. Say which is "
            f"meant, as in {examples(f'{view}.{name}' for view in users)}.",
        )


def encode_view(
    name: str,
    view: View,
    encoding: ViewEncoding | None,
    lists: Lists,
    records: Records,
    ids: pa.Array,
    reading: Reading,
    gaps: Gaps,
) -> View:
    encoders = encoding.encoders if encoding else []
    dimensions = view.values.shape[1]
    lists = _plain_rows(records, encoders) | lists
    raw = {row: record for row, record in records.items() if row not in lists}
    if len(encoders) == 1 and isinstance(encoders[0], Members):
        raw |= {
            row: {encoders[0].column: list(values)}
            for row, values in lists.items()
            if not _is_vector(values, dimensions)
        }
    vectors = {row: values for row, values in lists.items() if row not in raw}
    blocks: list[Matrix] = [sparse.csr_array((0, dimensions), dtype=np.float32)]
    telling: list[Bools] = [np.zeros(0, bool)]
    if raw and encoding:
        block, is_telling = _encode_records(raw, encoding, reading, gaps)
        blocks.append(block)
        telling.append(is_telling)
    if vectors:
        values = stack_vectors(name, vectors, ids, dimensions)
        is_null = np.isnan(values)
        telling.append(is_null.sum(1) < dimensions)
        gaps.add("missing_values", name, np.array(list(vectors))[is_null.any(1) & telling[-1]])
        if numbers := _as_one(encoders):
            values = numbers.rescale(values)
        elif is_null.any():
            values = np.where(is_null, neutral_row(view.values), values)
        blocks.append(values)
    # A row that was all filled in would pass for an average node, and get a sure answer.
    kept = np.flatnonzero(np.concatenate(telling))
    stacked = sparse.csr_array(sparse.vstack([sparse.csr_array(each) for each in blocks]))[kept]
    is_dense = isinstance(view.values, np.ndarray)
    rows = np.array([*raw, *vectors], int)[kept]
    placed = place_rows(to_dense(stacked) if is_dense else stacked, rows, len(ids), view.values)
    gaps.add("missing_features", name, placed.missing)
    return placed


def _plain_rows(records: Records, encoders: list[Encoder]) -> Lists:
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
    records: Records, encoding: ViewEncoding, reading: Reading, gaps: Gaps
) -> tuple[Matrix, Bools]:
    """The rows, and which of them hold a value at all."""
    kinds = {encoder.column: encoder.kind for encoder in encoding.encoders}

    def spelled(value: Any, kind: str) -> Any:
        is_fraction = kind == "number" and isinstance(value, float)
        return str(value).replace(".", ",") if is_fraction and encoding.decimal == "," else value

    whole = {
        row: {column: spelled(record.get(column), kind) for column, kind in kinds.items()}
        for row, record in records.items()
    }
    table = replace(attribute_table(whole, reading), decimal=encoding.decimal)
    blocks, lacking, unseen = zip(
        *(_encode_column(encoder, table[encoder.column]) for encoder in encoding.encoders),
        strict=True,
    )
    rows, is_telling = np.array(list(records)), ~np.all(lacking, axis=0)
    for column, is_lacking, is_unseen in zip(kinds, lacking, unseen, strict=True):
        gaps.add("missing_values", column, rows[is_lacking & is_telling])
        gaps.add("unseen_values", column, rows[is_unseen])
    return side_by_side(list(blocks)), is_telling


def _encode_column(encoder: Encoder, column: Column) -> tuple[Matrix, Bools, Bools]:
    """The features, the cells that are empty, and those of which the encoder knows no part."""
    if isinstance(encoder, Numbers):
        parsed = encoder.parse(column)
        column.refuse(parsed.unreadable, "invalid_feature", f"{{}} is not a {encoder.kind}.")
        is_empty = np.isnan(parsed.values).sum(1) == parsed.values.shape[1]
        return encoder.rescale(parsed.values), is_empty, np.zeros_like(is_empty)
    block = encoder.encode(column)
    if isinstance(encoder, Members):
        is_empty, has_value = np.array(column.cells.is_null()), list_lengths(column) > 0
    else:
        is_empty = np.array(folded(column.cells).is_null())
        has_value = ~is_empty
    return block, is_empty, has_value & (block.sum(1) == 0)


def _as_one(encoders: list[Encoder]) -> Numbers | None:
    """A table of numbers alone can take a row as a plain list."""
    numbers = [encoder for encoder in encoders if isinstance(encoder, Numbers)]
    if not numbers or len(numbers) < len(encoders):
        return None
    fitted = {
        field: [value for encoder in numbers for value in getattr(encoder, field)]
        for field in ("fill", "center", "scale")
    }
    return numbers[0].model_copy(update=fitted)
