"""All of a dataset's views as one matrix of unit rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix, density, to_dense
from graphlabel.core.data.columns import TextColumn
from graphlabel.core.data.dataset import View
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.normalization import Scaler, unit_rows
from graphlabel.core.features.products import multiplications
from graphlabel.core.offloading import offloadable
from graphlabel.core.saved.records import Array, Record

_POWER_ROUNDS = 3
_WORD_DIMENSIONS = 128
_WORD_WEIGHT = 0.6
# Candidates of their own read a table's other columns, which here would only blur the text.
_WEIGHT_BESIDE_TEXT = 0.5
_ROWS_THAT_FIND_WORD_AXES = 50_000


def text_columns(views: Mapping[str, View]) -> list[tuple[TextColumn, Matrix]]:
    """Each text column, with its word counts."""
    return [(column, view.word_counts(column)) for view in views.values() for column in view.texts]


class TextBlend(Record):
    """A text column's sentence vectors, beside the main directions of its word counts."""

    center: Array
    word_axes: Array
    word_weight: float

    @classmethod
    def fit(cls, vectors: Floats, words: Matrix, random: Generator) -> Self:
        center = vectors.sum(0, np.float64) / max(1, vectors.any(1).sum())
        sample = words[random.permutation(len(vectors))[:_ROWS_THAT_FIND_WORD_AXES]]
        axes = principal_axes(sample, _WORD_DIMENSIONS, random)
        return cls(center=center.astype(np.float32), word_axes=axes, word_weight=_WORD_WEIGHT)

    def meaning(self, vectors: Floats) -> Floats:
        """All sentence vectors lean one way, which tells no two apart."""
        return unit_rows(vectors - self.center * vectors.any(1, keepdims=True))

    def of(self, vectors: Floats | None, words: Matrix) -> Floats:
        if vectors is None:
            vectors = np.zeros((words.shape[0], len(self.center)), np.float32)
        by_words = self.word_weight * (words @ self.word_axes)
        return unit_rows(np.hstack([self.meaning(vectors), by_words]))


class TextLayout(Record):
    blends: Sequence[TextBlend]
    weight_beside: float
    """The weight of each view's other columns, where a text column weighs 1."""

    @classmethod
    def fit(cls, views: Mapping[str, View], random: Generator) -> Self | None:
        """None unless a text encoder has read the texts."""
        blends = [
            TextBlend.fit(column.vectors, words, random)
            for column, words in text_columns(views)
            if column.vectors is not None
        ]
        return cls(blends=blends, weight_beside=_WEIGHT_BESIDE_TEXT) if blends else None


@dataclass(frozen=True, eq=False)
class FeatureEncoder:
    """Each view has the same say. Encoded text columns come first, and have a say each."""

    scalers: Mapping[str, Scaler]
    text: TextLayout | None

    def apply(self, views: Mapping[str, View]) -> Matrix:
        if self.text is None:
            parts = [_directions(scaler, views[name]) for name, scaler in self.scalers.items()]
        else:
            pairs = zip(self.text.blends, text_columns(views), strict=True)
            parts = [blend.of(column.vectors, words) for blend, (column, words) in pairs]
            weight = np.float32(self.text.weight_beside)
            parts += [weight * part for part in self._beside_text(views) if part.shape[1]]
        joined = parts[0] if len(parts) == 1 else unit_rows(side_by_side(parts))
        # The values decide the storage, so that a file's format cannot change a result.
        return to_dense(joined) if density(joined) >= 0.5 else sparse.csr_array(joined)

    def _beside_text(self, views: Mapping[str, View]) -> list[Matrix]:
        parts = []
        for name, scaler in self.scalers.items():
            view = views[name]
            if view.words:
                # A table with text is a mixed one, whose numbers were scaled when it was read.
                view = replace(view, values=view.values[:, view.columns_without_words()])
            parts.append(_directions(Scaler("none") if view.words else scaler, view))
        return parts


def _directions(scaler: Scaler, view: View) -> Matrix:
    values = scaler.apply(view)
    if scaler.standardizes:
        # With a constant beside them, measurements keep their size in their direction.
        constant = np.ones((len(values), 1), np.float32)
        constant[view.missing] = 0
        values = np.hstack([values, constant])
    return unit_rows(values)


def principal_axes(features: Matrix, dimensions: int, random: Generator) -> Floats:
    """[columns, dimensions], turned at random so that dropout never hits a whole axis."""
    if features.shape[1] <= dimensions:
        return np.eye(features.shape[1], dtype=np.float32)
    seed = int(random.integers(2**31))
    rank = min(dimensions, *features.shape)
    axes = _leading_axes(features, rank, _POWER_ROUNDS, seed)
    turn = np.linalg.qr(random.standard_normal((len(axes), len(axes))))[0]
    turned: Floats = (axes.T @ turn).astype(np.float32)
    return turned


@offloadable("leading_axes", lambda features, rank, *_: 8 * multiplications(features, rank))
def _leading_axes(features: Matrix, rank: int, rounds: int, seed: int) -> Floats:
    # scikit-learn takes a second to import, and most other jobs never need it.
    from sklearn.utils.extmath import randomized_svd

    axes: Floats = randomized_svd(features, rank, n_iter=rounds, random_state=seed)[2]
    return axes
