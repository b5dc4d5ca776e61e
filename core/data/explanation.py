"""Why a model gives a node its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import View


@dataclass(frozen=True)
class Feature:
    """Something of one node that could be left out: a word, a cell, or an entry of a matrix."""

    name: str
    value: Any
    column: str | None = None
    """The table's column that holds it."""


class FeatureRemover(Protocol):
    """One node's row of one view."""

    @property
    def features(self) -> Sequence[Feature]: ...

    def without(self, removals: Sequence[Ints]) -> View:
        """A row for each removal, which lists positions in `features` and may be empty."""


@dataclass(frozen=True)
class SharedRow:
    """A row of a related table that a node has in common with nodes that were given its label."""

    table: str
    row: int
    """Its position in that table, which may be the target table."""
    through: tuple[str, ...]
    """The names of the links that lead to it from the node."""
    with_label: int
    """How many other nodes that reach it were given the label."""
    labeled: int
    """How many were given any label."""
    weight: float
    """Its share, from 0 to 1, of all that shared rows say for the label."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each part maps its members to their weights, the heaviest first."""

    label: str
    examples: dict[int, float]
    """Nodes that were given this label, by how close they are to the node, from 0 to 1."""
    features: list[tuple[Feature, float]]
    """By how much the label's probability falls without each."""
    neighbors: dict[int, float]
    """By how much it falls without the edges to each. One that speaks against it is negative."""
    shared_rows: tuple[SharedRow, ...] = ()
