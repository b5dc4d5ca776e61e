"""Ridge regression onto every tag at once.

One decomposition serves all tags and all penalties, and tells exactly what the model would have
answered for a row without that row's label. So no fold has to be fitted, and none lacks a label.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.learners.ridge import Linear
from graphlabel.core.methods.tags.folds import TagFolds, tag_shares

# In units of the rows' variance, from the heaviest, which wins a tie.
_PENALTIES = (27, 9, 3, 1, 0.3, 0.1)
_USUAL_PENALTY = 1
_ROWS_THAT_CHOOSE = 1000
_FEWEST_ROWS_TO_CHOOSE = 20


class _Decomposed:
    """The centred rows as `coordinates` along orthogonal axes, whose squares sum to `sizes`."""

    def __init__(self, rows: Matrix, tags: Sparse) -> None:
        count, columns = rows.shape
        self._rows, self._tags = rows, tags
        self._mean = np.asarray(rows.mean(0, np.float64)).astype(np.float32)
        self._means = tags.sum(0, np.float32) / count
        shares = tag_shares(tags.sum(0, np.float32), count)
        self._deviations = np.sqrt(shares * (1 - shares))
        self._axes: Floats | None = None
        if count > columns:
            scatter = product(rows.T, rows) - count * np.outer(self._mean, self._mean)
            self.sizes, self._axes = _eigenvectors(scatter)
            self.coordinates = product(rows, self._axes) - self._mean @ self._axes
        else:  # With fewer labels than columns, the system over labels is the smaller one.
            offsets = rows @ self._mean
            kernel = product(rows, rows.T) - offsets - offsets[:, None] + self._mean @ self._mean
            self.sizes, vectors = _eigenvectors(kernel)
            self.coordinates = vectors * np.sqrt(self.sizes)
        self._moments = to_dense(tags.T @ self.coordinates).T
        self._moments -= np.outer(self.coordinates.sum(0), self._means)
        self._unit = max(float(self.sizes.sum()) / count, 1e-6)

    def _inverse_sizes(self, penalty: float) -> Floats:
        return 1 / (self.sizes + np.float32(penalty * self._unit))

    def left_out(self, places: Ints, penalty: float) -> tuple[Floats, Floats]:
        """Those rows' errors and scores, each from the model that lacks the row."""
        count, truth = len(self.coordinates), self._tags[places].toarray()
        shrunk = self.coordinates[places] * self._inverse_sizes(penalty)
        leverages = np.einsum("ij,ij->i", shrunk, self.coordinates[places]) + 1 / count
        residuals = truth - self._means - product(shrunk, self._moments)
        errors = residuals / np.maximum(1 - leverages, 1e-4)[:, None]
        others = self._means * count - truth
        shares = tag_shares(others, count - 1)
        scores = (truth - errors - others / max(1, count - 1)) / np.sqrt(shares * (1 - shares))
        return errors, scores

    def model(self, penalty: float) -> Linear:
        along_axes = self._moments * self._inverse_sizes(penalty)[:, None] / self._deviations
        if self._axes is not None:
            weights = self._axes @ along_axes
        else:
            duals = (self.coordinates / self.sizes) @ along_axes
            weights = product(self._rows.T, duals) - np.outer(self._mean, duals.sum(0))
        return Linear(weights.astype(np.float32), (-self._mean @ weights).astype(np.float32))


def _eigenvectors(matrix: Floats) -> tuple[Floats, Floats]:
    """Those that are more than rounding, after their values."""
    values, vectors = linalg.eigh(matrix.astype(np.float32), overwrite_a=True, driver="evd")
    kept = values > max(1e-5 * values[-1], 1e-6)
    return values[kept], vectors[:, kept]


def ridge(rows_of: Callable[[Ints], Matrix], folds: TagFolds) -> tuple[Linear, Floats]:
    """The model of all train labels, and the scores of the hidden nodes.

    A score is what the row adds to a tag's share, in units of the tag's deviation.
    """
    penalty: float = _USUAL_PENALTY
    held_out = np.zeros((0, folds.tags.shape[1]), np.float32)
    if len(folds.hidden):
        given = _Decomposed(rows_of(folds.given), folds.tags[folds.given])
        places = np.searchsorted(folds.given, folds.hidden)
        # No model can find a tag's only example without it, so that would favour the most timid.
        telling = folds.tags[folds.given].sum(0) > 1
        if len(places) >= _FEWEST_ROWS_TO_CHOOSE and telling.any():
            some = places[:: -(-len(places) // _ROWS_THAT_CHOOSE)]
            errors = (given.left_out(some, each)[0][:, telling] for each in _PENALTIES)
            penalty = _PENALTIES[np.argmin([np.square(each).sum() for each in errors])]
        held_out = given.left_out(places, penalty)[1]
        if len(folds.given) == len(folds.trained):
            return given.model(penalty), held_out
    return _Decomposed(rows_of(folds.trained), folds.tags[folds.trained]).model(penalty), held_out
