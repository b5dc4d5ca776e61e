"""Nodes that a trained model has not seen, and its answers for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.columns import EdgeColumn
from graphlabel.core.data.dataset import View
from graphlabel.core.data.labelling import Labelling
from graphlabel.core.data.related import NewRelatedRows
from graphlabel.core.data.view_rows import stacked
from graphlabel.core.errors import Notice


@dataclass(frozen=True, eq=False)
class NewEdges:
    """Ends count the dataset's n nodes first, so new node i is n + i.

    One end at least is new, or is to be rescored.
    """

    sources: Ints
    targets: Ints
    weights: Floats
    columns: tuple[EdgeColumn, ...] = ()
    """Those of the relation's `EdgeRows`, in their order and with their categories, or none."""


@dataclass(frozen=True, eq=False)
class NewNodes:
    node_ids: Sequence[str]
    views: Mapping[str, View]
    """Every view of the dataset, with a row for each new node, before any `normalize`."""
    edges: Mapping[str, NewEdges]
    """By relation. A relation may be left out."""
    rescore: Ints = field(default_factory=lambda: np.empty(0, np.int32), kw_only=True)
    """Nodes of the dataset to answer for again, with the new edges beside their own."""
    related: NewRelatedRows = field(default_factory=NewRelatedRows, kw_only=True)
    """The keys of the new nodes, and new rows of the other tables."""


@dataclass(frozen=True, eq=False)
class Prediction(Labelling):
    """Arrays have a row for each new node, and then for each one that was rescored."""

    confidence: Floats
    probabilities: Floats
    warnings: tuple[Notice, ...]
    novelty: Floats
    """From 0 to 1: how unlike every labelled node each one is."""

    @property
    def labels(self) -> list[str]:
        """Each new node's class."""
        return [self.classes[target] for target in self.targets]


def join_edges(first: NewEdges, second: NewEdges) -> NewEdges:
    """`first` may have left out the columns of `second`."""
    unknown = np.full(len(first.sources), -1)
    columns = first.columns or tuple(column.take(unknown) for column in second.columns)
    return NewEdges(
        np.r_[first.sources, second.sources],
        np.r_[first.targets, second.targets],
        np.r_[first.weights, second.weights],
        cast(tuple[EdgeColumn, ...], tuple(map(stacked, columns, second.columns))),
    )
