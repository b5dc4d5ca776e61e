"""A dataset as a method sees it. Test labels are not in it, so no method can use them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from graphlabel.core.arrays import Bools, Ints, Sparse
from graphlabel.core.data.dataset import Dataset, DatasetShape, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import UNLABELED, Split
from graphlabel.core.data.related import RelatedTables


@dataclass(frozen=True, eq=False)
class Task:
    views: Mapping[str, View]
    relations: Mapping[str, Sparse]
    """Only those that have edges."""
    edge_rows: Mapping[str, EdgeRows]
    classes: tuple[str, ...]
    """Of the train labels and the spec: even their number must not come from test labels."""
    train: Ints
    """Each node's position in `classes`, or UNLABELED."""
    val: Ints
    val_of_other_classes: Bools
    """The val nodes whose class no train label has. They are UNLABELED in `val`."""
    given: Bools
    """The train labels that did not come from an earlier job."""
    askable: Bools
    """The nodes without a real label in any split. Only suggestions and advice read it."""
    shape: DatasetShape
    related: RelatedTables | None = None
    separator: str | None = None
    """Set if nodes have tags. Then `train` and `val` only say which nodes are labelled."""
    train_tags: Sparse | None = None
    """[nodes, classes], if nodes have tags."""
    val_tags: Sparse | None = None

    @classmethod
    def of(cls, dataset: Dataset, described_classes: Collection[str] = ()) -> Self:
        labels = dataset.labels
        train = labels.in_split(Split.TRAIN)
        classes = tuple(sorted({*labels.train_classes(), *described_classes}))
        positions = {name: position for position, name in enumerate(classes)}
        # The last entry is where UNLABELED points.
        renumbered = np.array(
            [positions.get(name, UNLABELED) for name in labels.classes] + [UNLABELED], np.int32
        )
        targets = renumbered[labels.targets]
        train_tags = val_tags = None
        if labels.multi_label:
            targets = np.where(labels.targets == UNLABELED, UNLABELED, 0).astype(np.int32)
            train_tags = labels.tag_matrix(classes, train)
            val_tags = labels.tag_matrix(classes, labels.trusted(Split.VAL))
        return cls(
            views=dataset.views,
            relations={name: edges for name, edges in dataset.relations.items() if edges.nnz},
            edge_rows={name: rows for name, rows in dataset.edge_rows.items() if len(rows.sources)},
            classes=classes,
            train=np.where(train, targets, UNLABELED),
            val=np.where(labels.trusted(Split.VAL), targets, UNLABELED),
            val_of_other_classes=labels.trusted(Split.VAL) & (targets == UNLABELED),
            given=labels.trusted(Split.TRAIN),
            askable=(labels.targets == UNLABELED) | labels.machine_made,
            shape=dataset.shape().model_copy(update={"test": 0, "train_classes": len(classes)}),
            related=dataset.related,
            separator=labels.separator,
            train_tags=train_tags,
            val_tags=val_tags,
        )

    @property
    def nodes(self) -> int:
        return len(self.train)

    @property
    def has_val(self) -> bool:
        return bool((self.val != UNLABELED).any())
