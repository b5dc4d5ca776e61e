"""Names for the array types that `core` passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Floats | Sparse


def count_nonzero(matrix: Matrix) -> int:
    if isinstance(matrix, np.ndarray):
        return int(np.count_nonzero(matrix))
    return int(matrix.count_nonzero())


def density(matrix: Matrix) -> float:
    """The share of the entries that are not zero."""
    rows, columns = matrix.shape
    return count_nonzero(matrix) / max(1, int(rows) * int(columns))


def to_dense(matrix: Matrix) -> Floats:
    dense: Floats = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return dense
