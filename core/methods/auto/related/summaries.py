"""Counts, means and extremes of the rows that a node reaches, as columns of a table."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.columns import CategoryColumn, NumberColumn
from graphlabel.core.data.related import RelatedShape
from graphlabel.core.methods.auto.inputs.edge_summaries import signed_log
from graphlabel.core.methods.auto.related.database import Database, Reached, Walker
from graphlabel.core.methods.auto.related.paths import Path, Step, steps_from
from graphlabel.core.saved.records import Record

_MOST_CATEGORIES = 8
_LARGEST_TABLE_OF_CATEGORIES = 24
_ROWS_THAT_FIND_SCALES = 50_000
_ROWS_READ_OF_A_HUB = 32


class Summary(Record):
    path: Path
    column: str | None = None
    """Without one, the rows themselves are counted."""
    onward: Step | None = None
    """A step down from the path's end, to rows such as a node's siblings."""
    most_onward: int = _ROWS_READ_OF_A_HUB
    categories: Sequence[int] = ()
    """The codes whose shares are given or, without a column, the rows."""
    center: float = 0
    unit: float = 1
    is_date: bool = False
    has_gaps: bool = False

    @property
    def table(self) -> str:
        return (self.onward or self.path).table

    @property
    def hops(self) -> int:
        return self.path.hops + bool(self.onward)

    @property
    def statistics(self) -> list[str]:
        """A name for each column that `of` gives."""
        if self.categories:
            return ["share"] * len(self.categories)
        if self.column is None:
            is_repeated = self.path.ends_in_shared_rows and not self.path.reaches_one_row
            return ["count", "distinct"] if is_repeated and not self.onward else ["count"]
        if self.onward:
            return ["mean"]
        gaps = ["missing"] * self.has_gaps
        if self.path.reaches_one_row:
            return ["value", *gaps]
        return ["mean", "least", "greatest", "spread", *["sum"] * (not self.is_date), *gaps]

    def fitted_to(self, column: NumberColumn | CategoryColumn) -> Self | None:
        """None if the column tells no rows apart."""
        if isinstance(column, CategoryColumn):
            commonest = _commonest(column.codes, len(column.categories))
            update = {"column": column.name, "categories": commonest}
            return self.model_copy(update=update) if commonest else None
        values = column.values[np.isfinite(column.values)]
        has_gaps = len(values) < len(column.values)
        if not len(values) or (values.min() == values.max() and not has_gaps):
            return None
        sample = values[:: 1 + len(values) // _ROWS_THAT_FIND_SCALES]
        center = float(np.median(sample))
        distances = np.abs(sample[sample != center] - center)
        return self.model_copy(
            update={
                "column": column.name,
                "center": center,
                "unit": 2 * float(np.median(distances)) if len(distances) else 1.0,
                "is_date": column.kind == "date",
                "has_gaps": has_gaps,
            }
        )

    def of(self, walker: Walker) -> Floats:
        """[nodes, statistics]. A node that reaches no row has zeros."""
        database, reached = walker.database, walker.along(self.path.steps)
        if self.onward is None:
            return np.column_stack(list(self._over(database, reached))).astype(np.float32)
        hubs, reached = reached.distinct()
        if self.column is None:
            of_hubs = [np.log1p(database.count_children(hubs, self.onward.link))]
        else:
            beyond = database.walk(hubs, [self.onward], self.most_onward)
            of_hubs = list(self._over(database, beyond))
        columns = [reached.means(values[reached.rows]) for values in of_hubs]
        return np.column_stack(columns).astype(np.float32)

    def _over(self, database: Database, reached: Reached) -> Iterator[Floats]:
        if self.categories:
            codes = reached.rows
            if self.column is not None:
                codes = database.codes(self.table, self.column, codes)
            yield from (reached.means(codes == code) for code in self.categories)
        elif self.column is None:
            yield np.log1p(reached.counts)
            if "distinct" in self.statistics:
                yield np.log1p(np.diff(reached.matrix(reached.rows.max(initial=0) + 1).indptr))
        else:
            yield from self._of_numbers(
                reached, database.numbers(self.table, self.column, reached.rows)
            )

    def _of_numbers(self, reached: Reached, values: Floats) -> Iterator[Floats]:
        is_known = np.isfinite(values)
        known = reached.only(is_known)
        with np.errstate(over="ignore"):
            scaled = ((values[is_known] - self.center) / self.unit).clip(-1e30, 1e30)
        tamed = signed_log(scaled)
        means = known.means(tamed)
        for statistic in self.statistics:
            match statistic:
                case "value" | "mean":
                    yield means
                case "least":
                    yield known.extremes(np.minimum, tamed)
                case "greatest":
                    yield known.extremes(np.maximum, tamed)
                case "spread":
                    yield np.sqrt(known.means(np.square(tamed - means[known.owners])))
                case "sum":
                    yield signed_log(known.sums(scaled + self.center / self.unit))
                case "missing":
                    yield reached.means(~is_known)


def choose_summaries(
    database: Database, shape: RelatedShape, paths: Sequence[Path], most_columns: int
) -> list[Summary]:
    """In the order of the paths. Where not all fit, each path keeps its first, the nearer more."""
    offered = [list(_summaries(database, Summary(path=path))) for path in paths]
    offered += [
        list(_summaries(database, Summary(path=path, onward=step)))
        for path in paths
        if path.ends_in_shared_rows and path.hops == 1
        for step in steps_from(path.table, shape)
        if not step.is_up
    ]
    ranked = sorted(
        ((1 + place) * 3**summary.hops, group, place)
        for group, summaries in enumerate(offered)
        for place, summary in enumerate(summaries)
    )
    chosen = []
    for _, group, place in ranked:
        if (width := len(offered[group][place].statistics)) <= most_columns:
            most_columns -= width
            chosen.append((group, place))
    return [offered[group][place] for group, place in sorted(chosen)]


def _summaries(database: Database, count: Summary) -> Iterator[Summary]:
    path, size = count.path, database.sizes[count.table]
    if path.steps:
        yield count
    if path.ends_in_shared_rows and not count.onward and 1 < size <= _LARGEST_TABLE_OF_CATEGORIES:
        yield count.model_copy(update={"categories": list(range(size))})
    for kind in (NumberColumn, CategoryColumn):
        for column in database.columns[count.table].values():
            if isinstance(column, kind) and (summary := count.fitted_to(column)):
                yield summary


def _commonest(codes: Ints, categories: int) -> list[int]:
    """None if there is just one, and none of those that are too rare to learn from by share."""
    counts = np.bincount(codes[codes >= 0], minlength=categories)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    return [int(code) for code in commonest if len(codes) / 100 < counts[code] < len(codes)]
