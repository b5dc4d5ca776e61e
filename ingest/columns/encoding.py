"""A table's columns as one view."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Matrix, count_nonzero
from graphlabel.ingest.columns.encoders import (
    Category,
    Encoder,
    Numbers,
    Text,
    ViewEncoding,
    side_by_side,
)
from graphlabel.ingest.columns.kinds import choose, choose_quickly
from graphlabel.ingest.content.cells import as_text
from graphlabel.ingest.content.matrices import compact
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.messages import count, examples, quote
from graphlabel.ingest.reading import Reading, column_report
from graphlabel.ingest.roles.node_columns import Roles
from graphlabel.ingest.schemas.report import ColumnReport

REPEATS = {"id": "It repeats the ids.", "label": "It repeats the labels."}


@dataclass(frozen=True, eq=False)
class Encoded:
    values: Matrix
    encoding: ViewEncoding


def encode_table(table: Table, roles: Roles, reading: Reading) -> Encoded | None:
    """Encode the columns that have no role yet, and give each its role. None if none is usable."""
    chosen = _choose_encoders(table, roles, reading)
    if not chosen:
        return None
    # Numbers alone keep their values, as a matrix does. Beside other kinds they need a scale.
    is_mixed = any(encoder.kind not in ("number", "vector") for encoder in chosen)
    encoders, blocks, gaps = [], [], {}
    for encoder in chosen:
        column = table[encoder.column]
        if isinstance(encoder, Numbers):
            parsed = encoder.parse(column)
            encoder = encoder.fitted(parsed.values, is_mixed)
            block = encoder.rescale(parsed.values)
            gaps[column.name] = int(np.isnan(parsed.values).sum())
            if parsed.unreadable.any():
                row = int(parsed.unreadable.argmax())
                reading.warn(
                    "unreadable_values",
                    f"column {quote(column.name)} has {count(int(parsed.unreadable.sum()), 'cell')}"
                    f" without a {encoder.kind}, such as {quote(column.cells[row])} in "
                    f"{table.row(row)}. They count as missing.",
                )
        else:
            block = encoder.encode(column)
            if isinstance(encoder, Category):
                gaps[column.name] = len(table) - count_nonzero(block)
        encoders.append(encoder)
        blocks.append(block)
        roles[column.name] = ColumnReport(
            name=column.name, role="feature", encoding=encoder.kind, dimensions=block.shape[1]
        )
    reading.limits.check("dimensions", sum(block.shape[1] for block in blocks), table.file)
    if any(gaps.values()):
        reading.warn(
            "missing_values",
            f"filled in {count(sum(gaps.values()), 'missing value')} in "
            f"{examples(name for name in gaps if gaps[name])}.",
        )
    unused = [name for name in table.cells if name not in roles or roles[name].role != "feature"]
    encoding = ViewEncoding(encoders=encoders, unused=unused, decimal=table.decimal or ".")
    return Encoded(compact(side_by_side(blocks)), encoding)


def _choose_encoders(table: Table, roles: Roles, reading: Reading) -> list[Encoder]:
    wanted = set(reading.chosen("feature_columns", table))
    is_limited = bool(wanted) or reading.options.feature_columns == []
    copied = {
        REPEATS[column.role]: as_text(table.cells[name])
        for name, column in roles.items()
        if column.role in REPEATS and not table[name].is_list
    }
    for name in table.cells:
        if is_limited and name not in wanted:
            roles.setdefault(name, column_report(name, "ignored", "feature_columns leaves it out."))
    free = [name for name in table.cells if name not in roles and len(table)]
    quick = {name: choose_quickly(table[name], name in wanted) for name in free}
    reading.limits.check("text_columns", sum(kind is None for kind in quick.values()), table.file)
    encoders: list[Encoder] = []
    for name in free:
        choice = quick[name] or choose(table[name], reading, name in wanted)
        # In a tiny table, or among hundreds of columns, numbers equal the labels by chance.
        could_be_copy = isinstance(choice, Category | Text) or (
            len(table) > 20 and len(table.cells) < 200
        )
        if could_be_copy and name not in wanted:
            choice = _copy_of(table, name, copied) or choice
        if isinstance(choice, str):
            roles[name] = column_report(name, "ignored", choice)
        else:
            encoders.append(choice)
    return encoders


def _copy_of(table: Table, name: str, originals: dict[str, pa.Array]) -> str | None:
    if table[name].is_list:
        return None
    text = as_text(table.cells[name])
    return next((why for why, original in originals.items() if text.equals(original)), None)
