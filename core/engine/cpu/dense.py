"""Dense products on the compiled kernel."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from graphlabel.core.engine.cpu.block_product import WIDEST_BLOCK, multiply_block
from graphlabel.core.engine.cpu.buffers import as_flat, empty
from graphlabel.core.engine.cpu.compile import Array, Kernel, kernel_by_width, tiles
from graphlabel.core.engine.cpu.sparse import CompiledSparseMatrix, check_entry_count
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import Mask
from graphlabel.core.engine.fixed_matrices import FixedMatrix
from graphlabel.core.engine.ops import DenseMatrix

# Runs alternate in memory, so a stretch that fits the cache is finished for all of them at once.
_ROW_STRETCH, _INNER_STRETCH = 48, 128


@kernel_by_width
def dense_product(width: int) -> Kernel:
    """out[run] = left[run] @ right[run], for one tile of columns and some stretches of rows.

    Each operand is a flat array and its three steps. The last step of `right` and `out` is 1.
    """

    def multiply(
        start: int, stop: int, tile: int, shape: Array, left: Array, right: Array, out: Array
    ) -> None:
        runs, rows, inner, columns = shape
        lefts, (left_run, left_row, left_column) = left
        rights, (right_run, right_row, _) = right
        outs, (out_run, out_row, _) = out
        for row in range(start * _ROW_STRETCH, stop * _ROW_STRETCH, _ROW_STRETCH):
            for step in range(0, inner, _INNER_STRETCH):
                size = min(_ROW_STRETCH, rows - row), min(_INNER_STRETCH, inner - step)
                for run in range(runs):
                    left_at = run * left_run + row * left_row + step * left_column
                    multiply_block(
                        (lefts, left_at, left_row, left_column),
                        (rights, run * right_run + step * right_row + tile, right_row),
                        (outs, run * out_run + row * out_row + tile, out_row),
                        (size[0], size[1], columns - tile),
                        step > 0,
                        width,
                    )

    return multiply


def _operand(tensor: Tensor) -> tuple[Array, tuple[int, ...]]:
    return tensor.as_strided([1], [1]).numpy(force=True), tensor.stride()


def multiply_by_run(left: Tensor, right: Tensor, out: Tensor) -> Tensor:
    """`torch.bmm(left, right, out=out)`, for views that may be strided."""
    if not (left.numel() and right.numel()):
        return out.zero_()
    right = right if right.stride(2) == 1 else right.contiguous()
    shape, operands = (*left.shape, right.shape[2]), [*map(_operand, (left, right, out))]
    stretches = -(-left.shape[1] // _ROW_STRETCH)
    for first, width in tiles(right.shape[2], WIDEST_BLOCK):
        work = left.numel() * width // 32
        share(dense_product(width), stretches, work, first, shape, *operands)
    return out


class CompiledDenseMatrix(DenseMatrix):
    def times(self, values: Tensor) -> Tensor:
        out = empty(len(self._matrix), *values.shape[1:])
        multiply_by_run(self._matrix[None], values.flatten(1)[None], out.flatten(1)[None])
        return out

    def transpose(self) -> FixedMatrix:
        # A copy: walking down the columns of the original takes twice as long.
        return CompiledDenseMatrix(self._matrix.T.contiguous(), self._ops)

    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        return self.as_sparse.project_with_dropout(weights, mask)

    @cached_property
    def as_sparse(self) -> CompiledSparseMatrix:
        """Under dropout, skipping the dropped entries beats a dense product at any density.

        Zeros are stored too, so that each entry keeps its position in the mask.
        """
        rows, columns = self._matrix.shape
        check_entry_count(rows * columns)
        indices = np.tile(np.arange(columns, dtype=np.int32), rows)
        offsets = np.arange(rows + 1, dtype=np.int32) * columns
        return CompiledSparseMatrix(
            sparse.csr_array((as_flat(self._matrix), indices, offsets), (rows, columns))
        )


def _transform(values: Tensor, weights: Tensor) -> Tensor:
    out = empty(*values.shape[:2], weights.shape[2])
    multiply_by_run(values.transpose(0, 1), weights, out.transpose(0, 1))
    return out


class Transform(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(values, weights)
        return _transform(values, weights)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        values, weights = context.saved_tensors
        for_values = for_weights = None
        if context.needs_input_grad[0]:
            for_values = _transform(gradient, weights.mT)
        if context.needs_input_grad[1]:
            # Outputs too few to fill the vector lanes leave them to the inputs.
            flipped = gradient.shape[2] < min(16, values.shape[2])
            left, right = (gradient, values) if flipped else (values, gradient)
            sums = empty(len(weights), left.shape[2], right.shape[2])
            multiply_by_run(left.permute(1, 2, 0), right.transpose(0, 1), sums)
            for_weights = sums.mT if flipped else sums
        return for_values, for_weights
