"""Telling when a new row is far outside anything that a model was trained on."""

from typing import Self

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Matrix
from graphlabel.core.data.dataset import View
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.saved.records import Record, SavedScaler


def _lengths(values: Matrix) -> Floats:
    if isinstance(values, np.ndarray):
        squares = np.einsum("ij,ij->i", values, values, dtype=np.float64)
    else:
        squares = (values.astype(np.float64) ** 2).sum(1)
    lengths: Floats = np.sqrt(squares)
    return lengths


class Envelope(Record):
    """Judges the values as they came, since normalising rows would hide their scale."""

    scaler: SavedScaler
    farthest: float
    """The length of the dataset's longest scaled row."""

    @classmethod
    def around(cls, view: View, scaler: Scaler) -> Self:
        return cls(scaler=SavedScaler.of(scaler), farthest=_lengths(scaler.apply(view)).max())

    def outside(self, view: View, times_the_farthest: float) -> Bools:
        with np.errstate(over="ignore"):
            lengths = _lengths(self.scaler.restore().apply(view))
        outside: Bools = lengths > times_the_farthest * self.farthest
        return outside
