"""Some nodes' lists, with what is expected of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.methods.tags.saved import in_blocks
from graphlabel.core.methods.tags.weighing.lists import ListRule


@dataclass(frozen=True, eq=False)
class TagAnswers:
    probabilities: Floats
    chosen: Sparse
    """[nodes, tags], of 0 and 1."""
    confidence: Floats

    @classmethod
    def of(cls, probabilities: Floats, rule: ListRule) -> Self:
        chosen, confidence = [], []
        for block in in_blocks(*probabilities.shape):
            lists = rule.choose(chances := probabilities[block])
            chosen.append(sparse.csr_array(lists, dtype=np.float32))
            confidence.append(rule.confidence(chances, lists))
        return cls(probabilities, sparse.vstack(chosen, format="csr"), np.concatenate(confidence))

    def confidence_in(self, lists: Sparse, nodes: Ints, rule: ListRule) -> Floats:
        """The chance that these nodes have these lists, which need not be the answers."""
        return np.concatenate(
            [
                rule.confidence(self.probabilities[nodes[block]], lists[block].toarray() > 0)
                for block in in_blocks(*lists.shape)
            ]
        )

    def chances_of_chosen(self) -> Sparse:
        """`chosen`, with each tag's probability in place of its 1."""
        rows = np.repeat(np.arange(len(self.confidence)), np.diff(self.chosen.indptr))
        chances = self.probabilities[rows, self.chosen.indices]
        return sparse.csr_array(
            (chances, self.chosen.indices, self.chosen.indptr), self.chosen.shape
        )
