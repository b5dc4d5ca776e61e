"""What a node's own edges say of it: how many, how heavy, of which sign and kind, and when."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.columns import NumberColumn
from graphlabel.core.methods.auto.inputs.sides import EdgeColumn, Side
from graphlabel.core.saved.records import Record

_MOST_COLUMNS = 16
_MOST_CATEGORIES = 8


def signed_log(values: Floats) -> Floats:
    """Amounts and counts span many orders of size, and may be negative."""
    logs: Floats = np.sign(values) * np.log1p(np.abs(values))
    return logs


class ColumnSummary(Record):
    position: int | None
    """Among the relation's columns. None is the weights."""
    center: float = 0
    unit: float = 1
    is_signed: bool = False
    categories: Sequence[int] = ()

    @classmethod
    def fit(cls, position: int | None, column: EdgeColumn) -> Self | None:
        """None if the column tells no edges apart."""
        if not isinstance(column, NumberColumn):
            counts = np.bincount(column.codes[column.codes >= 0])
            commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
            return cls(position=position, categories=commonest.tolist())
        values = column.values[~np.isnan(column.values)].astype(np.float64)
        if not len(values) or values.min() == values.max():
            return None
        if column.kind == "date":
            return cls(position=position, center=values.mean(), unit=values.std())
        unit = np.median(np.abs(values[values != 0]))
        return cls(position=position, unit=unit, is_signed=values.min() < 0)

    def of(self, side: Side) -> Iterator[Floats]:
        column = _weights(side) if self.position is None else side.columns[self.position]
        if not isinstance(column, NumberColumn):
            for code in self.categories:
                count = side.reduce(np.add, (column.codes == code).astype(np.float32))
                yield from (count / np.maximum(side.degrees, 1), np.log1p(count))
            return
        values = ((column.values.astype(np.float64) - self.center) / self.unit).clip(-1e20, 1e20)
        known = np.maximum(side.reduce(np.add, np.isfinite(values).astype(np.float32)), 1)
        total = side.reduce(np.add, np.nan_to_num(values))
        least, greatest = side.reduce(np.fmin, values), side.reduce(np.fmax, values)
        last = greatest - least if column.kind == "date" else total
        yield from map(signed_log, (total / known, least, greatest, last))
        if self.is_signed:
            negative = side.reduce(np.add, (values < 0).astype(np.float32))
            yield from (negative / known, np.log1p(negative))


class SideSummary(Record):
    columns: Sequence[ColumnSummary]

    @classmethod
    def fit(cls, side: Side) -> Self:
        columns = [(None, _weights(side)), *enumerate(side.columns[:_MOST_COLUMNS])]
        fitted = (ColumnSummary.fit(position, column) for position, column in columns)
        return cls(columns=[summary for summary in fitted if summary])

    def of(self, side: Side) -> Iterator[Floats]:
        """Columns with a value for each node."""
        yield np.log1p(side.degrees)
        if side.mutual is not None:
            yield side.mutual / np.maximum(side.degrees, 1)
        for summary in self.columns:
            yield from summary.of(side)


def _weights(side: Side) -> NumberColumn:
    return NumberColumn("weight", "number", side.weights)
