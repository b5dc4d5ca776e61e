"""What the candidates read: `auto`'s own descriptions of the nodes, old or new."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Ints, Matrix, Sparse
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.candidate import Vicinity
from graphlabel.core.methods.auto.inputs.profiles import Profiles
from graphlabel.core.methods.auto.inputs.spaces import Space, Spaces
from graphlabel.core.methods.auto.inputs.structure import Structure
from graphlabel.core.methods.tags.stems import Stems

TagSpace = Space | Literal["stems", "structure"]


@dataclass(eq=False)
class TagInputs:
    """The nodes to answer for come first in every matrix."""

    spaces: Spaces
    find_profiles: Callable[[], Profiles]
    find_labels: Callable[[], Sparse]
    beside_spaces: Mapping[TagSpace, Matrix]
    _kept: dict[TagSpace, Matrix] = field(default_factory=dict)

    @classmethod
    def around(cls, vicinity: Vicinity, stems: Stems | None, structure: Structure | None) -> Self:
        def find_labels() -> Sparse:
            old = marked(vicinity.data.task, vicinity.old_nodes)
            none = sparse.csr_array((vicinity.new.count, old.shape[1]), dtype=np.float32)
            return sparse.vstack([none, old], format="csr")

        beside: dict[TagSpace, Matrix] = {}
        if stems:
            beside["stems"] = stems.of_nodes(vicinity.new.raw_views)
        if structure:
            beside["structure"] = structure.rows_of_new_nodes(vicinity)
        return cls(vicinity.spaces, lambda: vicinity.profiles, find_labels, beside)

    def __getitem__(self, space: TagSpace) -> Matrix:
        if space == "stems" or space == "structure":
            return self.beside_spaces[space]
        if space not in self._kept:
            self._kept[space] = self.spaces[space]
        return self._kept[space]

    @cached_property
    def profiles(self) -> Profiles:
        return self.find_profiles()

    @cached_property
    def labels(self) -> Sparse:
        """As `marked` gives them, with a row for each of the adjacency's."""
        return self.find_labels()


def marked(task: Task, nodes: Ints | slice = slice(None)) -> Sparse:
    """Some nodes' train tags, and then a column that marks those that are labelled at all."""
    assert task.train_tags is not None
    is_labeled = sparse.csr_array((task.train[nodes] != UNLABELED)[:, None])
    return sparse.hstack([task.train_tags[nodes], is_labeled], format="csr", dtype=np.float32)
