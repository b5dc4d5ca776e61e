"""What to train, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.networks.base import Forward, Network
from graphlabel.core.engine.training.objectives import Objective
from graphlabel.core.engine.training.stopping import StopRule


@dataclass(frozen=True)
class Validation:
    """Each run keeps the weights of its best epoch by this score."""

    score: Objective
    should_stop: StopRule
    stop_score: Objective | None = None
    """What `should_stop` reads in place of `score`. It must ask about the same rows."""


@dataclass(frozen=True)
class Recipe:
    network: Network[Any]
    objective: Objective
    validation: Validation | None
    runs: int
    seed: tuple[int, ...]
    """With a run's number, this fixes its initial weights and its dropout masks."""

    @cached_property
    def passes(self) -> tuple[Forward, Forward | None]:
        """The forward passes for training and for validation, which all runs share."""
        forward_for = self.network.forward_for
        validating = forward_for(self.validation.score.rows) if self.validation else None
        return forward_for(self.objective.rows), validating

    @cached_property
    def whole_pass(self) -> Forward:
        return self.network.forward_for(None)

    @property
    def run_numbers(self) -> Ints:
        return np.arange(self.runs)


@dataclass(frozen=True)
class SomeRuns(Recipe):
    """They train exactly as they would among all the runs of `whole`, and share its passes."""

    whole: Recipe
    numbers: tuple[int, ...]

    @classmethod
    def of(cls, whole: Recipe, numbers: Sequence[int]) -> "SomeRuns":
        shared = whole.network, whole.objective, whole.validation
        return cls(*shared, len(numbers), whole.seed, whole, tuple(numbers))

    @cached_property
    def passes(self) -> tuple[Forward, Forward | None]:
        return self.whole.passes

    @cached_property
    def whole_pass(self) -> Forward:
        return self.whole.whole_pass

    @property
    def run_numbers(self) -> Ints:
        return np.array(self.numbers)


@dataclass(frozen=True, eq=False)
class Trained:
    """Every array has the runs as its first axis. Losses are NaN once a run has stopped."""

    log_probabilities: Floats
    """[runs, nodes, classes]."""
    weights: Mapping[str, Floats]
    epochs: Ints
    train_losses: Floats
    val_scores: Floats
    traces: Mapping[str, Floats] = field(default_factory=dict)
    """The network's traced weights, as [runs, epochs, …]."""

    @classmethod
    def join(cls, blocks: Sequence["Trained"]) -> "Trained":
        def joined(parts: list[Any]) -> Any:
            if isinstance(parts[0], Mapping):
                return {name: joined([part[name] for part in parts]) for name in parts[0]}
            return np.concatenate(parts)

        if len(blocks) == 1:
            return blocks[0]
        return cls(**joined([vars(block) for block in blocks]))

    @property
    def answers(self) -> Ints:
        """[runs, nodes]."""
        answers: Ints = self.log_probabilities.argmax(2).astype(np.int32)
        return answers

    def mean_probabilities(self) -> Floats:
        total: Floats = np.zeros_like(self.log_probabilities[0])
        for run in self.log_probabilities:
            total += np.exp(run)
        total /= len(self.log_probabilities)
        return total
