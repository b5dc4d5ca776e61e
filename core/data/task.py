"""A dataset as a method sees it. Test labels are not in it, so no method can use them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from graphlabel.core.arrays import Bools, Ints, Sparse
from graphlabel.core.data.dataset import Dataset, DatasetShape, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import UNLABELED, Split


@dataclass(frozen=True, eq=False)
class Task:
    views: Mapping[str, View]
    relations: Mapping[str, Sparse]
    """Only those that have edges."""
    edge_rows: Mapping[str, EdgeRows]
    classes: tuple[str, ...]
    """Those of the train labels: even the number of classes must not come from test labels."""
    train: Ints
    """Each node's position in `classes`, or UNLABELED."""
    val: Ints
    val_of_other_classes: Bools
    """The val nodes whose class no train label has. They are UNLABELED in `val`."""
    given: Bools
    """The train labels that did not come from an earlier job."""
    askable: Bools
    """The nodes without a real label in any split. Only suggestions read it."""
    shape: DatasetShape

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        labels = dataset.labels
        train = labels.in_split(Split.TRAIN)
        learned = np.unique(labels.targets[train])
        renumbered = np.full(len(labels.classes), UNLABELED, np.int32)
        renumbered[learned] = np.arange(len(learned))
        targets = renumbered[labels.targets]
        return cls(
            views=dataset.views,
            relations={name: edges for name, edges in dataset.relations.items() if edges.nnz},
            edge_rows={name: rows for name, rows in dataset.edge_rows.items() if len(rows.sources)},
            classes=tuple(labels.classes[position] for position in learned),
            train=np.where(train, targets, UNLABELED),
            val=np.where(labels.trusted(Split.VAL), targets, UNLABELED),
            val_of_other_classes=labels.trusted(Split.VAL) & (targets == UNLABELED),
            given=labels.trusted(Split.TRAIN),
            askable=(labels.targets == UNLABELED) | labels.machine_made,
            shape=dataset.shape().model_copy(update={"test": 0}),
        )

    @property
    def nodes(self) -> int:
        return len(self.train)

    @property
    def has_val(self) -> bool:
        return bool((self.val != UNLABELED).any())
