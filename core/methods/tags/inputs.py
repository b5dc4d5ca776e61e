"""What the candidates read: `auto`'s own descriptions of the nodes, old or new."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.methods.auto.candidate import Vicinity
from graphlabel.core.methods.auto.inputs.profiles import Profiles
from graphlabel.core.methods.auto.inputs.spaces import Space, Spaces


@dataclass(eq=False)
class TagInputs:
    """The nodes to answer for come first in every matrix."""

    spaces: Spaces
    find_profiles: Callable[[], Profiles]
    find_tags: Callable[[], Sparse]
    _kept: dict[Space, Matrix] = field(default_factory=dict)

    @classmethod
    def around(cls, vicinity: Vicinity) -> Self:
        def find_tags() -> Sparse:
            tags = vicinity.data.task.train_tags
            assert tags is not None
            none = sparse.csr_array((vicinity.new.count, tags.shape[1]), dtype=np.float32)
            return sparse.vstack([none, tags[vicinity.old_nodes]], format="csr")

        return cls(vicinity.spaces, lambda: vicinity.profiles, find_tags)

    def __getitem__(self, space: Space) -> Matrix:
        if space not in self._kept:
            self._kept[space] = self.spaces[space]
        return self._kept[space]

    @cached_property
    def profiles(self) -> Profiles:
        return self.find_profiles()

    @cached_property
    def tags(self) -> Sparse:
        """The train labels, with a row for each of the adjacency's."""
        return self.find_tags()
