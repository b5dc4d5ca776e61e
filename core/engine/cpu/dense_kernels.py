"""Element-wise work, fused so that each array is passed over once."""

import numpy as np

from graphlabel.core.engine.cpu.compile import Array, kernel
from graphlabel.core.engine.dropout import MIX_FIRST, MIX_SECOND, SPREAD


@kernel
def survives(position: int, key: int, threshold: int) -> Array:
    """The hash of `Mask.keeps`, for one value."""
    bits = np.uint32(np.uint32(position * SPREAD) ^ np.uint32(key))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(MIX_FIRST))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(MIX_SECOND))
    return np.int32(bits) >= np.int32(threshold)


@kernel
def drop(
    start: int, stop: int, values: Array, keys: Array, threshold: int, scale: float, out: Array
) -> None:
    """out = dropout(values), where `values` has one run for all, or one for each."""
    _, runs, columns = out.shape
    factor, zero = np.float32(scale), np.float32(0)
    for row in range(start, stop):
        for run in range(runs):
            key, source = keys[run], min(run, values.shape[1] - 1)
            for column in range(columns):
                value = values[row, source, column] * factor
                kept = survives(row * columns + column, key, threshold)
                out[row, run, column] = value if kept else zero


@kernel
def activate(
    start: int,
    stop: int,
    values: Array,
    bias: Array,
    keys: Array,
    threshold: int,
    scale: float,
    out: Array,
) -> None:
    """out = dropout(relu(values + bias))."""
    _, runs, columns = out.shape
    factor, zero = np.float32(scale), np.float32(0)
    for row in range(start, stop):
        for run in range(runs):
            key = keys[run]
            for column in range(columns):
                value = (values[row, run, column] + bias[run, column]) * factor
                kept = survives(row * columns + column, key, threshold) & (not value <= zero)
                out[row, run, column] = value if kept else zero


@kernel
def activate_backward(
    start: int, stop: int, gradient: Array, activated: Array, scale: float, out: Array
) -> None:
    """Over flat arrays. A value passes its gradient on exactly where it came out positive."""
    factor, zero = np.float32(scale), np.float32(0)
    gradient, activated, out = gradient[start:stop], activated[start:stop], out[start:stop]
    for position in range(len(out)):
        value = gradient[position] * factor
        out[position] = value if activated[position] > zero else zero


@kernel
def adam(
    start: int, stop: int, weights: Array, gradient: Array, mean: Array, square: Array, step: Array
) -> None:
    """Over flat arrays. `step` is an `AdamStep`, as float32."""
    size, decay, mean_rate, square_rate, epsilon = step[0], step[1], step[2], step[3], step[4]
    weights, gradient = weights[start:stop], gradient[start:stop]
    mean, square = mean[start:stop], square[start:stop]
    for position in range(len(weights)):
        slope = gradient[position] + decay * weights[position]
        first = mean[position] + mean_rate * (slope - mean[position])
        second = square[position] + square_rate * (slope * slope - square[position])
        mean[position], square[position] = first, second
        weights[position] -= size * first / (np.sqrt(second) + epsilon)
