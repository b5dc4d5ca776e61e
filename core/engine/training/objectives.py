"""What training minimises, and what chooses between epochs."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.engine.ops import Ops

Loss = Callable[[Tensor], Tensor]
"""From logits of [rows, runs, classes] to a value a run. Lower is better."""


class Objective(Protocol):
    @property
    def rows(self) -> Ints | None:
        """The nodes whose logits the loss reads, or None for all."""

    def for_runs(self, runs: Ints) -> Loss: ...


class CrossEntropy:
    """The mean over labelled nodes. `targets` is [nodes], or [runs, nodes] if the runs differ."""

    def __init__(self, targets: Ints, ops: Ops, class_weights: Floats | None = None) -> None:
        targets = np.atleast_2d(targets)
        self.rows = np.flatnonzero((targets != UNLABELED).any(0))
        self._ops = ops
        self._targets = targets[:, self.rows].T
        shares = (self._targets != UNLABELED).astype(np.float32)
        if class_weights is not None:
            shares *= class_weights[self._targets]
        self._shares = shares / shares.sum(0)

    def _columns(self, runs: Ints) -> tuple[Tensor, Tensor]:
        columns = runs % self._targets.shape[1]
        targets = np.maximum(self._targets[:, columns], 0).astype(np.int64)
        return self._ops.tensor(targets), self._ops.tensor(self._shares[:, columns])

    def for_runs(self, runs: Ints) -> Loss:
        targets, shares = self._columns(runs)
        return lambda logits: self._ops.cross_entropy(logits, targets, shares)


class ErrorRate(CrossEntropy):
    """The share of labelled nodes answered wrongly. It has no gradient: it only validates."""

    def for_runs(self, runs: Ints) -> Loss:
        targets, shares = self._columns(runs)
        # Counted in float64, so that the same number of errors always compares equal.
        return lambda logits: (
            ((logits.argmax(2) != targets) * shares).sum(0, dtype=torch.float64).float()
        )
