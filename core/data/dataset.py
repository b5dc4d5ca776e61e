"""A dataset: nodes, their features, the edges between them and a few labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel, ConfigDict

from graphlabel.core.arrays import Bools, Ints, Matrix, Sparse, count_nonzero
from graphlabel.core.data.labels import Labels, Split


@dataclass(frozen=True, eq=False)
class View:
    """One description of every node."""

    values: Matrix
    """Finite float32, a row a node, as a numpy array or a scipy `csr_array`."""
    missing: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """The nodes that had no row here, and hold the view's neutral value."""

    def described(self) -> Bools:
        """The nodes of which this view says something: they have a row, and not of zeros."""
        described: Bools = np.asarray((self.values != 0).sum(1) > 0)
        described[self.missing] = False
        return described


class ViewShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    dimensions: int
    nonzeros: int


class DatasetShape(BaseModel):
    """The sizes of a dataset: enough to admit a job without loading it."""

    model_config = ConfigDict(frozen=True)

    nodes: int
    edges: int
    """Joined pairs of nodes, counted in each relation."""
    relations: int
    views: tuple[ViewShape, ...]
    train_classes: int
    train: int
    val: int
    test: int


@dataclass(frozen=True, eq=False)
class Dataset:
    """Row i of every matrix, and entry i of the labels, belong to `node_ids[i]`."""

    node_ids: Sequence[str]
    views: Mapping[str, View]
    relations: Mapping[str, Sparse]
    """Adjacency matrices, as `build_adjacency` makes them."""
    labels: Labels

    @property
    def nodes(self) -> int:
        return len(self.node_ids)

    def shape(self) -> DatasetShape:
        train, val, test = (self.labels.in_split(split) for split in Split)
        return DatasetShape(
            nodes=self.nodes,
            edges=sum(relation.nnz // 2 for relation in self.relations.values()),
            relations=len(self.relations),
            views=tuple(
                ViewShape(
                    name=name, dimensions=view.values.shape[1], nonzeros=count_nonzero(view.values)
                )
                for name, view in self.views.items()
            ),
            train_classes=len(np.unique(self.labels.targets[train])),
            train=int(train.sum()),
            val=int(val.sum()),
            test=int(test.sum()),
        )
