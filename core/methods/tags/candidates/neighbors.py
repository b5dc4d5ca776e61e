"""The tags of the labelled nodes nearby, as they are."""

from typing import Literal

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.methods.tags.candidate import (
    SavedScorer,
    Scorer,
    TagBench,
    TagCandidate,
    TagFit,
)
from graphlabel.core.methods.tags.folds import lifts, tag_shares
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.saved.records import Array

_HOPS, _TELEPORT = 6, 0.2
_MOST_PAIRS_TO_SPREAD = 5_000_000


class SavedNearbyTags(SavedScorer):
    """How far each tag's share of the labels in reach lies from its share of all labels.

    The labels themselves are the dataset's, and are read afresh around new nodes.
    """

    kind: Literal["tags_nearby"] = "tags_nearby"
    shares: Array
    imagined: float
    """The weight of a label with just those shares, which tempers what a few labels say."""
    hops: int | None
    """Of personalised PageRank. With None, only a node's neighbours count."""
    teleport: float

    def on(self, inputs: TagInputs) -> Scorer:
        return self.from_labels(inputs, inputs.labels)

    def from_labels(self, inputs: TagInputs, labels: Sparse) -> Scorer:
        """The last column of `labels` marks the labelled nodes."""
        if self.hops is None:
            return lambda nodes: self._scores((inputs.spaces.adjacency[nodes] @ labels).toarray())
        reached = inputs.spaces.diffuse(labels.toarray(), self.hops, self.teleport)
        return lambda nodes: self._scores(reached[nodes])

    def _scores(self, reached: Floats) -> Floats:
        tags, labels = reached[:, :-1], reached[:, -1:]
        imagined = np.float32(self.imagined)
        return lifts((tags + imagined * self.shares) / (labels + imagined), self.shares)


class NeighborTags(TagCandidate):
    name = "neighbor_tags"
    saved_form = SavedNearbyTags
    prior = 0.5

    @property
    def applies(self) -> bool:
        return not self.job.lacks_graph

    def fit(self, bench: TagBench) -> TagFit:
        """No node is its own neighbour, so its own tags need not be hidden."""
        saved = self._saved(bench, imagined=1, hops=None)
        return TagFit(saved, _seeing(bench.folds.given, saved, bench)(bench.folds.hidden))

    def _saved(self, bench: TagBench, imagined: float, hops: int | None) -> SavedNearbyTags:
        shares = tag_shares(bench.folds.counts, len(bench.folds.trained))
        return SavedNearbyTags(shares=shares, imagined=imagined, hops=hops, teleport=_TELEPORT)


class PropagatedTags(NeighborTags):
    name = "tag_propagation"
    prior = 1
    cost = 3

    @property
    def applies(self) -> bool:
        shape = self.job.shape
        return bool(shape.edges) and shape.nodes * shape.train_classes <= _MOST_PAIRS_TO_SPREAD

    def fit(self, bench: TagBench) -> TagFit:
        labeled_share = len(bench.folds.trained) / self.job.shape.nodes
        saved = self._saved(bench, imagined=0.2 * labeled_share, hops=_HOPS)
        return TagFit(saved, bench.cross_fit(lambda nodes: _seeing(nodes, saved, bench)))


def _seeing(nodes: Ints, saved: SavedNearbyTags, bench: TagBench) -> Scorer:
    labels = bench.inputs.labels
    ones = np.ones(len(nodes), np.float32)
    kept = sparse.csr_array((ones, (nodes, nodes)), (labels.shape[0],) * 2)
    return saved.from_labels(bench.inputs, kept @ labels)
