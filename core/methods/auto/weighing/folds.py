"""Cross-fitting: every given label is also hidden from one run, which then predicts it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task

_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Folds:
    targets: Ints
    """[runs, nodes]. Run 0 has every train label and gives the answers; the others hide a fold."""
    nodes: Ints
    """The nodes that can be checked: hidden train labels, and val labels."""
    runs: Ints
    """The run that did not see each of those nodes' labels."""
    truth: Ints
    probe: Ints
    """Those nodes and `sample`, in rising order. Every run scores at least these."""
    sample: Ints
    """Some nodes at random, which show the scale of a run's scores."""

    @classmethod
    def of(cls, task: Task, count: int, random: Generator, checkable: Bools) -> Self:
        """`checkable` marks the nodes of which something is known besides their own label."""
        given = np.flatnonzero(task.given)
        counts = np.bincount(task.train[given], minlength=len(task.classes))
        # Hiding a class's only label would test nothing but its absence.
        hidden = random.permutation(given[(counts[task.train[given]] > 1) & checkable[given]])
        hidden = hidden[np.argsort(task.train[hidden], kind="stable")]
        # With three labels a class, three folds each hide one of every class. Five would leave the
        # hidden label's class smaller than the others, and its answer would fall below chance.
        count = min(count, len(hidden), max(3, counts.max()))
        runs = 1 + np.arange(len(hidden)) % max(1, count)
        # Uploaded pseudo-labels came from the given ones, and would give the hidden ones away.
        visible = task.given | (counts[task.train] == 0)
        targets = np.vstack([task.train, *[np.where(visible, task.train, UNLABELED)] * count])
        targets[runs, hidden] = UNLABELED
        val = np.flatnonzero(task.val != UNLABELED)
        checked, sample = np.r_[hidden, val], random.permutation(task.nodes)[:_SAMPLE]
        return cls(
            targets,
            nodes=checked,
            runs=np.concatenate([runs, np.zeros_like(val)]),
            truth=np.concatenate([task.train[hidden], task.val[val]]),
            probe=np.union1d(checked, sample),
            sample=sample,
        )

    def rows(self, scores: Floats, nodes: Ints) -> Floats:
        """Some probed nodes' rows, from the scores of all nodes or of the probed ones."""
        is_whole = len(scores) == self.targets.shape[1]
        return scores[nodes if is_whole else np.searchsorted(self.probe, nodes)]
