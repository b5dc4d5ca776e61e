"""Products of a CSR matrix with dense ones.

Each kernel works on the range [start, stop) of rows or runs, so that threads can share a call.
Those made for a vector `width` work on one tile of columns, which starts at `tile`.
"""

import numpy as np

from graphlabel.core.engine.cpu.compile import Array, Kernel, kernel, kernel_by_width
from graphlabel.core.engine.cpu.dense_kernels import survives
from graphlabel.core.engine.cpu.lanes import add_scaled, load, store, zeros
from graphlabel.core.engine.dropout import SPREAD


@kernel_by_width
def product(width: int) -> Kernel:
    """out = scale * matrix @ dense + plus_scale * plus, where `plus` may have fewer rows."""

    def multiply(
        start: int,
        stop: int,
        tile: int,
        matrix: Array,
        dense: Array,
        scale: float,
        plus: Array,
        plus_scale: float,
        out: Array,
    ) -> None:
        offsets, indices, values = matrix
        columns = dense.shape[1]
        count = columns - tile
        for row in range(start, stop):
            total = zeros(width)
            for entry in range(offsets[row], offsets[row + 1]):
                source = load(dense, indices[entry] * columns + tile, count, width)
                total = add_scaled(total, values[entry], source)
            total = add_scaled(zeros(width), scale, total)
            position = row * columns + tile
            if row < len(plus):
                total = add_scaled(total, plus_scale, load(plus, position, count, width))
            store(out, position, count, total)

    return multiply


@kernel_by_width
def iterate(width: int) -> Kernel:
    """All the steps of a propagation for one tile of columns, with the sums of `product`.

    `matrices` holds several, one after another. Each of `steps` is a first row and a row count.
    """

    def all_steps(
        tile: int,
        matrices: Array,
        steps: Array,
        start: Array,
        teleport: float,
        buffers: Array,
        out: Array,
    ) -> None:
        offsets, indices, values = matrices
        given, columns = start.shape
        count, origin = columns - tile, buffers[2]
        for row in range(given):
            store(origin, row * width, width, load(start, row * columns + tile, count, width))
        for number in range(len(steps)):
            first, rows = steps[number, 0], steps[number, 1]
            current, target = buffers[(number + 1) % 2 if number else 2], buffers[number % 2]
            for row in range(rows):
                total = zeros(width)
                for entry in range(offsets[first + row], offsets[first + row + 1]):
                    source = load(current, indices[entry] * width, width, width)
                    total = add_scaled(total, values[entry], source)
                total = add_scaled(zeros(width), 1.0 - teleport, total)
                if teleport and row < given:
                    total = add_scaled(total, teleport, load(origin, row * width, width, width))
                if number == len(steps) - 1:
                    store(out, row * columns + tile, count, total)
                else:
                    store(target, row * width, width, total)

    return all_steps


@kernel
def thin(start: int, stop: int, matrix: Array, dropping: Array, kept: Array) -> None:
    """Write, for each run, the CSR matrix of the entries that survive its dropout."""
    offsets, indices, values = matrix
    keys, threshold, row_keys, row_threshold = dropping
    surviving = np.empty(len(values), np.uint8)
    for run in range(start, stop):
        kept_offsets, kept_indices, kept_values = kept[0][run], kept[1][run], kept[2][run]
        key, row_key = keys[run], row_keys[run]
        for entry in range(len(values)):
            surviving[entry] = survives(entry * SPREAD, key, threshold)
        count = np.uint64(0)
        kept_offsets[0] = 0
        for row in range(len(offsets) - 1):
            end = offsets[row + survives(row * SPREAD, row_key, row_threshold)]
            for entry in range(offsets[row], end):
                # A dropped entry is overwritten by the next: a branch here is a coin toss.
                kept_indices[count] = indices[entry]
                kept_values[count] = values[entry]
                count += surviving[entry]
            kept_offsets[row + 1] = count


@kernel_by_width
def product_by_run(width: int) -> Kernel:
    """out[:, run] = scale * matrices[run] @ weights[run]."""

    def multiply_by_run(
        start: int, stop: int, tile: int, matrices: Array, weights: Array, scale: float, out: Array
    ) -> None:
        rows, runs, columns = out.shape
        for run in range(start, stop):
            offsets, indices, values = matrices[0][run], matrices[1][run], matrices[2][run]
            dense = weights[run]
            count = columns - tile
            for row in range(rows):
                total = zeros(width)
                for entry in range(offsets[row], offsets[row + 1]):
                    source = load(dense, indices[entry] * columns + tile, count, width)
                    total = add_scaled(total, values[entry], source)
                total = add_scaled(zeros(width), scale, total)
                store(out, (row * runs + run) * columns + tile, count, total)

    return multiply_by_run


@kernel_by_width
def transposed_product_by_run(width: int) -> Kernel:
    """out[run] += scale * matrices[run].T @ gradient[:, run]."""

    def scatter_by_run(
        start: int, stop: int, tile: int, matrices: Array, gradient: Array, scale: float, out: Array
    ) -> None:
        rows, runs, columns = gradient.shape
        for run in range(start, stop):
            offsets, indices, values = matrices[0][run], matrices[1][run], matrices[2][run]
            sums = out[run]
            count = columns - tile
            for row in range(rows):
                source = load(gradient, (row * runs + run) * columns + tile, count, width)
                source = add_scaled(zeros(width), scale, source)
                for entry in range(offsets[row], offsets[row + 1]):
                    position = indices[entry] * columns + tile
                    total = load(sums, position, count, width)
                    store(sums, position, count, add_scaled(total, values[entry], source))

    return scatter_by_run
