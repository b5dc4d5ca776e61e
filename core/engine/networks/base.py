"""What the trainer needs from a network."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.graph import Graph
from graphlabel.core.specs.networks import Training

Weights = Mapping[str, Tensor]
"""Every tensor has the runs as its first axis."""
Forward = Callable[[Weights, Dropout], Tensor]
"""Gives logits of [rows, runs, classes]."""
SpecT = TypeVar("SpecT", bound=Training)


@dataclass(frozen=True)
class Update:
    """Weights that Adam steps together, after a forward and backward pass of their own."""

    names: tuple[str, ...]
    learning_rate: float
    weight_decay: float


class Network(ABC, Generic[SpecT]):
    """An architecture on one graph. It holds no weights, so any number of runs can share it."""

    batches_runs = True
    """False if runs must be trained one at a time, each with torch's global generator seeded."""
    traced: tuple[str, ...] = ()
    """Small weights whose value is recorded at every epoch."""

    def __init__(self, spec: SpecT, graph: Graph, classes: int) -> None:
        self.spec = spec
        self.graph = graph
        self.ops = graph.ops
        self.classes = classes

    @abstractmethod
    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        """For one run."""

    @abstractmethod
    def forward_for(self, rows: Ints | None) -> Forward:
        """The forward pass for these nodes, in this order, or with None for all."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The columns that the features are first projected to."""

    def updates(self, names: tuple[str, ...]) -> list[Update]:
        """The steps of one epoch, given the names of all weights."""
        return [Update(names, self.spec.learning_rate, self.spec.weight_decay)]

    def bytes_per_run(self) -> int:
        """Roughly what one more run adds to a training step, for sizing blocks of runs."""
        graph = self.graph
        activations = graph.nodes * (3 * self.width + 5 * self.classes)
        return 4 * (activations + 5 * graph.dimensions * self.width + 2 * graph.stored_values)


def uniform(random: Generator, bound: float, *shape: int) -> Floats:
    return (2 * random.random(shape, np.float32) - 1) * np.float32(bound)


def glorot(random: Generator, inputs: int, outputs: int, stacks: int = 1) -> Floats:
    """As PyG starts its convolutions. Stacks stand side by side."""
    return uniform(random, math.sqrt(6 / (inputs + outputs)), inputs, stacks * outputs)


def linear(random: Generator, name: str, inputs: int, outputs: int) -> dict[str, Floats]:
    """A weight and its bias, as torch starts a linear layer."""
    bound = 1 / math.sqrt(inputs)
    return {
        name: uniform(random, bound, inputs, outputs),
        f"{name}_bias": uniform(random, bound, outputs),
    }


def zeros(size: int) -> Floats:
    return np.zeros(size, np.float32)
