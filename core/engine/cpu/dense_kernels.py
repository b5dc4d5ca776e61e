"""Element-wise work, fused so that each array is passed over once."""

import numpy as np

from graphlabel.core.engine.cpu.compile import Array, kernel
from graphlabel.core.engine.dropout import MIX_FIRST, MIX_SECOND, SPREAD

_KEEP_ALL = -(2**31)


@kernel
def survives(spread_position: int, key: int, threshold: int) -> Array:
    """The hash of `Mask.keeps`, for one value whose position has been multiplied by SPREAD."""
    if threshold == _KEEP_ALL:  # The compiler takes this test out of a loop.
        return True
    bits = np.uint32(np.uint32(spread_position) ^ np.uint32(key))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(MIX_FIRST))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(MIX_SECOND))
    return np.int32(bits) >= np.int32(threshold)


@kernel
def _by_column(keys: Array, width: int) -> Array:
    """The key and spread position of each of a row's values, so that one loop covers all runs."""
    column_keys, spread = (
        np.empty(len(keys) * width, np.int32),
        np.empty(len(keys) * width, np.int32),
    )
    for column in range(len(spread)):
        column_keys[column], spread[column] = keys[column // width], column % width * SPREAD
    return column_keys, spread


@kernel
def drop(
    start: int, stop: int, values: Array, keys: Array, threshold: int, scale: float, out: Array
) -> None:
    """out = dropout(values), both as [rows, runs * width]."""
    width = out.shape[1] // len(keys)
    factor, zero = np.float32(scale), np.float32(0)
    column_keys, spread = _by_column(keys, width)
    for row in range(np.uint64(start), np.uint64(stop)):
        first = np.int32(np.int64(row) * width * SPREAD)
        for column in range(len(spread)):
            value = values[row, column] * factor
            kept = survives(first + spread[column], column_keys[column], threshold)
            out[row, column] = value if kept else zero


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
    """out = dropout(relu(values + bias)), as [rows, runs * width]. A NaN stays one."""
    width = out.shape[1] // len(keys)
    factor, zero = np.float32(scale), np.float32(0)
    column_keys, spread = _by_column(keys, width)
    for row in range(np.uint64(start), np.uint64(stop)):
        first = np.int32(np.int64(row) * width * SPREAD)
        for column in range(len(spread)):
            value = (values[row, column] + bias[column]) * factor
            kept = survives(first + spread[column], column_keys[column], threshold)
            out[row, column] = zero if (value <= zero) | (not kept) else value


@kernel
def activate_backward(
    start: int, stop: int, gradient: Array, activated: Array, scale: float, out: Array
) -> None:
    """Over flat arrays. A value passes its gradient on exactly where it came out positive."""
    factor, zero = np.float32(scale), np.float32(0)
    for position in range(np.uint64(start), np.uint64(stop)):
        value = gradient[position] * factor
        out[position] = value if activated[position] > zero else zero


@kernel
def sum_rows(values: Array, out: Array) -> None:
    """In order, and in stretches so that a million small terms are not rounded away."""
    stretch = np.empty_like(out)
    for first in range(0, len(values), 1024):
        stretch.fill(0)
        for row in range(np.uint64(first), np.uint64(min(first + 1024, len(values)))):
            for column in range(len(out)):
                stretch[column] += values[row, column]
        for column in range(len(out)):
            out[column] += stretch[column]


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
