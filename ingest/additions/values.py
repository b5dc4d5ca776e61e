"""A table's cells or a matrix, parsed as the kinds of column that a view or a relation has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.additions.addition import to_rows
from graphlabel.ingest.additions.outline import Outline
from graphlabel.ingest.columns.encoders import Encoder, NumberEncoder, SetEncoder
from graphlabel.ingest.columns.encoding import describe_unreadable
from graphlabel.ingest.columns.lists import list_items
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.tables import Cells, Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.messages import count


def number_width(encoder: NumberEncoder) -> int:
    """The encoders of edges are never fitted, and so know no `dimensions`."""
    return encoder.dimensions if encoder.kind == "vector" else 1


def parsed_rows(
    table: Table, encoders: Sequence[Encoder], context: FileContext
) -> tuple[pa.Table, Findings]:
    """A column that the table lacks is missing in every row."""
    numbers: list[Floats] = [np.empty((len(table), 0))]
    others, warnings = {}, []
    absent = pa.nulls(len(table), pa.string())
    for index, encoder in enumerate(encoders):
        column = Column(table, encoder.column, table.cells.get(encoder.column, absent))
        column.refuse_if_unusable()
        if isinstance(encoder, NumberEncoder):
            values, findings = _parsed_numbers(column, encoder, context)
            numbers.append(values)
            warnings.append(findings)
        elif isinstance(encoder, SetEncoder):
            others[index] = _item_lists(column, encoder)
        else:
            others[index] = as_text(column.cells)
    return to_rows(np.hstack(numbers), others), all_warnings(warnings)


def takes_matrix(outline: Outline, view: str) -> bool:
    """Whether a row of the view can come as a plain list of numbers."""
    encoders = outline.encoders(view)
    return _lone_set(encoders) is not None or all(isinstance(e, NumberEncoder) for e in encoders)


def matrix_rows(values: Matrix, view: str, outline: Outline, file: str) -> pa.Table:
    dimensions = outline.dimensions[view]
    if values.shape[1] != dimensions:
        raise InvalidInputError(
            "invalid_feature",
            f"{file} has {count(values.shape[1], 'feature')} for each node, and the project's "
            f"nodes have {dimensions:,}. Send the same features, in the same order.",
        )
    if (encoder := _lone_set(outline.encoders(view))) is None:
        return to_rows(values, {})
    present = sparse.csr_array(np.nan_to_num(values) if isinstance(values, np.ndarray) else values)
    names = pa.array(encoder.values or np.arange(dimensions)).cast(pa.string())
    items = pa.ListArray.from_arrays(present.indptr.astype(np.int32), names.take(present.indices))
    return to_rows(np.empty((values.shape[0], 0)), {0: items})


def table_as_matrix(table: Table, names: Sequence[str], dimensions: int) -> Floats:
    """The columns are a view's features in order, or there is one that holds them as a list."""
    if len(names) == 1 < dimensions:
        encoders = [NumberEncoder(kind="vector", column=names[0], fill=[0] * dimensions)]
    else:
        encoders = [NumberEncoder(kind="number", column=name) for name in names]
    blocks = []
    for encoder in encoders:
        parsed = encoder.parse(table[encoder.column])
        table[encoder.column].refuse(parsed.unreadable, "invalid_feature", "{} is not a number.")
        blocks.append(parsed.values)
    return np.hstack(blocks)


def with_decimal(table: Table, decimal: str) -> Table:
    """A few rows may not show which mark their numbers use."""
    return replace(table, decimal=table.decimal or decimal)


def _parsed_numbers(
    column: Column, encoder: NumberEncoder, context: FileContext
) -> tuple[Floats, Findings]:
    if context.options.day_first is not None:
        encoder = encoder.model_copy(update={"day_first": context.options.day_first})
    if column.is_list and encoder.kind != "vector":
        column = replace(column, cells=as_text(column.cells))
    parsed = encoder.parse(column)
    if not parsed.unreadable.any():
        return parsed.values, Findings()
    # As in a first upload, a stray word among many numbers is a gap. Many are another column.
    if parsed.unreadable.sum() > 0.05 * len(column.cells):
        problem = f"{{}} is not a {encoder.kind}, as the stored values are. Correct or clear it."
        column.refuse(parsed.unreadable, "invalid_feature", problem)
    detail = describe_unreadable(column, parsed.unreadable, encoder.kind)
    return parsed.values, context.warning("unreadable_values", detail)


def _item_lists(column: Column, encoder: SetEncoder) -> Cells:
    # Encoding refuses what is not the number of a feature.
    encoder.encode(column)
    rows, items = list_items(column)
    starts = np.searchsorted(rows, np.arange(len(column.cells) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(starts, as_text(items.cells))


def _lone_set(encoders: Sequence[Encoder]) -> SetEncoder | None:
    return encoders[0] if len(encoders) == 1 and isinstance(encoders[0], SetEncoder) else None
