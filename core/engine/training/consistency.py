"""A loss that also learns from unlabelled nodes: each should keep to its own recent answers."""

import torch
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.ops import Ops
from graphlabel.core.engine.training.objectives import CrossEntropy, Loss

_MEMORY = 0.8
_RAMP_EPOCHS = 50
_WEIGHT = 2.0


class Consistency:
    """Cross-entropy, plus the squared distance to a sharpened running mean of the probabilities.

    Left alone, sharpening lets one class swallow the rest. So the targets are steered toward
    `class_shares`, of [runs, classes]. The loss has a memory, so it takes no early stopping.
    """

    rows = None

    def __init__(self, supervised: CrossEntropy, class_shares: Floats, ops: Ops) -> None:
        self._supervised, self._class_shares, self._ops = supervised, class_shares, ops

    def for_runs(self, runs: Ints) -> Loss:
        supervised = self._supervised.for_runs(runs)
        labeled = self._ops.tensor(self._supervised.rows)
        shares = self._ops.tensor(self._class_shares[runs])
        recent: Tensor | None = None
        epoch = 0

        def loss(logits: Tensor) -> Tensor:
            nonlocal recent, epoch
            epoch += 1
            probabilities = self._ops.softmax(logits)
            with torch.no_grad():
                recent = probabilities.clone() if recent is None else recent
                targets = self._sharpen(recent.lerp_(probabilities, 1 - _MEMORY), shares)
            distance = self._ops.sum_rows((probabilities - targets).square()).sum(1) / len(logits)
            weight = _WEIGHT * min(1, epoch / _RAMP_EPOCHS)
            return supervised(logits.index_select(0, labeled)) + weight * distance

        return loss

    def _sharpen(self, probabilities: Tensor, shares: Tensor) -> Tensor:
        """Squaring, then scaling each class, both done on logarithms."""
        doubled = probabilities.clamp_min(1e-12).log_().mul_(2)
        present = self._ops.sum_rows(self._ops.softmax(doubled))
        return self._ops.softmax(doubled.add_((shares / present).log_()))
