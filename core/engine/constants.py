"""Matrices that take no gradient: features, and the graph's propagation steps.

Activations are [rows, runs, width], so that one product propagates every run.
Weights are [runs, inputs, width], so that each run's lie together.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from graphlabel.core.engine.dropout import Mask

LinearMap = Callable[[Tensor], Tensor]


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, forward: LinearMap, transposed: LinearMap) -> Tensor:
        context.transposed = transposed
        return forward(values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradient), None, None


def apply_linear(values: Tensor, forward: LinearMap, transposed: LinearMap) -> Tensor:
    """A linear map's gradient is its transpose, so nothing is saved for the backward pass."""
    if not (values.requires_grad and torch.is_grad_enabled()):
        return forward(values)
    result: Tensor = _Linear.apply(values, forward, transposed)  # type: ignore[no-untyped-call]
    return result


class Constant(ABC):
    @abstractmethod
    def times(self, values: Tensor) -> Tensor:
        """self @ values, for [columns, runs, width], outside autograd."""

    @abstractmethod
    def transpose(self) -> "Constant": ...

    @abstractmethod
    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        """`project`, with each run seeing its own surviving entries."""

    @cached_property
    def transposed(self) -> "Constant":
        return self.transpose()

    def blend(self, values: Tensor, start: Tensor, teleport: float) -> Tensor:
        """(1 - teleport) * self @ values + teleport * start, on the rows that both have."""
        result = self.times(values).mul_(1 - teleport)
        shared = min(len(result), len(start))
        result[:shared].add_(start[:shared], alpha=teleport)
        return result

    def multiply(self, values: Tensor) -> Tensor:
        """self @ values: [columns, runs, width] to [rows, runs, width]."""
        return apply_linear(values, self.times, lambda gradient: self.transposed.times(gradient))

    def project(self, weights: Tensor, mask: Mask | None = None) -> Tensor:
        """dropout(self) @ weights: [runs, columns, width] to [rows, runs, width]."""
        if mask is None:
            return self.multiply(weights.transpose(0, 1))
        return self.project_with_dropout(weights, mask)


def propagate(steps: Sequence[Constant], values: Tensor, teleport: float = 0) -> Tensor:
    """Repeat z ← (1 - teleport) Â z + teleport * values, over the steps of a receptive field.

    The whole is a polynomial in the symmetric Â, so its transpose is the same recurrence.
    """

    def iterate(matrices: Sequence[Constant], start: Tensor) -> Tensor:
        current = start = start.contiguous()
        for matrix in matrices:
            current = matrix.blend(current, start, teleport) if teleport else matrix.times(current)
        return current

    if not steps:
        return values
    return apply_linear(
        values,
        lambda start: iterate(steps, start),
        lambda gradient: iterate([step.transposed for step in reversed(steps)], gradient),
    )
