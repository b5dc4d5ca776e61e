"""Weights and optimiser state for runs that train side by side."""

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Ints
from graphlabel.core.engine.dropout import NO_DROPOUT, Dropout
from graphlabel.core.engine.ops import AdamStep
from graphlabel.core.engine.training.recipe import Recipe


class Learner:
    def __init__(self, recipe: Recipe, runs: Ints) -> None:
        self._recipe = recipe
        self._ops = recipe.network.ops
        self._training_pass, self._validation_pass = recipe.passes
        generators = [np.random.default_rng([*recipe.seed, run]) for run in runs]
        keys = [random.integers(-(2**31), 2**31, dtype=np.int32) for random in generators]
        self._dropout = Dropout(self._ops.tensor(np.array(keys)))
        starts = [recipe.network.initial_weights(random) for random in generators]
        # Stacked by torch, whose arrays start on a cache line.
        self.weights = {
            name: torch.stack([torch.as_tensor(start[name]) for start in starts]).to(
                self._ops.device
            )
            for name in starts[0]
        }
        self._updates = recipe.network.updates(tuple(self.weights))
        self._moments = {
            name: (torch.zeros_like(self.weights[name]), torch.zeros_like(self.weights[name]))
            for update in self._updates
            for name in update.names
        }
        self._set_runs(runs)

    def _set_runs(self, runs: Ints) -> None:
        self.runs = runs
        self._loss = self._recipe.objective.for_runs(runs)
        if validation := self._recipe.validation:
            self._score = validation.score.for_runs(runs)
            self._stop_score = validation.stop_score and validation.stop_score.for_runs(runs)

    def step(self, epoch: int) -> Tensor:
        """Train for one epoch, and give each run's loss. Runs share no weight, so losses add."""
        for update in self._updates:
            leaves = {name: self.weights[name].detach().requires_grad_() for name in update.names}
            losses = self._loss(self._training_pass(self.weights | leaves, self._dropout))
            gradients = torch.autograd.grad(losses.sum(), [*leaves.values()], allow_unused=True)
            step = AdamStep.number(epoch + 1, update.learning_rate, update.weight_decay)
            for name, gradient in zip(leaves, gradients, strict=True):
                if gradient is not None:
                    self._ops.adam(self.weights[name], gradient, *self._moments[name], step)
        return losses.detach()

    @torch.no_grad()
    def validate(self) -> tuple[Tensor, Tensor]:
        """Each run's score for choosing its best epoch, and its score for stopping."""
        assert self._validation_pass is not None
        logits = self._validation_pass(self.weights, NO_DROPOUT)
        scores = self._score(logits)
        return scores, self._stop_score(logits) if self._stop_score else scores

    def retain_runs(self, positions: Ints) -> None:
        """Go on with only these of the present runs."""
        chosen = self._ops.tensor(positions)
        self.weights = {name: values[chosen] for name, values in self.weights.items()}
        self._moments = {
            name: (mean[chosen], square[chosen]) for name, (mean, square) in self._moments.items()
        }
        assert self._dropout.keys is not None
        self._dropout.keys = self._dropout.keys[chosen]
        self._set_runs(self.runs[positions])
