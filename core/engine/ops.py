"""The operations that networks are written in, in their portable torch form.

This is what CUDA runs. Nothing here reads a value back from the device.
"""

import math
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy import sparse
from torch import Tensor

from graphlabel.core.arrays import Floats, Matrix, Sparse, density, to_dense
from graphlabel.core.engine.dropout import Mask, Masks
from graphlabel.core.engine.fixed_matrices import FixedMatrix, apply_linear

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
warnings.filterwarnings("ignore", "Sparse invariant checks are implicitly disabled")


class AdamStep(NamedTuple):
    """One step's coefficients, with the bias corrections folded into `size` and `epsilon`."""

    size: float
    weight_decay: float
    mean_rate: float
    square_rate: float
    epsilon: float

    @classmethod
    def number(cls, step: int, learning_rate: float, weight_decay: float) -> "AdamStep":
        correction = math.sqrt(1 - 0.999**step)
        size = learning_rate * correction / (1 - 0.9**step)
        return cls(size, weight_decay, 0.1, 0.001, 1e-8 * correction)


class Ops:
    dense_from = 0.1
    """The density from which a dense product is the faster one."""
    epochs_between_checks = 25
    """How often training asks which runs have stopped, which makes it wait for the device."""

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def prepare(self) -> None:
        """Do ahead of the first job what it would otherwise wait for."""

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.from_numpy(np.require(values, requirements=["C", "W"])).to(self.device)

    def sparse_tensor(self, matrix: Sparse) -> Tensor:
        offsets, indices, values = map(self.tensor, (matrix.indptr, matrix.indices, matrix.data))
        return torch.sparse_csr_tensor(offsets, indices, values, matrix.shape)

    def is_dense(self, matrix: Matrix) -> bool:
        return density(matrix) >= self.dense_from

    def fixed_matrix(self, matrix: Matrix) -> FixedMatrix:
        if self.is_dense(matrix):
            return self.dense_matrix(to_dense(matrix).astype(np.float32, copy=False))
        return self.sparse_matrix(sparse.csr_array(matrix, dtype=np.float32))

    def dense_matrix(self, matrix: Floats) -> FixedMatrix:
        return DenseMatrix(self.tensor(matrix), self)

    def sparse_matrix(self, matrix: Sparse) -> FixedMatrix:
        return SparseMatrix(matrix, self)

    def dropout(self, values: Tensor, mask: Mask | None) -> Tensor:
        """For [rows, runs, width], or [rows, 1, width] when all runs start from the same."""
        if mask is None:
            return values
        rows, _, width = values.shape
        kept = mask.keeps(rows * width).view(len(mask.keys), rows, width).transpose(0, 1)
        return values * mask.scale * kept

    def activate(self, values: Tensor, bias: Tensor, mask: Mask | None = None) -> Tensor:
        """dropout(relu(values + bias)), with a bias of [runs, width]."""
        return self.dropout(torch.relu(values + bias), mask)

    def transform(self, values: Tensor, weights: Tensor) -> Tensor:
        """Each run's values @ its own weights."""
        return torch.bmm(values.transpose(0, 1), weights).transpose(0, 1)

    def add_bias(self, values: Tensor, bias: Tensor) -> Tensor:
        return values + bias

    def sum_rows(self, values: Tensor) -> Tensor:
        """`values.sum(0)`. Compiled, it adds in an order that threads and blocks do not change."""
        return values.sum(0)

    def perceptron(
        self, features: FixedMatrix, weights: Mapping[str, Tensor], masks: Masks
    ) -> Tensor:
        """relu(features @ hidden + hidden_bias) @ output + output_bias, by those names."""
        hidden = features.project(weights["hidden"], masks.entries)
        if masks.rows:
            hidden = hidden * self.dropout(hidden.new_ones(len(hidden), 1, 1), masks.rows)
        hidden = self.activate(hidden, weights["hidden_bias"], masks.hidden)
        return self.add_bias(self.transform(hidden, weights["output"]), weights["output_bias"])

    def softmax(self, logits: Tensor) -> Tensor:
        return logits.softmax(2)

    def cross_entropy(self, logits: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
        """Each run's loss, weighing the rows by `shares`. Both are [rows, runs]."""
        picked = logits.log_softmax(2).gather(2, targets[:, :, None])[:, :, 0]
        return -(picked * shares).sum(0)

    def adam(
        self, weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: AdamStep
    ) -> None:
        """One step, in place."""
        slope = gradient.add(weights, alpha=step.weight_decay)
        mean.lerp_(slope, step.mean_rate)
        square.lerp_(slope.square_(), step.square_rate)
        weights.addcdiv_(mean, square.sqrt().add_(step.epsilon), value=-step.size)

    def copy_runs(self, target: Tensor, source: Tensor, chosen: Tensor) -> None:
        """target[chosen] = source[chosen], for a mask over runs."""
        torch.where(chosen.view(-1, *[1] * (source.dim() - 1)), source, target, out=target)


class DenseMatrix(FixedMatrix):
    def __init__(self, matrix: Tensor, ops: Ops) -> None:
        self._matrix = matrix
        self._ops = ops

    def times(self, values: Tensor) -> Tensor:
        return (self._matrix @ values.flatten(1)).view(-1, *values.shape[1:])

    def transpose(self) -> FixedMatrix:
        return DenseMatrix(self._matrix.T, self._ops)

    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        return self._ops.transform(self._ops.dropout(self._matrix[:, None], mask), weights)


class SparseMatrix(FixedMatrix):
    def __init__(self, matrix: Sparse, ops: Ops) -> None:
        self._source = matrix.astype(np.float32, copy=False).sorted_indices()
        self._ops = ops
        self._matrix = ops.sparse_tensor(self._source)
        self._diagonals: dict[int, tuple[Tensor, Tensor]] = {}

    def times(self, values: Tensor) -> Tensor:
        return (self._matrix @ values.flatten(1).contiguous()).reshape(-1, *values.shape[1:])

    def transpose(self) -> FixedMatrix:
        return SparseMatrix(self._source.T.tocsr(), self._ops)

    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        """All runs in one product, with their matrices along the diagonal of a larger one."""
        runs, columns, width = weights.shape
        values = self._matrix.values() * mask.scale * mask.keeps(self._source.nnz)
        diagonal, transposed = self._numbered_diagonals(runs)

        def times(numbered: Tensor, dense: Tensor) -> Tensor:
            entries = values.flatten().index_select(0, numbered.values())
            matrix = torch.sparse_csr_tensor(
                numbered.crow_indices(), numbered.col_indices(), entries, numbered.shape
            )
            return matrix @ dense.contiguous()

        stacked = apply_linear(
            weights.reshape(runs * columns, width),
            lambda dense: times(diagonal, dense),
            lambda gradient: times(transposed, gradient),
        )
        return stacked.view(runs, -1, width).transpose(0, 1)

    def _numbered_diagonals(self, runs: int) -> tuple[Tensor, Tensor]:
        """The block-diagonal matrix and its transpose. Each value is its entry's number."""
        if (known := self._diagonals.get(runs)) is None:
            source = self._source
            numbered = sparse.csr_array(
                (np.arange(source.nnz), source.indices, source.indptr), source.shape
            )
            known = self._repeat(numbered, runs), self._repeat(numbered.T.tocsr(), runs)
            self._diagonals = {runs: known}
        return known

    def _repeat(self, numbered: Sparse, runs: int) -> Tensor:
        (rows, columns), entries = numbered.shape, numbered.nnz
        one = self._ops.sparse_tensor(numbered)
        shifts = torch.arange(runs, device=self._ops.device)[:, None]
        ends = (one.crow_indices()[1:] + shifts * entries).flatten()
        return torch.sparse_csr_tensor(
            torch.nn.functional.pad(ends, (1, 0)),
            (one.col_indices() + shifts * columns).flatten(),
            (one.values() + shifts * entries).flatten(),
            (runs * rows, runs * columns),
        )
