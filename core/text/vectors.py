"""Filling in the vectors of text columns, from a cache where it has them."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.columns import TextColumn
from graphlabel.core.data.dataset import View
from graphlabel.core.text.encoder import TextEncoder

TABLE_KEYS = "table-"
"""Begins the keys of related tables' vectors. Such a key changes with the texts."""


class VectorCache(Protocol):
    """One dataset's vectors, as in a dict. A key names a column and a revision, and a file.

    A row of NaN stands for a text that is still to be encoded, and is filled in.
    """

    def get(self, key: str, /) -> Floats | None: ...

    def __setitem__(self, key: str, vectors: Floats, /) -> None: ...


# So that `label`, `review` and `Predictor` encode a caller's dataset once between them.
_kept_with_column: WeakKeyDictionary[TextColumn, dict[str, Floats]] = WeakKeyDictionary()


def with_vectors(
    views: Mapping[str, View],
    encoder: TextEncoder,
    cache: VectorCache | None = None,
    progress: Callable[[float], None] = lambda _: None,
    are_tables: bool = False,
) -> tuple[dict[str, View], int]:
    """The views with vectors in each text column, and how many cells had to be encoded."""
    columns = [(name, column) for name, view in views.items() for column in view.texts]
    filled: dict[object, TextColumn] = {}
    encoded_cells = 0

    def report(done: float) -> None:
        progress((len(filled) + done) / len(columns))

    for view_name, column in columns:
        kept = _kept_with_column.setdefault(column, {}) if cache is None else cache
        key = _key(view_name, column.name, encoder.revision)
        if are_tables:
            key = TABLE_KEYS + _key(key, *column.texts)
        vectors = kept.get(key)
        if vectors is None:
            kept[key] = vectors = encoder.encode(column.texts, report)
            encoded_cells += len(vectors)
        elif len(lacking := np.flatnonzero(np.isnan(vectors[:, 0]))):
            vectors[lacking] = encoder.encode(column.take(lacking).texts, report)
            kept[key] = vectors
            encoded_cells += len(lacking)
        filled[column] = replace(column, vectors=vectors)
    return {
        name: replace(view, columns=tuple(filled.get(each, each) for each in view.columns))
        for name, view in views.items()
    }, encoded_cells


def _key(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
