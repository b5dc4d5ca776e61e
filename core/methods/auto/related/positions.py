"""Coordinates in which nodes lie close if shared rows join them, however indirectly.

They are the leading eigenvectors of the regularised walk from a node to a row and on to another
node (Qin and Rohe, 2013). A few labels touch few shared rows, and find their clusters in these.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import linalg

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.features.products import product
from graphlabel.core.saved.records import Array, Record

_ROUNDS = 12
# Without orthogonalising, these leave the strongest directions the largest.
_LAST_ROUNDS = 3


class Positions(Record):
    blocks: Sequence[int]
    """The blocks of shared rows that are read."""
    weights: Array
    at_rows: Sequence[Array]
    echoes: Array
    """What each node of the dataset gave to its own rows. A new node gave nothing."""
    center: Array

    @classmethod
    def fit(
        cls, shared: Sequence[Matrix], says: dict[int, float], dimensions: int, random: Generator
    ) -> Self:
        """`says` has a weight for each block that is to be read."""
        blocks, weights = [shared[at] for at in says], np.array(list(says.values()), np.float32)
        # The 1 keeps a row that just two nodes share from making a cluster of them.
        shares = [w / (block.sum(0) + 1) for w, block in zip(weights, blocks, strict=True)]
        pairs = list(zip(blocks, shares, strict=True))
        returning = np.asarray(sum((block * block) @ share for block, share in pairs))[:, None]
        degrees = _degrees(blocks, weights)
        roots = (degrees + degrees.mean()) ** -0.5

        values = random.standard_normal((len(degrees), dimensions), np.float32)
        for done in range(_ROUNDS + _LAST_ROUNDS):
            if done < _ROUNDS:
                values = linalg.qr(values, mode="economic", overwrite_a=True)[0]
            given = np.multiply(values, roots, order="C")
            at_rows = [block.T @ given * share[:, None] for block, share in pairs]
            echoes = returning * given
            sums = _sums(blocks, at_rows) - echoes
            center = (sums.sum(0, np.float64) / degrees.sum()).astype(np.float32)
            values = (sums - degrees * center) * roots
        # Each round shrinks the values, and the stored ones should be of an ordinary size.
        scale = np.float32(1 / max(float(sums.std()), 1e-20))
        return cls(
            blocks=list(says),
            weights=weights,
            at_rows=[scale * each for each in at_rows],
            echoes=scale * echoes,
            center=scale * center,
        )

    def of(self, shared: Sequence[Matrix], nodes: Ints) -> Floats:
        """`nodes` are the rows of the target table that the blocks describe, old or new."""
        blocks = [shared[at] for at in self.blocks]
        degrees = _degrees(blocks, self.weights)
        values = _sums(blocks, self.at_rows) - degrees * self.center
        is_old = (nodes < len(self.echoes)) & (degrees[:, 0] > 0)
        values[is_old] -= self.echoes[nodes[is_old]]
        # A node whose rows are its alone is left with rounding errors, which are no direction.
        values[np.abs(values).max(1) < 1e-4] = 0
        return unit_rows(values)


def _sums(blocks: Sequence[Matrix], at_rows: Sequence[Floats]) -> Floats:
    return np.asarray(sum(map(product, blocks, at_rows)))


def _degrees(blocks: Sequence[Matrix], weights: Floats) -> Floats:
    sums = sum(weight * block.sum(1) for block, weight in zip(blocks, weights, strict=True))
    return np.asarray(sums, np.float32)[:, None]
