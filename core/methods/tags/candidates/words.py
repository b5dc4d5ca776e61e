"""What single words say of a tag, and what its own name or description does."""

from typing import ClassVar, Literal, Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.methods.tags.candidate import (
    SavedScorer,
    Scorer,
    TagBench,
    TagCandidate,
    TagFit,
)
from graphlabel.core.methods.tags.folds import tag_shares
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.saved.records import Array

# A word counts as if it had also been seen this often, with each tag at its usual share.
_IMAGINED_TEXTS = 1.5
_WEAKEST_LIFT = 0.03
# These bring each kind of match to the scale of the other candidates' scores.
_KEYWORD_SCALE, _SHARED_WORD_SCALE, _MEANING_SCALE = 2, 3, 8


class SavedWordWeights(SavedScorer):
    """A text scores a norm of its words' weights. The higher its order, the more one decides."""

    kind: Literal["tags_words"] = "tags_words"
    stems: Array
    tags: Array
    weights: Array
    order: float
    bias: Array

    @classmethod
    def of(cls, weights: Sparse, order: float, bias: Floats) -> Self:
        entries = weights.tocoo()
        values = entries.data.astype(np.float32)
        return cls(stems=entries.row, tags=entries.col, weights=values, order=order, bias=bias)

    def on(self, inputs: TagInputs) -> Scorer:
        stems, entries = inputs["stems"], (self.weights**self.order, (self.stems, self.tags))
        powers = sparse.csr_array(entries, (stems.shape[1], len(self.bias)))
        return lambda nodes: to_dense(stems[nodes] @ powers) ** (1 / self.order) + self.bias


class Keywords(TagCandidate):
    """A tag is as likely as the text's most telling word makes it. Other words do not dilute it."""

    name = "keywords"
    space = "stems"
    saved_form = SavedWordWeights
    uses_graph = False
    prior = 2

    @property
    def applies(self) -> bool:
        return self.has_text

    def fit(self, bench: TagBench) -> TagFit:
        def fit_on(nodes: Ints) -> SavedWordWeights:
            return _keywords(bench.inputs["stems"][nodes], bench.folds.tags[nodes])

        held_out = bench.cross_fit(lambda nodes: fit_on(nodes).on(bench.inputs))
        return TagFit(fit_on(bench.folds.trained), held_out)


def _keywords(stems: Matrix, tags: Sparse) -> SavedWordWeights:
    together = sparse.coo_array(stems.T @ tags)
    shares = tag_shares(tags.sum(0), tags.shape[0])[together.col]
    texts = stems.sum(0)[together.row]
    lifts = (together.data - texts * shares) / (texts + _IMAGINED_TEXTS)
    together.data = _KEYWORD_SCALE * lifts**2 / (1 - shares) * (lifts > _WEAKEST_LIFT)
    together.eliminate_zeros()
    return SavedWordWeights.of(together, order=4, bias=np.zeros(tags.shape[1], np.float32))


class NameWords(TagCandidate):
    """The words that a text shares with a tag's name, the rare ones counting most."""

    name = "name_words"
    space = "stems"
    saved_form: ClassVar[type[SavedScorer]] = SavedWordWeights
    uses_graph = False
    needs_labels = False

    @property
    def applies(self) -> bool:
        return self.has_text

    @property
    def prior(self) -> float:
        """A description was written to help. A name has to earn most of its say."""
        return 1 if self.job.spec.class_descriptions else 0.5

    def fit(self, bench: TagBench) -> TagFit:
        saved = self._saved(bench)
        return TagFit(saved, saved.on(bench.inputs)(bench.folds.hidden))

    def _saved(self, bench: TagBench) -> SavedScorer:
        assert bench.stems is not None
        stems, names = bench.inputs["stems"], bench.stems.of_rows([p] for p in bench.phrases)
        texts = stems.sum(0)
        rarity = np.log((1 + stems.shape[0]) / (0.5 + texts)) * (texts > 0)
        weights = _SHARED_WORD_SCALE * unit_rows(
            sparse.csr_array(names * rarity.astype(np.float32))
        )
        usual = weights @ texts / stems.shape[0]
        return SavedWordWeights.of(weights.T, order=1, bias=-usual.astype(np.float32))


class SavedMeanings(SavedScorer):
    kind: Literal["tags_meanings"] = "tags_meanings"
    center: Array
    """All sentence vectors lean one way, which tells no two apart."""
    names: Array
    """[dimensions, tags]."""

    def on(self, inputs: TagInputs) -> Scorer:
        columns = _sentence_vectors(inputs)

        def scores(nodes: Ints) -> Floats:
            meanings = np.zeros((len(nodes), len(self.center)), np.float32)
            for vectors in columns:
                meanings += vectors[nodes] - self.center * vectors[nodes].any(1, keepdims=True)
            matches: Floats = unit_rows(meanings) @ self.names
            return matches

        return scores


class NameMeaning(NameWords):
    """How close a text's sentence vector lies to that of a tag's name."""

    name = "name_meaning"
    saved_form = SavedMeanings

    @property
    def applies(self) -> bool:
        return self.has_text and self.job.reads_sentences

    def _saved(self, bench: TagBench) -> SavedScorer:
        assert bench.context.encode_text is not None
        columns = _sentence_vectors(bench.inputs)
        filled = sum(int(vectors.any(1).sum()) for vectors in columns)
        center = np.sum([vectors.sum(0, np.float64) for vectors in columns], 0) / max(1, filled)
        vectors = bench.context.encode_text(bench.phrases)
        names = unit_rows(vectors - center * vectors.any(1, keepdims=True)).T * _MEANING_SCALE
        return SavedMeanings(center=center.astype(np.float32), names=names.astype(np.float32))


def _sentence_vectors(inputs: TagInputs) -> list[Floats]:
    columns = text_columns(inputs.spaces.views)
    return [column.vectors for column, _ in columns if column.vectors is not None]
