"""A node as one row of a table: its columns, its own edges, and summaries of its neighbours.

Smoothing assumes that neighbours are alike. A profile leaves that to the model, as the strongest
baselines of GraphLand and GADBench do. It holds no labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from graphlabel.core.arrays import Floats, Ints, to_dense
from graphlabel.core.data.columns import NumberColumn
from graphlabel.core.data.dataset import DatasetShape, View
from graphlabel.core.methods.auto.inputs.edge_summaries import SideSummary, signed_log
from graphlabel.core.methods.auto.inputs.sides import Side
from graphlabel.core.saved.records import Array, Record

if TYPE_CHECKING:
    from graphlabel.core.methods.auto.related.inputs import RelatedInputs

Part = Literal["own", "with_means", "whole", "degrees"]

_MOST_COLUMNS = 300
_WIDEST_MATRICES = 100
_FEWEST_SUMMARISED, _MOST_SUMMARISED = 8, 96
_SUMMARISED_CELLS = 1_500_000


def summarised_columns(nodes: int) -> int:
    """Over all sides. Each becomes five columns of a profile, so a larger graph gets fewer."""
    return min(max(_SUMMARISED_CELLS // nodes, _FEWEST_SUMMARISED), _MOST_SUMMARISED)


def tabular_views(shape: DatasetShape, is_large: bool) -> list[str]:
    """The views whose columns mean something one by one, unlike those of a wide matrix."""
    matrices = sum(view.dimensions for view in shape.views if not view.columns)
    narrow = matrices <= _WIDEST_MATRICES and not is_large
    return [v.name for v in shape.views if v.dimensions > v.words and (v.columns or narrow)]


class TableColumns(Record):
    view: int
    """Its position among the dataset's views."""
    values: Array
    """The columns of the view's matrix that are read."""
    gaps: Sequence[int]
    """The typed columns in which a missing value is worth knowing of."""

    @classmethod
    def fit(cls, position: int, view: View, most: int) -> Self:
        columns = view.columns_without_words()
        filled = np.asarray((view.values != 0).sum(0))[columns]
        gaps = [
            index
            for index, column in enumerate(view.columns)
            if isinstance(column, NumberColumn) and np.isnan(column.values).any()
        ]
        fullest = np.sort(columns[np.argsort(-filled, kind="stable")[:most]])
        return cls(view=position, values=fullest, gaps=gaps[:most])

    def of(self, views: Mapping[str, View]) -> Floats:
        view = list(views.values())[self.view]
        gaps = np.zeros((view.values.shape[0], len(self.gaps)), np.float32)
        # New nodes that come as plain vectors have no typed columns.
        for place, index in enumerate(self.gaps if view.columns else ()):
            column = view.columns[index]
            assert isinstance(column, NumberColumn)
            gaps[:, place] = np.isnan(column.values)
        return np.hstack([to_dense(view.values[:, self.values]), gaps]).clip(-1e15, 1e15)


class ProfileLayout(Record):
    tables: Sequence[TableColumns]
    sides: Sequence[SideSummary]
    summarised: int
    """How many of a neighbour's own columns are summed up, on each side."""

    @classmethod
    def fit(
        cls, views: Mapping[str, View], tabular: list[str], sides: list[Side], nodes: int
    ) -> Self:
        return cls(
            tables=[
                TableColumns.fit(position, view, _MOST_COLUMNS // len(tabular) + 1)
                for position, (name, view) in enumerate(views.items())
                if name in tabular
            ],
            sides=[SideSummary.fit(side) for side in sides],
            summarised=max(1, summarised_columns(nodes) // max(2, len(sides))),
        )


@dataclass(frozen=True, eq=False)
class Profiles:
    """Of a dataset's nodes, or of new ones."""

    layout: ProfileLayout
    views: Mapping[str, View]
    sides: Sequence[Side]
    old: tuple["Profiles", Ints] | None = None
    """For new nodes: the dataset's profiles, and those of its nodes that the sides reach."""
    related: "RelatedInputs | None" = None

    @cached_property
    def own(self) -> Floats:
        """Summaries of a node's edges, then its columns, then summaries of its related rows."""
        pairs = zip(self.layout.sides, self.sides, strict=True)
        of_edges = [column for summary, side in pairs for column in summary.of(side)]
        columns = [table.of(self.views) for table in self.layout.tables]
        if self.related:
            # A table may have nothing to sum up, and a model needs a column.
            columns += self.related.columns or [self.related.described[:, None].astype(np.float32)]
        return np.column_stack([*of_edges, *columns]).astype(np.float32, copy=False)

    @property
    def with_means(self) -> Floats:
        """`own`, then the neighbours' mean. A hundred labels can fit this better than `whole`."""
        return np.hstack([self.own, self._means]) if self.sides else self.own

    @cached_property
    def whole(self) -> Floats:
        """`own`, then the neighbours' mean, sum, least and greatest, and their neighbours' mean."""
        if not self.sides:
            return self.own
        parts, values = [self.own], self._at_far_ends("_summarised")
        means_beyond = np.hsplit(self._at_far_ends("_means"), len(self.sides))
        for side, beyond in zip(self.sides, means_beyond, strict=True):
            parts += [side.mean_of_neighbors(values), signed_log(side.links @ values)]
            for column in values.T:
                by_edge = np.ascontiguousarray(column)[side.neighbors]
                parts += [side.reduce(np.minimum, by_edge), side.reduce(np.maximum, by_edge)]
            parts.append(side.mean_of_neighbors(beyond))
        return np.column_stack(parts).astype(np.float32, copy=False)

    @cached_property
    def degrees(self) -> Floats:
        """How many edges a node has on each side, and how many its neighbours have."""
        far = self._at_far_ends("_degrees")
        return np.log1p(np.hstack([self._degrees, *(side.links @ far for side in self.sides)]))

    @property
    def _degrees(self) -> Floats:
        return np.column_stack([side.degrees for side in self.sides])

    @property
    def _summarised(self) -> Floats:
        return self.own[:, : self.layout.summarised]

    @cached_property
    def _means(self) -> Floats:
        values = self._at_far_ends("_summarised")
        return np.hstack([side.mean_of_neighbors(values) for side in self.sides])

    def _at_far_ends(self, rows: str) -> Floats:
        own: Floats = getattr(self, rows)
        if self.old is None:
            return own
        profiles, reached = self.old
        return np.vstack([getattr(profiles, rows)[reached], own])
