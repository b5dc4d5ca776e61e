"""The operations again, on compiled kernels. Tests hold them equal to the portable ones."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.engine.cpu import dense_kernels
from graphlabel.core.engine.cpu.buffers import (
    as_flat,
    as_rows,
    empty,
    keep_freed_memory,
)
from graphlabel.core.engine.cpu.compile import WIDTHS
from graphlabel.core.engine.cpu.dense import CompiledDenseMatrix, Transform
from graphlabel.core.engine.cpu.large_diffusion import WIDEST, LargeDiffusion
from graphlabel.core.engine.cpu.perceptron import Perceptron
from graphlabel.core.engine.cpu.softmax import Softmax, Surprise
from graphlabel.core.engine.cpu.sparse import CompiledSparseMatrix
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import Mask, Masks
from graphlabel.core.engine.fixed_matrices import FixedMatrix, apply_linear
from graphlabel.core.engine.ops import AdamStep, Ops


def _apply(function: Any, *arguments: Any) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


class CompiledOps(Ops):
    dense_from = 0.4
    epochs_between_checks = 1

    def __init__(self) -> None:
        super().__init__(torch.device("cpu"))
        keep_freed_memory()

    def prepare(self) -> None:
        """Runs and classes can add up to any width, so each is compiled."""
        identity = np.eye(2, dtype=np.float32)
        constants = self.dense_matrix(identity), self.sparse_matrix(csr_array(identity))
        for width, constant in itertools.product(WIDTHS, constants):
            constant.times(zeros := torch.zeros(2, 1, width))
            constant.iterate([], zeros, teleport=0.5)
        for width in WIDTHS[: WIDTHS.index(WIDEST) + 1]:
            LargeDiffusion(csr_array(identity))(np.zeros((2, width), np.float32), 1, 0)
        logits = torch.zeros(2, 1, 2, requires_grad=True)
        torch.autograd.grad(self.softmax(logits).sum(), logits)

    def dense_matrix(self, matrix: Floats) -> FixedMatrix:
        return CompiledDenseMatrix(self.tensor(matrix), self)

    def sparse_matrix(self, matrix: Sparse) -> FixedMatrix:
        return CompiledSparseMatrix(matrix)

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
        return _apply(_Activate, values, bias, mask or Mask.keeping_all(len(bias)))

    def transform(self, values: Tensor, weights: Tensor) -> Tensor:
        return _apply(Transform, values, weights)

    def add_bias(self, values: Tensor, bias: Tensor) -> Tensor:
        return values + apply_linear(bias, lambda each: each.expand_as(values), _sum_rows)

    def sum_rows(self, values: Tensor) -> Tensor:
        shape = values.shape
        return apply_linear(values, _sum_rows, lambda gradient: gradient.expand(shape))

    def perceptron(
        self, features: FixedMatrix, weights: Mapping[str, Tensor], masks: Masks
    ) -> Tensor:
        if masks.entries and isinstance(features, CompiledDenseMatrix):
            features = features.as_sparse
        if (
            not isinstance(features, CompiledSparseMatrix)
            or weights["hidden"].shape[2] > WIDTHS[-1]
        ):
            return super().perceptron(features, weights, masks)
        fused = (weights[name] for name in ("hidden", "hidden_bias", "output"))
        return self.add_bias(_apply(Perceptron, features, masks, *fused), weights["output_bias"])

    def softmax(self, logits: Tensor) -> Tensor:
        return _apply(Softmax, logits)

    def cross_entropy(self, logits: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
        return self.sum_rows(_apply(Surprise, logits, targets) * shares)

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


def _sum_rows(values: Tensor) -> Tensor:
    sums = values.new_zeros(values.shape[1:])
    dense_kernels.sum_rows(as_rows(values), as_flat(sums))
    return sums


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
        arguments = as_flat(gradient), as_flat(activated), context.scale, as_flat(out)
        share(dense_kernels.activate_backward, out.numel(), out.numel(), *arguments)
        return out, _sum_rows(out), None
