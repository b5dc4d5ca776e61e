"""The labels that come with a dataset, and what each may be used for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from graphlabel.core.arrays import Bools, Ints, Sparse
from graphlabel.core.data.tags import tag_matrix, tags_in

UNLABELED = -1


class Split(IntEnum):
    """Train labels are trained on, val labels choose between epochs, test labels only score."""

    TRAIN = 0
    VAL = 1
    TEST = 2


@dataclass(frozen=True, eq=False)
class Labels:
    """One entry a node in each array."""

    classes: tuple[str, ...]
    """Every class that a node of any split has, sorted. With tags, every distinct list."""
    targets: Ints
    """A position in `classes`, or UNLABELED."""
    splits: Ints
    machine_made: Bools
    """Labels from an earlier job: they may be trained on, but never score or calibrate."""
    separator: str | None = None
    """Set if nodes have tags. Each of `classes` is then a list, as `join_tags` writes it."""

    @classmethod
    def from_names(
        cls,
        names: Sequence[str | None],
        splits: Ints | None = None,
        machine_made: Bools | None = None,
        separator: str | None = None,
    ) -> Self:
        """`names` holds each node's class, or None. Without `splits`, all are train labels."""
        classes = tuple(sorted({name for name in names if name is not None}))
        position = {None: UNLABELED} | {name: index for index, name in enumerate(classes)}
        return cls(
            classes,
            np.fromiter((position[name] for name in names), np.int32, len(names)),
            np.zeros(len(names), np.int8) if splits is None else splits.astype(np.int8),
            np.zeros(len(names), bool) if machine_made is None else machine_made,
            separator,
        )

    @property
    def multi_label(self) -> bool:
        return self.separator is not None

    def names(self) -> list[str | None]:
        """Each node's class, or None."""
        return [None if target == UNLABELED else self.classes[target] for target in self.targets]

    def in_split(self, split: Split) -> Bools:
        mask: Bools = (self.targets != UNLABELED) & (self.splits == split)
        return mask

    def train_classes(self) -> list[str]:
        """The classes, or the tags, of the train labels."""
        used = np.unique(self.targets[self.in_split(Split.TRAIN)])
        names = [self.classes[each] for each in used]
        return names if self.separator is None else tags_in(names, self.separator)

    def vocabulary(self) -> list[str]:
        """The classes, or the tags, of every split."""
        if self.separator is None:
            return list(self.classes)
        return tags_in(self.classes, self.separator)

    def tag_matrix(self, tags: Sequence[str], nodes: Bools | None = None) -> Sparse:
        """Nodes by `tags`, of 0 and 1. A row is empty if it is not labelled, or not in `nodes`."""
        if self.separator is None:
            raise ValueError("These labels are classes, not tags.")
        # The last row is where UNLABELED points.
        of_lists = tag_matrix([*self.classes, None], tags, self.separator)
        return of_lists[self.targets if nodes is None else np.where(nodes, self.targets, UNLABELED)]

    def trusted(self, split: Split) -> Bools:
        """The nodes of a split whose labels did not come from a model."""
        return self.in_split(split) & ~self.machine_made
