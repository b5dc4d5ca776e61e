"""Telling when a new row is far outside anything that a model was trained on."""

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Matrix
from graphlabel.core.data.dataset import View
from graphlabel.core.features.normalization import Scaler

_TIMES_THE_FARTHEST = 3


def _lengths(values: Matrix) -> Floats:
    if isinstance(values, np.ndarray):
        squares = np.einsum("ij,ij->i", values, values, dtype=np.float64)
    else:
        squares = (values.astype(np.float64) ** 2).sum(1)
    lengths: Floats = np.sqrt(squares)
    return lengths


class Envelope:
    """Judges the values as they came, since normalising rows would hide their scale."""

    def __init__(self, view: View) -> None:
        self._scaler = Scaler.fit(view, "auto")
        self._farthest = _lengths(self._scaler.apply(view)).max()

    def outside(self, view: View) -> Bools:
        with np.errstate(over="ignore"):
            lengths = _lengths(self._scaler.apply(view))
        outside: Bools = lengths > _TIMES_THE_FARTHEST * self._farthest
        return outside
