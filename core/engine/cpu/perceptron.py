"""A perceptron on sparse features, as one kernel each way.

Both layers are finished for a short stretch of rows while it is in the nearest cache. The hidden
layer is written once and read once, and its gradient never leaves that cache.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.engine.cpu.block_product import multiply_block
from graphlabel.core.engine.cpu.buffers import as_array, as_flat, empty
from graphlabel.core.engine.cpu.compile import Array, Kernel, kernel_by_width, width_for
from graphlabel.core.engine.cpu.dense_kernels import survives
from graphlabel.core.engine.cpu.lanes import add_scaled, load, store, zeros
from graphlabel.core.engine.cpu.sparse import CompiledSparseMatrix
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import SPREAD, Mask, Masks

_STRETCH = 48


@kernel_by_width
def perceptron_forward(width: int) -> Kernel:
    """`hidden` is flat: [runs, rows, units], or just a stretch a run if no gradient is wanted."""

    def forward(
        start: int, stop: int, inputs: Array, weights: Array, hidden: Array, out: Array
    ) -> None:
        matrices, input_scale, keys, threshold, hidden_scale = inputs
        first_layer, biases, second_layer = weights
        rows, runs, classes = out.shape
        _, columns, units = first_layer.shape
        factor, zero, room = np.float32(hidden_scale), np.float32(0), len(hidden) // runs
        for run in range(start, stop):
            own, key = run % len(matrices[0]), keys[run]
            offsets, indices, values = matrices[0][own], matrices[1][own], matrices[2][own]
            bias = load(biases, run * units, units, width)
            for first in range(0, rows, _STRETCH):
                count, at = min(_STRETCH, rows - first), run * room + first * units % room
                for row in range(first, first + count):
                    total = zeros(width)
                    for entry in range(offsets[row], offsets[row + 1]):
                        position = (run * columns + indices[entry]) * units
                        source = load(first_layer, position, units, width)
                        total = add_scaled(total, values[entry], source)
                    total = add_scaled(bias, input_scale, total)
                    store(hidden, at + (row - first) * units, units, total)
                stretch = hidden[at : at + count * units]
                for position in range(len(stretch)):
                    value = stretch[position] * factor
                    kept = survives((first * units + position) * SPREAD, key, threshold)
                    stretch[position] = zero if (value <= zero) | (not kept) else value
                for tile in range(0, classes, 8):
                    multiply_block(
                        (hidden, at, units, 1),
                        (second_layer, run * units * classes + tile, classes),
                        (out, (first * runs + run) * classes + tile, runs * classes),
                        (count, units, classes - tile),
                        False,
                        8,
                    )

    return forward


@kernel_by_width
def perceptron_backward(width: int) -> Kernel:
    """`second_layer` and its gradient are transposed, as [runs, classes, units]."""

    def backward(
        start: int, stop: int, inputs: Array, saved: Array, gradient: Array, outs: Array
    ) -> None:
        matrices, input_scale, _, _, hidden_scale = inputs
        hidden, second_layer, scratch = saved
        for_first, for_biases, for_second = outs
        rows, runs, classes = gradient.shape
        _, columns, units = for_first.shape
        factor, zero, row_step = np.float32(hidden_scale), np.float32(0), runs * classes
        for run in range(start, stop):
            own, slopes = run % len(matrices[0]), scratch[run]
            offsets, indices, values = matrices[0][own], matrices[1][own], matrices[2][own]
            for position in range(run * columns * units, (run + 1) * columns * units, units):
                store(for_first, position, units, zeros(width))
            for_bias = zeros(width)
            for first in range(0, rows, _STRETCH):
                count, at = min(_STRETCH, rows - first), (run * rows + first) * units
                gradient_at = first * row_step + run * classes
                multiply_block(
                    (gradient, gradient_at, 1, row_step),
                    (hidden, at, units),
                    (for_second, run * classes * units, units),
                    (classes, count, units),
                    first > 0,
                    width,
                )
                multiply_block(
                    (gradient, gradient_at, row_step, 1),
                    (second_layer, run * classes * units, units),
                    (slopes, 0, units),
                    (count, classes, units),
                    False,
                    width,
                )
                stretch = hidden[at : at + count * units]
                for position in range(len(stretch)):
                    value = slopes[position] * factor
                    slopes[position] = value if stretch[position] > zero else zero
                for row in range(first, first + count):
                    slope = load(slopes, (row - first) * units, units, width)
                    for_bias = add_scaled(for_bias, 1, slope)
                    slope = add_scaled(zeros(width), input_scale, slope)
                    for entry in range(offsets[row], offsets[row + 1]):
                        position = (run * columns + indices[entry]) * units
                        total = load(for_first, position, units, width)
                        store(for_first, position, units, add_scaled(total, values[entry], slope))
            store(for_biases, run * units, units, for_bias)

    return backward


class Perceptron(torch.autograd.Function):
    """`Ops.perceptron` without the output's bias, for a hidden layer that fits one tile."""

    @staticmethod
    def forward(
        context: Any, features: CompiledSparseMatrix, masks: Masks, *weights: Tensor
    ) -> Tensor:
        runs, units, classes = weights[2].shape
        matrices, by_unit = features.by_run(masks, runs), masks.hidden or Mask.keeping_all(runs)
        rows = matrices[0].shape[1] - 1
        input_scale = math.prod((m.scale for m in (masks.entries, masks.rows) if m), start=1.0)
        inputs = matrices, input_scale, by_unit.keys.numpy(), by_unit.threshold, by_unit.scale
        hidden = empty(runs * units * (rows if any(context.needs_input_grad) else _STRETCH))
        out = empty(rows, runs, classes)
        context.work = runs * units * (matrices[2].shape[1] + rows * classes) // 8
        arguments = inputs, tuple(map(as_array, weights)), hidden.numpy(), out.numpy()
        share(perceptron_forward(width_for(units)), runs, context.work, *arguments)
        context.inputs = inputs
        context.save_for_backward(hidden, *weights)
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        hidden, first_layer, _, second_layer = context.saved_tensors
        runs, units, classes = second_layer.shape
        outs = empty(*first_layer.shape), empty(runs, units), empty(runs, classes, units)
        saved = as_flat(hidden), as_array(second_layer.mT), empty(runs, _STRETCH * units).numpy()
        arguments = context.inputs, saved, as_array(gradient), tuple(map(as_array, outs))
        share(perceptron_backward(width_for(units)), runs, context.work, *arguments)
        return None, None, outs[0], outs[1], outs[2].mT
