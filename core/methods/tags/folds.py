"""Cross-fitting: labelled nodes are also answered by models that did not see their tags."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from graphlabel.core.arrays import Bools, Floats, Ints, Sparse
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task

_NEARLY_ALL = 0.9
_MOST_CHECKS = 30_000
_MOST_CHECKED_PAIRS = 4_000_000
"""Of a node and a tag. Every candidate keeps a score for each."""


def most_checks(tags: int) -> int:
    return max(100, min(_MOST_CHECKS, _MOST_CHECKED_PAIRS // max(1, tags)))


def tag_shares(counts: Floats, labels: int | Ints) -> Floats:
    """Smoothed, so that a tag that none of the labels has, or all of them, has finite odds."""
    usual = min(0.5, 1.5 / counts.shape[-1])
    shares: Floats = ((counts + usual) / (labels + 1)).astype(np.float32)
    return shares


def lifts(chances: Floats, shares: Floats) -> Floats:
    """How far chances lie above the tags' shares, in units of each tag's deviation."""
    scores: Floats = (chances - shares) / np.sqrt(shares * (1 - shares))
    return scores


@dataclass(frozen=True, eq=False)
class TagFolds:
    tags: Sparse
    """[nodes, tags]: the train labels."""
    trained: Ints
    """The nodes with a train label, from which the answers are learned."""
    given: Ints
    """Those that no model made. The others came from these, and would give hidden ones away."""
    hidden: Ints
    """The given nodes that are checked."""
    fold_of_hidden: Ints
    val: Ints
    truth: Bools
    """[checked nodes, tags]."""

    @classmethod
    def of(cls, task: Task, count: int, random: Generator, checkable: Bools) -> Self:
        """`checkable` marks the nodes of which something is known besides their own label."""
        tags, given = task.train_tags, np.flatnonzero(task.given)
        assert tags is not None
        assert task.val_tags is not None
        most = most_checks(tags.shape[1])
        hidden = given[checkable[given] & ~_shown_once_on_purpose(tags[given])]
        hidden = random.permutation(hidden)[: most if len(given) > 1 else 0]
        # Dealt out by their rarest tag, so that no fold hides all of a tag's few examples.
        hidden = hidden[np.argsort(rarest_tags(tags[hidden], tags.sum(0)), kind="stable")]
        count = -(-count * len(hidden) // max(1, len(given)))
        val = np.sort(random.permutation(np.flatnonzero(task.val != UNLABELED))[:most])
        return cls(
            tags,
            trained=np.flatnonzero(task.train != UNLABELED),
            given=given,
            hidden=hidden,
            fold_of_hidden=np.arange(len(hidden)) % max(1, count),
            val=val,
            truth=np.vstack([tags[hidden].toarray(), task.val_tags[val].toarray()]) > 0,
        )

    @property
    def checked(self) -> Ints:
        return np.concatenate([self.hidden, self.val])

    @property
    def counts(self) -> Floats:
        """Each tag's train labels."""
        counts: Floats = self.tags.sum(0, np.float32)
        return counts

    def seen_when_checked(self) -> tuple[Floats, Ints]:
        """For each checked node, the other labels of each tag, and how many there are in all."""
        is_hidden = (np.arange(len(self.truth)) < len(self.hidden))[:, None]
        others = self.tags[self.given].sum(0, np.float32) - self.truth
        return (
            np.where(is_hidden, others, self.counts),
            np.where(is_hidden, len(self.given) - 1, len(self.trained)),
        )


def _shown_once_on_purpose(lists: Sparse) -> Bools:
    """The rows that hold a tag's only example, if nearly every tag has just one.

    Hiding those would test nothing but their absence. In a sample of the nodes, though, such tags
    are a minority, and stand for those that no label has yet.
    """
    counts = lists.sum(0)
    is_on_purpose = (counts == 1).sum() >= _NEARLY_ALL * (counts > 0).sum()
    rows: Bools = (lists @ (counts == 1) > 0) & is_on_purpose
    return rows


def rarest_tags(lists: Sparse, sizes: Floats) -> Ints:
    """For each row, its tag of the least size, or the number of tags if it has none."""
    by_size = np.argsort(sizes, kind="stable")
    ranks, filled = np.argsort(by_size)[lists.indices], np.diff(lists.indptr) > 0
    rarest = np.full(lists.shape[0], len(sizes))
    rarest[filled] = by_size[np.minimum.reduceat(ranks, lists.indptr[:-1][filled])]
    return rarest
