"""A table's columns as one view."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from graphlabel.core.arrays import Bools, count_nonzero
from graphlabel.core.data import columns as typed
from graphlabel.core.data.dataset import View
from graphlabel.ingest.columns.encoders import (
    CategoryEncoder,
    Encoder,
    NumberEncoder,
    ViewEncoding,
    WordCountEncoder,
    holds_text,
)
from graphlabel.ingest.columns.feature_matrices import dense_or_sparse, side_by_side
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.schemas.report import ColumnReport, ColumnRoles

# A larger table of numbers is a matrix, and a copy that showed its gaps would triple its memory.
_MOST_NUMBERS_TO_COPY = 50_000_000


@dataclass(frozen=True, eq=False)
class EncodedTable:
    view: View
    """With a row for each of the table's."""
    encoding: ViewEncoding
    roles: ColumnRoles
    """Of the columns that became features."""


def encode_table(
    table: Table, chosen: Sequence[Encoder], context: FileContext
) -> tuple[EncodedTable, Findings]:
    """Finish fitting the chosen encoders, of which there is at least one, and apply them."""
    # Numbers alone keep their values, as a matrix does. Beside other kinds they need a scale.
    others = [encoder for encoder in chosen if encoder.kind not in ("number", "vector")]
    is_mixed = any(encoder.dimensions or isinstance(encoder, NumberEncoder) for encoder in others)
    may_copy = bool(others) or len(table) * len(chosen) <= _MOST_NUMBERS_TO_COPY
    columns: list[typed.Column | None] = []
    encoders, blocks, roles, gaps, warnings = [], [], {}, {}, []
    for encoder in chosen:
        column = table[encoder.column]
        if isinstance(encoder, NumberEncoder):
            parsed = encoder.parse(column)
            encoder = encoder.fitted(parsed.values, is_mixed)
            block = encoder.rescale(parsed.values)
            columns.append(encoder.typed(parsed.values) if may_copy else None)
            gaps[column.name] = int(np.isnan(parsed.values).sum())
            if parsed.unreadable.any():
                detail = describe_unreadable(column, parsed.unreadable, encoder.kind)
                warnings.append(context.warning("unreadable_values", detail))
        else:
            block = encoder.encode(column)
            if isinstance(encoder, CategoryEncoder | WordCountEncoder):
                columns.append(encoder.typed(column))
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
    view = View(dense_or_sparse(side_by_side(blocks)))
    # Numbers without gaps are in the view just as they were sent.
    if (others or any(gaps.values())) and any(columns):
        spans = feature_spans(encoders)
        view = View(
            view.values,
            columns=tuple(filter(None, columns)),
            words={each.column: spans[each.column] for each in encoders if holds_text(each)},
            lists={e.column: spans[e.column] for e in encoders if e.kind in ("vector", "set")},
        )
    return EncodedTable(view, encoding, roles), all_warnings(warnings)


def feature_spans(encoders: Sequence[Encoder]) -> dict[str, range]:
    """Which of a view's features each column became."""
    ends = list(accumulate((encoder.dimensions for encoder in encoders), initial=0))
    return {each.column: range(*span) for each, span in zip(encoders, pairwise(ends), strict=True)}


def describe_unreadable(column: Column, is_unreadable: Bools, kind: str) -> str:
    row = int(is_unreadable.argmax())
    return (
        f"column {quote(column.name)} has {count(int(is_unreadable.sum()), 'cell')} without a "
        f"{kind}, such as {quote(column.cells[row])} in {column.table.row(row)}. "
        "They count as missing."
    )
