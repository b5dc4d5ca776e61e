"""Cross-fitting: every given label is also hidden from one run, which then predicts it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task


@dataclass(frozen=True, eq=False)
class Folds:
    targets: Ints
    """[runs, nodes]. Run 0 has every train label and gives the answers; the others hide a fold."""
    nodes: Ints
    """The nodes that can be checked: hidden train labels, and val labels."""
    runs: Ints
    """The run that did not see each of those nodes' labels."""
    truth: Ints

    @classmethod
    def of(cls, task: Task, count: int, random: Generator, checkable: Bools) -> Self:
        """`checkable` marks the nodes of which something is known besides their own label."""
        given = np.flatnonzero(task.given)
        counts = np.bincount(task.train[given], minlength=len(task.classes))
        # Hiding a class's only label would test nothing but its absence.
        hidden = random.permutation(given[(counts[task.train[given]] > 1) & checkable[given]])
        hidden = hidden[np.argsort(task.train[hidden], kind="stable")]
        count = min(count, len(hidden))
        runs = 1 + np.arange(len(hidden)) % max(1, count)
        # Uploaded pseudo-labels came from the given ones, and would give the hidden ones away.
        visible = task.given | (counts[task.train] == 0)
        targets = np.vstack([task.train, *[np.where(visible, task.train, UNLABELED)] * count])
        targets[runs, hidden] = UNLABELED
        val = np.flatnonzero(task.val != UNLABELED)
        return cls(
            targets,
            nodes=np.concatenate([hidden, val]),
            runs=np.concatenate([runs, np.zeros_like(val)]),
            truth=np.concatenate([task.train[hidden], task.val[val]]),
        )

    def held_out(self, scores: Floats) -> Floats:
        """From [runs, nodes, classes], the rows that were predicted without their label."""
        return scores[self.runs, self.nodes]
