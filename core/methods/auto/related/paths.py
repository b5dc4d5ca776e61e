"""The ways that lead from the target table to the others.

A path goes down to the rows that name the node, and then up to the rows that those name. It never
turns down again, so it reaches no more rows than its longest table has, however large a hub is.
"""

from collections.abc import Iterator
from itertools import pairwise

from graphlabel.core.data.related import RelatedShape
from graphlabel.core.saved.records import Record

_MOST_HOPS_DOWN, _MOST_HOPS = 2, 3
_MOST_PATHS = 40


class Step(Record):
    link: str
    is_up: bool
    """From a row to the one that it names. Down is to all the rows that name it."""
    table: str
    """Where it ends."""


class Path(Record):
    steps: tuple[Step, ...]
    table: str
    """Where it ends. Without steps, that is the target table."""

    @property
    def hops(self) -> int:
        """Down to a row and up from it again is one hop, as through a join table."""
        turns = sum(after.is_up and not before.is_up for before, after in pairwise(self.steps))
        return len(self.steps) - turns

    @property
    def reaches_one_row(self) -> bool:
        return all(step.is_up for step in self.steps)

    @property
    def ends_in_shared_rows(self) -> bool:
        """Whether several nodes can reach the same row."""
        return bool(self.steps) and self.steps[-1].is_up

    def then(self, step: Step) -> "Path":
        return Path(steps=(*self.steps, step), table=step.table)


def column_name(path: Path, column: str | None) -> str:
    """Without a column, the name stands for the rows themselves."""
    return path.table if column is None else f"{path.table}.{column}"


def steps_from(table: str, shape: RelatedShape) -> Iterator[Step]:
    for link in sorted(shape.links, key=lambda link: (link.source, link.column)):
        name = f"{link.source}.{link.column}"
        if link.matched and link.source == table:
            yield Step(link=name, is_up=True, table=link.target)
        if link.matched and link.target == table:
            yield Step(link=name, is_up=False, table=link.source)


def paths_of(shape: RelatedShape) -> list[Path]:
    """The nearest first, beginning with the path that goes nowhere."""
    found: list[Path] = []
    rim = [Path(steps=(), table=shape.target)]
    while rim and len(found) < 10 * _MOST_PATHS:
        found += rim
        rim = [
            path.then(step)
            for path in rim
            for step in steps_from(path.table, shape)
            if _may_follow(path, step)
        ]
    return sorted(found, key=lambda path: path.hops)[:_MOST_PATHS]


def _may_follow(path: Path, step: Step) -> bool:
    if not path.steps:
        return True
    last, hops = path.steps[-1], path.then(step).hops
    if not step.is_up:
        return not last.is_up and hops <= _MOST_HOPS_DOWN
    leads_back = not last.is_up and last.link == step.link
    return not leads_back and hops <= _MOST_HOPS
