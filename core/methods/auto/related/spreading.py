"""Passing values from nodes to the rows that they share, and back.

No pair of nodes is ever formed, so a hub costs as much as its links.
"""

from collections.abc import Sequence

import numpy as np

from graphlabel.core.arrays import Floats, Matrix
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.related.inputs import RelatedInputs
from graphlabel.core.methods.auto.related.regression import BlockWeights
from graphlabel.core.methods.auto.related.relevance import Relevance
from graphlabel.core.saved.records import Array, Record

_STEPS_OF_SCORES, _TELEPORT_OF_SCORES = 3, 0.3
_TIMES_OWN_SCORES = 3


class Spread(Record):
    """Values at the shared rows. A node gets their mean, over the rows that it reaches."""

    at_rows: Sequence[Array]
    """For each block of shared rows."""
    weights: Array
    width: int

    def of(self, blocks: Sequence[Matrix]) -> Floats:
        nodes = blocks[0].shape[0]
        sums, degrees = np.zeros((nodes, self.width), np.float32), np.full(nodes, 1e-20, np.float32)
        for block, weight, values in zip(blocks, self.weights, self.at_rows, strict=False):
            sums += weight * product(block, values)
            degrees += weight * block.sum(1)
        return sums / degrees[:, None]


def spread(
    related: RelatedInputs, found: Relevance, seeds: Floats, steps: int, teleport: float
) -> Spread:
    """Personalised PageRank, in which each kind of shared row weighs what the labels say."""
    blocks = related.rows(slice(None))
    shared = blocks[: len(related.layout.shared)]
    totals = [np.maximum(block.sum(0), 1e-9)[:, None] for block in shared]
    weights = related.weights_of_shared(found.weights)

    def to_rows(values: Floats) -> Spread:
        means = [block.T @ values / total for block, total in zip(shared, totals, strict=True)]
        return Spread(at_rows=means, weights=weights, width=seeds.shape[1])

    settled = to_rows(seeds)
    for _ in range(steps - 1):
        settled = to_rows(teleport * seeds + (1 - teleport) * settled.of(blocks))
    return settled


def spread_regression(related: RelatedInputs, found: Relevance, linear: BlockWeights) -> Spread:
    """What to add to a regression's scores. It is small where the labels follow no shared rows."""
    scores = linear.of(related.rows(slice(None)))
    share = related.weights_of_shared(found.weights).sum() / found.weights.sum()
    strength = np.float32(_TIMES_OWN_SCORES * min(1, 2 * share))
    seeds = strength * (scores - linear.shares)
    return spread(related, found, seeds, _STEPS_OF_SCORES, _TELEPORT_OF_SCORES)
