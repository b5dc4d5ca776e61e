"""Columns and links that give the label away on labelled rows, and are empty on the others.

Such a thing was filled in along with the label. A model would learn it and nothing else, and
have no answer for the rows that need one.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.data.related import NO_ROW, Link
from graphlabel.core.errors import Notice
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.numerals import MISSING
from graphlabel.ingest.content.tables import Cells, to_mask
from graphlabel.ingest.messages import quote
from graphlabel.ingest.related.building.leak_evidence import gives_labels_away, is_confined
from graphlabel.ingest.related.building.ordering import OrderedTables

_MOST_STEPS = 3
_LONGEST_PLACEHOLDER = 8
_FEWEST_DEFAULTS = 10


@dataclass(frozen=True, eq=False)
class Leak:
    table: str
    column: str
    link: Link | None = None
    """Set if it is the link of this column that leaks, and not the column's values."""

    def warning(self) -> Notice:
        name = quote(f"{self.table}.{self.column}")
        what, fix = (
            (f"The link {name}", "Leave it out of the option links")
            if self.link
            else (f"The column {name}", "Name it in the option ignore_columns")
        )
        return Notice(
            code="label_leak",
            detail=f"{what} gives the label away on labelled rows and is empty on the others, "
            f"so it was left out. {fix} to silence this.",
        )


@dataclass(frozen=True, eq=False)
class _Step:
    link: Link
    is_to_parent: bool

    @property
    def table(self) -> str:
        return self.link.target if self.is_to_parent else self.link.source


def find_leaks(
    ordered: OrderedTables, target: str, labels: Labels, columns: dict[str, Collection[str]]
) -> list[Leak]:
    """`columns` are those of each table that may become features."""
    classes = np.where(labels.machine_made, UNLABELED, _one_class_each(labels))
    is_labeled = classes != UNLABELED
    if is_labeled.all() or len(np.unique(classes[is_labeled])) < 2:
        return []
    return list(_Search(ordered, classes, columns).leaks(target))


def _one_class_each(labels: Labels) -> Ints:
    """Lists of tags seldom repeat, so each counts as its most common tag that not all have."""
    if not labels.multi_label or not labels.vocabulary():
        return labels.targets
    tags = labels.tag_matrix(labels.vocabulary())
    times = tags.sum(0)
    weights = np.where(times < np.count_nonzero(labels.targets != UNLABELED), times, 0.5)
    commonest = sparse.csr_array(tags * weights).argmax(1) + (tags.sum(1) > 0)
    return np.where(labels.targets == UNLABELED, UNLABELED, commonest)


@dataclass(frozen=True, eq=False)
class _Search:
    ordered: OrderedTables
    classes: Ints
    columns: dict[str, Collection[str]]

    def leaks(self, target: str) -> Iterator[Leak]:
        """Each table is looked at from the nodes along one shortest path."""
        paths: list[tuple[_Step, ...]] = [()]
        seen = {target}
        for path in paths:
            table = path[-1].table if path else target
            yield from self._leaking_columns(table, path)
            for step in self._steps_from(table, path):
                longer = (*path, step)
                reached = self._reached(longer, np.ones(self._rows(step.table), bool))
                if is_confined(reached != NO_ROW, self.classes) and self._tells(longer, reached):
                    yield Leak(step.link.source, step.link.column, step.link)
                elif step.table not in seen:
                    seen.add(step.table)
                    paths.append(longer)

    def _steps_from(self, table: str, path: tuple[_Step, ...]) -> Iterator[_Step]:
        for link in self.ordered.links.values() if len(path) < _MOST_STEPS else ():
            if all(link is not step.link for step in path):
                if link.source == table:
                    yield _Step(link, is_to_parent=True)
                if link.target == table:
                    yield _Step(link, is_to_parent=False)

    def _rows(self, table: str) -> int:
        implied = self.ordered.implied
        return len(implied[table] if table in implied else self.ordered.tables[table])

    def _reached(self, path: tuple[_Step, ...], is_wanted: Bools) -> Ints:
        """For each node, one of the wanted rows at the end of the path, or NO_ROW."""
        found = np.where(is_wanted, np.arange(len(is_wanted), dtype=np.int32), NO_ROW)
        for step in reversed(path):
            rows = step.link.rows
            if step.is_to_parent:
                found = np.append(found, NO_ROW)[rows]
            else:
                is_joined = (rows != NO_ROW) & (found != NO_ROW)
                of_parents = np.full(self._rows(step.link.target), NO_ROW, np.int32)
                of_parents[rows[is_joined]] = found[is_joined]
                found = of_parents
        return found

    def _tells(self, path: tuple[_Step, ...], reached: Ints) -> bool:
        """Whether having such a row tells the label, or the row itself, or one of its cells."""
        step = path[-1]
        values = [pa.array(np.zeros(self._rows(step.table), np.int8))]
        names = list(self.columns.get(step.table, ()))
        values += [self.ordered.tables[step.table].cells[name] for name in names]
        onward = [
            each.link.rows for each in self._steps_from(step.table, path[-1:]) if each.is_to_parent
        ]
        own = [np.arange(self._rows(step.table))] if step.is_to_parent else []
        values += [pa.array(rows, mask=rows == NO_ROW) for rows in [*own, *onward]]
        return any(gives_labels_away(cells, reached, self.classes) for cells in values)

    def _leaking_columns(self, table: str, path: tuple[_Step, ...]) -> Iterator[Leak]:
        for name in self.columns.get(table, ()):
            cells = self.ordered.tables[table].cells[name]
            is_filled = _is_filled(cells)
            if not path:
                is_filled &= ~_is_default(cells, is_filled & (self.classes == UNLABELED))
            if is_filled.all():
                continue
            reached = self._reached(path, is_filled)
            if is_confined(reached != NO_ROW, self.classes) and gives_labels_away(
                cells, reached, self.classes, if_unsure=True
            ):
                yield Leak(table, name)


def _is_default(cells: Cells, is_unlabeled: Bools) -> Bools:
    """A `0` or `pending` that all unlabelled rows have says as little as an empty cell."""
    if np.count_nonzero(is_unlabeled) >= _FEWEST_DEFAULTS and not pa.types.is_nested(cells.type):
        is_same = to_mask(pc.equal(cells, cells[int(is_unlabeled.argmax())]))
        if is_same[is_unlabeled].all():
            return is_same
    return np.zeros(len(cells), bool)


def _is_filled(cells: Cells) -> Bools:
    is_filled = ~to_mask(pc.is_null(cells, nan_is_null=True))
    if pa.types.is_string(cells.type):
        is_short = to_mask(pc.less_equal(pc.binary_length(cells), _LONGEST_PLACEHOLDER))
        is_filled[is_short] = ~matches(cells.filter(is_short), MISSING)
    return is_filled
