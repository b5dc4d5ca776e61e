"""Bringing a view's values to a scale that a network can learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix, density, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.offloading import ELEMENTWISE, offloadable
from graphlabel.core.specs.methods import Normalize


def is_measured(values: Matrix) -> bool:
    """True for dense measurements; false for counts or flags, where zero means "absent".

    The values decide, not their storage, so that a file's format cannot change a result.
    """
    if density(values) < 0.5:
        return False
    stored = values if isinstance(values, np.ndarray) else values.data
    return not ((stored == 0) | (stored == 1)).all()


def _dense_work(values: Matrix, order: int = 2) -> int:
    return ELEMENTWISE * values.size if isinstance(values, np.ndarray) else 0


@offloadable("unit_rows", _dense_work)
def unit_rows(values: Matrix, order: int = 2) -> Matrix:
    """Each row divided by its norm. A row of zeros stays one."""
    if isinstance(values, np.ndarray):
        powers = values if order == 2 else np.sign(values)
        sums = np.einsum("ij,ij->i", values, powers, dtype=np.float64)
    else:
        sums = (abs(values).astype(np.float64) ** order).sum(1)
    norms = np.where(sums > 0, sums ** (1 / order), 1)
    if isinstance(values, np.ndarray):
        return np.divide(values, norms[:, None], out=np.empty_like(values, np.float32))
    scaled = (values.data / np.repeat(norms, np.diff(values.indptr))).astype(np.float32)
    return sparse.csr_array((scaled, values.indices, values.indptr), values.shape)


def _blocks(values: Floats) -> list[slice]:
    """Rows to work on in float64, of which all at once would take twice the matrix's memory."""
    size = max(1, 2**17 // values.shape[1])
    return [slice(first, first + size) for first in range(0, len(values), size)]


@dataclass(frozen=True, eq=False)
class Scaler:
    """Fitted on a view, and then the same for its rows and for new ones."""

    mode: Normalize
    mean: Floats | None = None
    spread: Floats | None = None

    @classmethod
    def fit(
        cls, view: View, mode: Normalize, should_standardize: Callable[[Matrix], bool] | None = None
    ) -> Self:
        present = view.values
        if len(view.missing):
            present = present[np.delete(np.arange(present.shape[0]), view.missing)]
        if mode != "auto" or not (should_standardize or is_measured)(present):
            return cls(mode)
        dense = to_dense(present)
        mean = dense.mean(0, np.float64)
        squares = sum(np.square(dense[rows] - mean).sum(0) for rows in _blocks(dense))
        spread = np.sqrt(squares / len(dense))
        return cls(mode, mean, np.where(dense.max(0) > dense.min(0), spread, 1))

    @property
    def standardizes(self) -> bool:
        return self.mean is not None

    def apply(self, view: View) -> Matrix:
        if self.mean is None or self.spread is None:
            return unit_rows(view.values, order=1) if self.mode == "rows" else view.values
        dense = to_dense(view.values)
        scaled = np.empty(dense.shape, np.float32)
        for rows in _blocks(dense):
            scaled[rows] = (dense[rows] - self.mean) / self.spread
        scaled[view.missing] = 0
        return scaled


def normalize(view: View, mode: Normalize) -> Matrix:
    return Scaler.fit(view, mode).apply(view)
