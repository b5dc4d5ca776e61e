"""Which words each text holds. One word often settles a tag, whatever the rest means."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Ints, Sparse
from graphlabel.core.data.columns import UNSPACED
from graphlabel.core.data.dataset import View
from graphlabel.core.saved.records import Record

MOST_STEMS = 20_000
_MOST_TEXTS = 20_000


class Stems(Record):
    """A word's first letters stand for it, which joins its forms in many languages."""

    known: Sequence[str] = ()
    """Those of the labelled texts, the commonest first, and then those of the tags' names."""
    letters: int = 5
    characters_read: int = 2000
    pattern: str = rf"[{UNSPACED}]|[^\W_{UNSPACED}]+"

    @classmethod
    def fit(cls, views: Mapping[str, View], labeled: Ints, phrases: Iterable[str]) -> Self:
        reader, columns = cls(), _columns(views)
        counts = Counter(
            stem
            for node in labeled[:: 1 + len(labeled) // _MOST_TEXTS].tolist()
            for stem in reader._in(texts[node] for texts in columns)
        )
        common = [stem for stem, _ in counts.most_common(MOST_STEMS)]
        return cls(known=list(dict.fromkeys([*common, *reader._in(phrases)])))

    def _in(self, texts: Iterable[str]) -> list[str]:
        text = " ".join(text[: self.characters_read] for text in texts).casefold()
        return sorted({word[: self.letters] for word in re.findall(self.pattern, text)})

    def of_nodes(self, views: Mapping[str, View]) -> Sparse:
        """New nodes that come as plain vectors have no texts, and so no stems."""
        nodes = next(iter(views.values())).values.shape[0]
        return self.of_rows(zip(*_columns(views) or [[""] * nodes], strict=True))

    def of_rows(self, rows: Iterable[Sequence[str]]) -> Sparse:
        """[rows, known stems], of 0 and 1. A row is some texts."""
        column_of = {stem: column for column, stem in enumerate(self.known)}
        columns, starts = [], [0]
        for texts in rows:
            columns += sorted(column_of[stem] for stem in self._in(texts) if stem in column_of)
            starts.append(len(columns))
        entries = np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(starts)
        return sparse.csr_array(entries, (len(starts) - 1, max(1, len(self.known))))


def _columns(views: Mapping[str, View]) -> list[Sequence[str]]:
    return [column.texts for view in views.values() for column in view.texts]
