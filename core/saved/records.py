"""The parts that stored models are made of: JSON values and plain arrays. Nothing is pickled."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, InstanceOf
from scipy import sparse

from graphlabel.core.arrays import Sparse
from graphlabel.core.features.neighbors import NeighborRule
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.specs.methods import Normalize

Array = InstanceOf[np.ndarray]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class SavedScaler(Record):
    mode: Normalize
    mean: Array | None
    spread: Array | None

    @classmethod
    def of(cls, scaler: Scaler) -> Self:
        return cls(**vars(scaler))

    def restore(self) -> Scaler:
        return Scaler(self.mode, self.mean, self.spread)


class BuiltGraph(Record):
    """A graph that was made from features, and the rule that joins new rows to it."""

    rule: NeighborRule
    offsets: Array
    indices: Array
    weights: Array

    @classmethod
    def of(cls, adjacency: Sparse, rule: NeighborRule) -> Self:
        return cls(
            rule=rule, offsets=adjacency.indptr, indices=adjacency.indices, weights=adjacency.data
        )

    def adjacency(self) -> Sparse:
        nodes = len(self.offsets) - 1
        return sparse.csr_array((self.weights, self.indices, self.offsets), (nodes, nodes))


class JoiningRules(Record):
    """How new nodes are joined to the dataset, and how much of it is read around them.

    The defaults are format 1's: tune `JOINING`.
    """

    most_old_nodes: int = 20_000
    more_for_each_new_node: int = 200
    most_nodes_of_all: int = 300_000
    settling_steps: int = 10
    """The rounds in which new nodes pass values to each other."""
    times_the_heaviest_edge: float = 1e6
    """An edge this much heavier than any other drowns them, and a heavier one could overflow."""
    times_the_farthest_row: float = 3
    """A row this much further out than any of the dataset's is unlike them."""


JOINING = JoiningRules()


class NoveltyRules(Record):
    """How a new node's distance from the labelled ones is measured.

    The defaults are for format 1, which has none: tune `NOVELTY`.
    """

    most_labeled: int = 4_000
    most_rows: int = 10_000
    """The sample of the dataset in which a row's nearest are looked for."""
    blended_rows: int = 10
    own_share: float = 0.5
    """Of a row, in its blend with its nearest."""
    nearest_labeled: int = 3
    walk_steps: int = 6


NOVELTY = NoveltyRules()
