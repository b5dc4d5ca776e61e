"""Torch forms of products, factorisations and scalings. Tests hold them equal to the host's."""

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Floats, Matrix
from graphlabel.core.engine.gpu.transfers import Uploader

# As in scikit-learn's `randomized_svd`.
_SPARE_AXES = 10


def product(upload: Uploader, left: Matrix, right: Floats) -> Tensor:
    dtype = np.result_type(left.dtype, right.dtype)
    first, second = upload(left, dtype), upload(right, dtype)
    return first @ (second.contiguous() if first.is_sparse_csr else second)


def cholesky(upload: Uploader, matrix: Floats) -> Tensor:
    factor: Tensor = torch.linalg.cholesky(upload(matrix), upper=True)
    return factor


def orthonormal(upload: Uploader, values: Floats) -> Tensor:
    return _basis(upload(values))


def leading_axes(upload: Uploader, features: Matrix, rank: int, rounds: int, seed: int) -> Tensor:
    """From scikit-learn's random start and with its signs, so that the axes are the same."""
    matrix = upload(features, np.float32)
    transposed = upload(features.T, np.float32) if matrix.is_sparse_csr else matrix.T
    is_wide = features.shape[0] < features.shape[1]
    forward, backward = (transposed, matrix) if is_wide else (matrix, transposed)
    start = np.random.RandomState(seed).normal(size=(forward.shape[1], rank + _SPARE_AXES))
    inner = upload(start, np.float32)
    for _ in range(rounds):
        inner = _basis(backward @ _basis(forward @ inner))
    outer = _basis(forward @ inner)
    inner, small = torch.linalg.qr(backward @ outer)
    inner_turn, _, outer_turn = torch.linalg.svd(small.double(), full_matrices=False)
    inner, outer = inner @ inner_turn[:, :rank].float(), outer @ outer_turn[:rank].T.float()
    by_row, by_column = (inner, outer) if is_wide else (outer, inner)
    axes: Tensor = by_column * by_row.gather(0, by_row.abs().argmax(0, keepdim=True)).sign()
    return axes.T


def unit_rows(upload: Uploader, values: Floats, order: int = 2) -> Tensor:
    return _unit_rows(upload(values), order)


def directions_from_center(
    upload: Uploader, values: Floats, center: Floats | None
) -> tuple[Tensor, Tensor]:
    rows = _unit_rows(upload(values))
    middle = rows.mean(0, dtype=torch.float64).float() if center is None else upload(center)
    return _unit_rows(rows.sub_(middle * rows.any(1, keepdim=True))), middle


def _basis(values: Tensor) -> Tensor:
    basis: Tensor = torch.linalg.qr(values)[0].contiguous()
    return basis


def _unit_rows(values: Tensor, order: int = 2) -> Tensor:
    """In float64, where the squares of very large and very small values still fit."""
    wide = values.to(torch.float64, copy=True)
    norms = torch.linalg.vector_norm(wide, order, dim=1, keepdim=True)
    return wide.div_(norms.masked_fill_(norms == 0, 1)).float()
