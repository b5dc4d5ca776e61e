"""A table's columns as one view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Bools, Matrix, count_nonzero
from graphlabel.ingest.columns.encoders import CategoryEncoder, Encoder, NumberEncoder, ViewEncoding
from graphlabel.ingest.columns.feature_matrices import dense_or_sparse, side_by_side
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.schemas.report import ColumnReport, ColumnRoles


@dataclass(frozen=True, eq=False)
class EncodedTable:
    values: Matrix
    encoding: ViewEncoding
    roles: ColumnRoles
    """Of the columns that became features."""


def encode_table(
    table: Table, chosen: Sequence[Encoder], context: FileContext
) -> tuple[EncodedTable, Findings]:
    """Finish fitting the chosen encoders, of which there is at least one, and apply them."""
    # Numbers alone keep their values, as a matrix does. Beside other kinds they need a scale.
    is_mixed = any(encoder.kind not in ("number", "vector") for encoder in chosen)
    encoders, blocks, roles, gaps, warnings = [], [], {}, {}, []
    for encoder in chosen:
        column = table[encoder.column]
        if isinstance(encoder, NumberEncoder):
            parsed = encoder.parse(column)
            encoder = encoder.fitted(parsed.values, is_mixed)
            block = encoder.rescale(parsed.values)
            gaps[column.name] = int(np.isnan(parsed.values).sum())
            if parsed.unreadable.any():
                detail = _describe_unreadable(column, parsed.unreadable, encoder.kind)
                warnings.append(context.warning("unreadable_values", detail))
        else:
            block = encoder.encode(column)
            if isinstance(encoder, CategoryEncoder):
                gaps[column.name] = len(table) - count_nonzero(block)
        encoders.append(encoder)
        blocks.append(block)
        roles[column.name] = ColumnReport(
            name=column.name, role="feature", encoding=encoder.kind, dimensions=block.shape[1]
        )
    context.limits.check("dimensions", sum(block.shape[1] for block in blocks), table.file)
    if any(gaps.values()):
        detail = (
            f"filled in {count(sum(gaps.values()), 'missing value')} in "
            f"{examples(name for name in gaps if gaps[name])}."
        )
        warnings.append(context.warning("missing_values", detail))
    unused = [name for name in table.cells if name not in roles]
    encoding = ViewEncoding(encoders=encoders, unused=unused, decimal=table.decimal or ".")
    values = dense_or_sparse(side_by_side(blocks))
    return EncodedTable(values, encoding, roles), all_warnings(warnings)


def _describe_unreadable(column: Column, is_unreadable: Bools, kind: str) -> str:
    row = int(is_unreadable.argmax())
    return (
        f"column {quote(column.name)} has {count(int(is_unreadable.sum()), 'cell')} without a "
        f"{kind}, such as {quote(column.cells[row])} in {column.table.row(row)}. "
        "They count as missing."
    )
