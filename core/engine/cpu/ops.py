"""The operations again, on compiled kernels. Tests hold them equal to the portable ones."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Sparse
from graphlabel.core.engine.constants import Constant, apply_linear
from graphlabel.core.engine.cpu import dense_kernels, sparse_kernels
from graphlabel.core.engine.cpu.compile import Array, tile_width
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import Mask
from graphlabel.core.engine.ops import AdamStep, Ops

_NOTHING = np.empty((0, 0), np.float32)


def _array(tensor: Tensor) -> Array:
    return np.ascontiguousarray(tensor.detach().numpy())


def _rows(tensor: Tensor) -> Array:
    return _array(tensor).reshape(len(tensor), -1)


def _flat(tensor: Tensor) -> Array:
    return _array(tensor).reshape(-1)


def _empty(*shape: int) -> Tensor:
    return torch.empty(shape, dtype=torch.float32)


class CompiledOps(Ops):
    dense_from = 0.4
    epochs_between_checks = 1

    def __init__(self) -> None:
        super().__init__(torch.device("cpu"))

    def sparse_constant(self, matrix: Sparse) -> Constant:
        return CompiledConstant(matrix)

    def dropout(self, values: Tensor, mask: Mask | None) -> Tensor:
        if mask is None:
            return values

        def drop(source: Tensor) -> Tensor:
            out = _empty(len(source), len(mask.keys), source.shape[2])
            arguments = _array(source), mask.keys.numpy(), mask.threshold, mask.scale, out.numpy()
            share(dense_kernels.drop, len(out), out.numel(), *arguments)
            return out

        return apply_linear(values, drop, drop)

    def activate(self, values: Tensor, bias: Tensor, mask: Mask | None = None) -> Tensor:
        mask = mask or Mask(torch.zeros(len(bias), dtype=torch.int32), 0)
        activated: Tensor = _Activate.apply(values, bias, mask)  # type: ignore[no-untyped-call]
        return activated

    def adam(
        self, weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: AdamStep
    ) -> None:
        arrays = map(_flat, (weights, gradient, mean, square))
        count = weights.numel()
        share(dense_kernels.adam, count, count, *arrays, np.array(step, np.float32))

    def copy_runs(self, target: Tensor, source: Tensor, chosen: Tensor) -> None:
        targets, sources = target.numpy(), source.detach().numpy()
        for run in np.flatnonzero(chosen.numpy()):
            targets[run] = sources[run]


class _Activate(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, bias: Tensor, mask: Mask) -> Tensor:
        out = _empty(*values.shape)
        dropout = mask.keys.numpy(), mask.threshold, mask.scale
        arguments = _array(values), _array(bias), *dropout, out.numpy()
        share(dense_kernels.activate, len(out), out.numel(), *arguments)
        context.save_for_backward(out)
        context.scale = mask.scale
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (activated,) = context.saved_tensors
        out = _empty(*gradient.shape)
        arguments = _flat(gradient), _flat(activated), context.scale, _flat(out)
        share(dense_kernels.activate_backward, out.numel(), out.numel(), *arguments)
        return out, out.sum(0), None


class CompiledConstant(Constant):
    def __init__(self, matrix: Sparse) -> None:
        self._source = matrix
        # Unsigned, so that the kernels need not allow for negative positions.
        offsets, indices = (
            array.astype(np.int32, copy=False).view(np.uint32)
            for array in (matrix.indptr, matrix.indices)
        )
        self._csr = tuple(
            np.require(array, requirements="CW") for array in (offsets, indices, matrix.data)
        )

    def times(self, values: Tensor) -> Tensor:
        return self._product(values, 1.0, _NOTHING, 0.0)

    def blend(self, values: Tensor, start: Tensor, teleport: float) -> Tensor:
        return self._product(values, 1.0 - teleport, _rows(start), float(teleport))

    def transpose(self) -> Constant:
        return CompiledConstant(self._source.T.tocsr())

    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        runs, columns, width = weights.shape
        rows, entries = self._source.shape[0], self._source.nnz
        kept = tuple(np.empty((runs, len(array)), array.dtype) for array in self._csr)
        dropout = mask.keys.numpy(), mask.threshold
        share(sparse_kernels.thin, runs, runs * entries, self._csr, *dropout, kept)

        def run(kernel_for: Any, dense: Tensor, out: Tensor) -> Tensor:
            arguments = kept, _array(dense), mask.scale, out.numpy()
            share(kernel_for(tile_width(width)), runs, runs * entries * width // 8, *arguments)
            return out

        return apply_linear(
            weights,
            lambda dense: run(sparse_kernels.product_by_run, dense, _empty(rows, runs, width)),
            lambda gradient: run(
                sparse_kernels.transposed_product_by_run, gradient, _empty(runs, columns, width)
            ),
        )

    def _product(self, values: Tensor, scale: float, plus: Array, plus_scale: float) -> Tensor:
        dense = _rows(values)
        rows, columns = self._source.shape[0], dense.shape[1]
        out = _empty(rows, *values.shape[1:])
        arguments = self._csr, dense, scale, plus, plus_scale, _rows(out)
        work = len(self._csr[2]) * columns // 8
        share(sparse_kernels.product(tile_width(columns)), rows, work, *arguments)
        return out
