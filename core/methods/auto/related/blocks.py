"""What a node reaches along one path, as a row of at most unit length: rows, words or meaning."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.columns import UNSPACED
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.inputs.features import principal_axes
from graphlabel.core.methods.auto.related.database import Reached, Walker
from graphlabel.core.methods.auto.related.paths import Path
from graphlabel.core.saved.records import Array, Record

_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
_MOST_WORDS, _MOST_CHARACTERS = 20_000, 1000
_TEXTS_THAT_ARE_SAMPLED = 50_000
_TEXTS_AT_ONCE = 50_000
# For all nodes together, along one path.
_MOST_TEXTS_READ, _MOST_WORDS_KEPT = 2_000_000, 20_000_000


class SharedRows(Record):
    """The rows that a path ends in, or the categories that those have. Rare ones weigh more."""

    path: Path
    column: str | None
    nodes_that_reach: Array
    """For each row or category."""
    nodes: int
    includes_self: bool = False
    """Where the rows are nodes, a node reaches its own too, and shares it with its neighbours."""

    @classmethod
    def fit(cls, walker: Walker, path: Path, column: str | None, width: int) -> Self | None:
        """None unless some nodes share a row, and some do not."""
        nodes, is_target = len(walker.rows), path.table == walker.database.target
        blank = cls(
            path=path,
            column=column,
            nodes_that_reach=np.zeros(width, np.int32),
            nodes=nodes,
            includes_self=is_target and column is None,
        )
        counts = np.bincount(blank._counts(walker).indices, minlength=width).astype(np.int32)
        is_constant = np.count_nonzero(counts) == 1 and counts.max() == nodes
        if counts.max(initial=0) < 2 or is_constant:
            return None
        return blank.model_copy(update={"nodes_that_reach": counts})

    def of(self, walker: Walker) -> Sparse:
        counts = self._counts(walker)
        rarity = np.log1p(self.nodes / np.maximum(self.nodes_that_reach[counts.indices], 1))
        counts.data = (np.sqrt(counts.data) * rarity).astype(np.float32)
        return sparse.csr_array(unit_rows(counts))

    def _counts(self, walker: Walker) -> Sparse:
        """New rows and categories are left out: the job has learned nothing of them."""
        reached, width = walker.along(self.path.steps), len(self.nodes_that_reach)
        if self.column is not None:
            codes = walker.database.codes(self.path.table, self.column, reached.rows)
            reached = Reached(reached.starts, reached.owners, codes)
        parts = [reached, *[Reached.at(walker.linked_rows)] * self.includes_self]
        counts = [part.only((part.rows >= 0) & (part.rows < width)).matrix(width) for part in parts]
        return sparse.csr_array(sum(counts[1:], counts[0]))


class Words(Record):
    """The TF-IDF of a text column, summed over the rows that a node reaches."""

    path: Path
    column: str
    pattern: str
    most_characters: int
    most_texts: int
    """Of one node."""
    words: Sequence[str]
    rarity: Array

    @classmethod
    def fit(cls, walker: Walker, path: Path, column: str, random: Generator) -> Self | None:
        texts = walker.database.texts(path.table, column, _some_rows(walker, path, random))
        find, nodes = re.compile(_WORD).findall, len(walker.rows)
        seen = Counter(
            word for text in texts for word in set(find(text[:_MOST_CHARACTERS].lower()))
        )
        repeated = sorted((-count, word) for word, count in seen.items() if count > 1)[:_MOST_WORDS]
        if not repeated:
            return None
        counts = -np.array([count for count, _ in repeated])
        affordable = min(_MOST_TEXTS_READ, int(_MOST_WORDS_KEPT * len(texts) / counts.sum()))
        return cls(
            path=path,
            column=column,
            pattern=_WORD,
            most_characters=min(_MOST_CHARACTERS, max(100, _MOST_CHARACTERS * affordable // nodes)),
            most_texts=max(1, affordable // nodes),
            words=[word for _, word in repeated],
            rarity=(1 + np.log(len(texts) / counts)).astype(np.float32),
        )

    def of(self, walker: Walker) -> Sparse:
        rows, reached = walker.along(self.path.steps).first(self.most_texts).distinct()
        counts = sparse.vstack(list(self._count_words(walker, rows)), format="csr")
        return sparse.csr_array(unit_rows(reached.matrix(len(rows)) @ counts))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    def _count_words(self, walker: Walker, rows: Ints) -> Iterator[Sparse]:
        find, positions = re.compile(self.pattern).findall, self._positions
        for first in range(0, max(1, len(rows)), _TEXTS_AT_ONCE):
            some = rows[first : first + _TEXTS_AT_ONCE]
            found: list[int] = []
            ends = [0]
            for text in walker.database.texts(self.path.table, self.column, some):
                words = find(text[: self.most_characters].lower())
                found += {positions[word] for word in words if word in positions}
                ends.append(len(found))
            columns = np.array(found, np.int32)
            entries = self.rarity[columns], columns, np.array(ends, np.int32)
            counts = sparse.csr_array(entries, (len(some), len(self.words)))
            yield sparse.csr_array(unit_rows(counts))


class Meaning(Record):
    """The mean of a text column's sentence vectors, in their main directions."""

    path: Path
    column: str
    center: Array
    axes: Array

    @classmethod
    def fit(
        cls, walker: Walker, path: Path, column: str, dimensions: int, random: Generator
    ) -> Self | None:
        vectors = walker.database.vectors(path.table, column, _some_rows(walker, path, random))
        vectors = vectors[vectors.any(1)]
        if len(vectors) < 2:
            return None
        center = vectors.mean(0, np.float64).astype(np.float32)
        axes = principal_axes(vectors - center, dimensions, random)
        return cls(path=path, column=column, center=center, axes=axes)

    def of(self, walker: Walker) -> Floats:
        rows, reached = walker.along(self.path.steps).distinct()
        vectors = walker.database.vectors(self.path.table, self.column, rows)
        centered = (vectors @ self.axes - self.center @ self.axes) * vectors.any(1, keepdims=True)
        return unit_rows(reached.matrix(len(rows)) @ unit_rows(centered))


def _some_rows(walker: Walker, path: Path, random: Generator) -> Ints:
    rows = np.unique(walker.along(path.steps).rows)
    return np.sort(random.permutation(rows)[:_TEXTS_THAT_ARE_SAMPLED])
