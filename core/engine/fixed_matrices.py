"""Matrices that take no gradient: features, and the graph's propagation steps.

Activations are [rows, runs, width], so that one product propagates every run.
Weights are [runs, inputs, width], so that each run's lie together.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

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


class FixedMatrix(ABC):
    is_symmetric = False

    @abstractmethod
    def times(self, values: Tensor) -> Tensor:
        """self @ values, for [columns, runs, width], outside autograd."""

    @abstractmethod
    def transpose(self) -> "FixedMatrix": ...

    @abstractmethod
    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        """`project`, with each run seeing its own surviving entries."""

    @property
    def transposed(self) -> "FixedMatrix":
        # Storing a reference to itself would keep its memory until the next garbage collection.
        return self if self.is_symmetric else self._transposed

    @cached_property
    def _transposed(self) -> "FixedMatrix":
        return self.transpose()

    def iterate(self, later: Sequence[Self], start: Tensor, teleport: float) -> Tensor:
        """`propagate`, outside autograd: with this matrix, and then with each later one."""
        current = start
        for matrix in (self, *later):
            current = matrix.times(current)
            if teleport:
                shared = min(len(current), len(start))
                current.mul_(1 - teleport)[:shared].add_(start[:shared], alpha=teleport)
        return current

    def multiply(self, values: Tensor) -> Tensor:
        """self @ values: [columns, runs, width] to [rows, runs, width]."""
        return apply_linear(values, self.times, lambda gradient: self.transposed.times(gradient))

    def project(self, weights: Tensor, mask: Mask | None = None) -> Tensor:
        """dropout(self) @ weights: [runs, columns, width] to [rows, runs, width]."""
        if mask is None:
            return self.multiply(weights.transpose(0, 1))
        return self.project_with_dropout(weights, mask)


def propagate(steps: Sequence[FixedMatrix], values: Tensor, teleport: float = 0) -> Tensor:
    """Repeat z ← (1 - teleport) Â z + teleport * values, over the steps of a receptive field.

    The whole is a polynomial in the symmetric Â, so its transpose is the same recurrence.
    """
    if not steps:
        return values

    def backward(gradient: Tensor) -> Tensor:
        last, *earlier = (step.transposed for step in reversed(steps))
        return last.iterate(earlier, gradient, teleport)

    return apply_linear(
        values, lambda start: steps[0].iterate(steps[1:], start, teleport), backward
    )
