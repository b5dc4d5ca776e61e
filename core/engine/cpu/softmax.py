"""Softmax and its loss. torch's are slow over an axis as short as the classes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.engine.cpu.buffers import as_array, as_flat, empty
from graphlabel.core.engine.cpu.compile import Array, kernel
from graphlabel.core.engine.cpu.threads import share

_STRETCH = 64
_LOG2_E = np.float32(np.log2(np.e))
# log(2) in two parts, the first so short that its multiples are exact.
_LOG_2_HIGH = np.float32(355 / 512)
_LOG_2_LOW = np.float32(np.log(2) - 355 / 512)
_TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
_UNDERFLOW = np.float32(-87)


@kernel
def _exp(value: float) -> Array:
    """For a value that is not positive, as 2^k e^r with a small r. Unlike libm's, it vectorises."""
    whole = np.rint(value * _LOG2_E)
    rest = value - whole * _LOG_2_HIGH - whole * _LOG_2_LOW
    series = np.float32(0)
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    # Adding 2^23 leaves a whole number in the low bits, from which it moves to the exponent's.
    biased = np.float32(whole + np.float32(2**23 + 127)).view(np.int32)
    power = np.int32(biased << 23).view(np.float32)
    return np.float32(0) if value < _UNDERFLOW else series * power


@kernel
def softmax(start: int, stop: int, logits: Array, out: Array, largest: Array, sums: Array) -> None:
    """Over [rows, classes]. Also gives each row's largest logit, and what it was divided by."""
    classes = logits.shape[1]
    # A stretch is turned on its side, so that the vector lanes run along the rows.
    turned = np.empty((classes, _STRETCH), np.float32)
    tops, totals = np.empty(_STRETCH, np.float32), np.empty(_STRETCH, np.float32)
    for first in range(start, stop, _STRETCH):
        source, target = logits[first:stop], out[first:stop]
        count = min(_STRETCH, stop - first)
        for column in range(classes):
            for row in range(count):
                turned[column, row] = source[row, column]
        for row in range(count):
            tops[row], totals[row] = turned[0, row], 0
        for column in range(classes):
            for row in range(count):
                tops[row] = max(tops[row], turned[column, row])
        for column in range(classes):
            for row in range(count):
                turned[column, row] = power = _exp(turned[column, row] - tops[row])
                totals[row] += power
        for row in range(count):
            largest[first + row], sums[first + row] = tops[row], totals[row]
            totals[row] = np.float32(1) / totals[row]
        for column in range(classes):
            for row in range(count):
                target[row, column] = turned[column, row] * totals[row]


@kernel
def softmax_backward(
    start: int, stop: int, probabilities: Array, gradient: Array, out: Array
) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        shared = np.float32(0)
        for column in range(out.shape[1]):
            shared += probabilities[row, column] * gradient[row, column]
        for column in range(out.shape[1]):
            out[row, column] = probabilities[row, column] * (gradient[row, column] - shared)


@kernel
def surprise_backward(
    start: int, stop: int, probabilities: Array, targets: Array, gradient: Array, out: Array
) -> None:
    """out = gradient * (probabilities - one_hot(targets)), over [rows, classes]."""
    for row in range(np.uint64(start), np.uint64(stop)):
        for column in range(out.shape[1]):
            out[row, column] = probabilities[row, column] * gradient[row]
        out[row, targets[row]] -= gradient[row]


def _by_class(values: Tensor) -> Array:
    return as_array(values).reshape(-1, values.shape[2])


def _over_rows(function: Any, like: Tensor, *arguments: Array) -> None:
    share(function, like.numel() // like.shape[2], 4 * like.numel(), *arguments)


def _softmax(logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    out, largest, sums = empty(*logits.shape), empty(*logits.shape[:2]), empty(*logits.shape[:2])
    _over_rows(softmax, out, _by_class(logits), _by_class(out), as_flat(largest), as_flat(sums))
    return out, largest, sums


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor) -> Tensor:
        probabilities = _softmax(logits)[0]
        context.save_for_backward(probabilities)
        return probabilities

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        out = empty(*gradient.shape)
        _over_rows(softmax_backward, out, *map(_by_class, (*context.saved_tensors, gradient, out)))
        return out


class Surprise(torch.autograd.Function):
    """The negative log-probability of each target, as [rows, runs]."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor) -> Tensor:
        probabilities, largest, sums = _softmax(logits)
        context.save_for_backward(probabilities, targets)
        return largest.sub_(logits.gather(2, targets[:, :, None])[:, :, 0]).add_(sums.log_())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        probabilities, targets = context.saved_tensors
        out = empty(*probabilities.shape)
        arrays = _by_class(probabilities), as_flat(targets), as_flat(gradient), _by_class(out)
        _over_rows(surprise_backward, out, *arrays)
        return out, None
