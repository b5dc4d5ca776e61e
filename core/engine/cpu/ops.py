"""The operations again, on compiled kernels. Tests hold them equal to the portable ones."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Sparse
from graphlabel.core.engine.constants import Constant, apply_linear
from graphlabel.core.engine.cpu import dense_kernels
from graphlabel.core.engine.cpu.buffers import (
    as_array,
    as_flat,
    as_rows,
    by_tile,
    empty,
    keep_freed_memory,
)
from graphlabel.core.engine.cpu.compile import Array
from graphlabel.core.engine.cpu.narrow_kernel import narrow_product
from graphlabel.core.engine.cpu.sparse import CompiledConstant
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import Mask
from graphlabel.core.engine.ops import AdamStep, Ops

# With up to this many inputs or outputs, our product beats BLAS.
_NARROW = 32


def _apply(function: Any, *arguments: Any) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


class CompiledOps(Ops):
    dense_from = 0.4
    epochs_between_checks = 1

    def __init__(self) -> None:
        super().__init__(torch.device("cpu"))
        keep_freed_memory()

    def sparse_constant(self, matrix: Sparse) -> Constant:
        return CompiledConstant(matrix)

    def dropout(self, values: Tensor, mask: Mask | None) -> Tensor:
        if mask is None:
            return values

        def drop(source: Tensor) -> Tensor:
            out = empty(*source.shape)
            arguments = as_rows(source), mask.keys.numpy(), mask.threshold, mask.scale, as_rows(out)
            share(dense_kernels.drop, len(out), out.numel(), *arguments)
            return out

        return apply_linear(values.expand(-1, len(mask.keys), -1), drop, drop)

    def activate(self, values: Tensor, bias: Tensor, mask: Mask | None = None) -> Tensor:
        keep_all = Mask(torch.zeros(len(bias), dtype=torch.int32), 0)
        return _apply(_Activate, values, bias, mask or keep_all)

    def transform(self, values: Tensor, weights: Tensor) -> Tensor:
        if min(weights.shape[1:]) > _NARROW:
            return super().transform(values, weights)
        return _apply(_Transform, values, weights)

    def softmax(self, logits: Tensor) -> Tensor:
        return _apply(_Softmax, logits)

    def cross_entropy(self, logits: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
        return _apply(_CrossEntropy, logits, targets, shares)

    def adam(
        self, weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: AdamStep
    ) -> None:
        arrays = map(as_flat, (weights, gradient, mean, square))
        count = weights.numel()
        share(dense_kernels.adam, count, count, *arrays, np.array(step, np.float32))

    def copy_runs(self, target: Tensor, source: Tensor, chosen: Tensor) -> None:
        targets, sources = target.numpy(), source.numpy(force=True)
        for run in np.flatnonzero(chosen.numpy()):
            targets[run] = sources[run]


class _Activate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, bias: Tensor, mask: Mask) -> Tensor:
        out = empty(*values.shape)
        dropout = mask.keys.numpy(), mask.threshold, mask.scale
        arguments = as_rows(values), as_flat(bias), *dropout, as_rows(out)
        share(dense_kernels.activate, len(out), out.numel(), *arguments)
        context.save_for_backward(out)
        context.scale = mask.scale
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (activated,) = context.saved_tensors
        out = empty(*gradient.shape)
        arguments = as_rows(gradient), as_rows(activated), context.scale, as_rows(out)
        for_bias = np.sum(
            share(dense_kernels.activate_backward, len(out), out.numel(), *arguments), 0
        )
        return out, torch.from_numpy(for_bias).view(out.shape[1:]), None


def _multiply_narrow(left: Array, right: Array, out: Array) -> None:
    by_tile(narrow_product, out.shape[2], len(out), left.size, left, right, out)


def _by_run(activations: Tensor) -> Array:
    return as_array(activations).transpose(1, 0, 2)


class _Transform(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(values, weights)
        return _Transform.times(values, weights)

    @staticmethod
    def times(values: Tensor, weights: Tensor) -> Tensor:
        out = empty(*values.shape[:2], weights.shape[2])
        _multiply_narrow(_by_run(values), as_array(weights), _by_run(out))
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        values, weights = context.saved_tensors
        for_values = for_weights = None
        if context.needs_input_grad[0]:
            for_values = _Transform.times(gradient, weights.mT)
        if context.needs_input_grad[1]:
            # The wider operand goes along the vector lanes.
            flipped = values.shape[2] > gradient.shape[2]
            narrow, wide = (gradient, values) if flipped else (values, gradient)
            sums = empty(len(weights), narrow.shape[2], wide.shape[2])
            _multiply_narrow(_by_run(narrow).mT, _by_run(wide), sums.numpy())
            for_weights = sums.mT if flipped else sums
        return for_values, for_weights


def _by_class(values: Tensor) -> Array:
    return as_array(values).reshape(-1, values.shape[2])


def _softmax(logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The probabilities, the logits less their largest, and the sums of those exponentiated.

    torch's own softmax is slow over a short last axis, but its exp over a whole array is fast.
    """
    shifted, sums = empty(*logits.shape), empty(*logits.shape[:2])
    rows, work = sums.numel(), 4 * logits.numel()
    share(dense_kernels.subtract_largest, rows, work, _by_class(logits), _by_class(shifted))
    probabilities = shifted.exp()
    share(dense_kernels.scale_to_one, rows, work, _by_class(probabilities), as_flat(sums))
    return probabilities, shifted, sums


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor) -> Tensor:
        probabilities = _softmax(logits)[0]
        context.save_for_backward(probabilities)
        return probabilities

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        out = empty(*gradient.shape)
        arrays = [_by_class(each) for each in (*context.saved_tensors, gradient, out)]
        share(dense_kernels.softmax_backward, len(arrays[0]), 4 * out.numel(), *arrays)
        return out


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
        probabilities, shifted, sums = _softmax(logits)
        context.save_for_backward(probabilities, targets, shares)
        losses = sums.log_().sub_(shifted.gather(2, targets[:, :, None])[:, :, 0])
        return losses.mul_(shares).sum(0)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        probabilities, targets, shares = context.saved_tensors
        out = empty(*probabilities.shape)
        arrays = _by_class(probabilities), as_flat(targets), as_flat(shares * gradient)
        rows = targets.numel()
        share(dense_kernels.cross_entropy_backward, rows, 4 * out.numel(), *arrays, _by_class(out))
        return out, None, None
