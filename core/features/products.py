"""Products of large matrices."""

import numpy as np

from graphlabel.core.arrays import Floats, Matrix, to_dense
from graphlabel.core.offloading import offloadable

# A sparse product reads a row of the other matrix, from anywhere, for each of its own values.
_SPARSE_SLOWNESS = 10


def multiplications(matrix: Matrix, columns: int) -> int:
    """The work of a product with this many dense columns."""
    return int(matrix.size) * columns * (1 if isinstance(matrix, np.ndarray) else _SPARSE_SLOWNESS)


def _work(left: Matrix, right: Matrix) -> int:
    return multiplications(left, right.shape[1]) if isinstance(right, np.ndarray) else 0


@offloadable("product", _work)
def product(left: Matrix, right: Matrix) -> Floats:
    """left @ right, dense."""
    return to_dense(left @ right)
