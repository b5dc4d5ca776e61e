"""Encoders that learn from added rows.

Extending one gives new words and categories features of their own, and leaves the old rows as they
are. Fitting again reads every row, and weighs and scales them all anew.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Matrix
from graphlabel.core.data import columns as typed
from graphlabel.core.data.dataset import View
from graphlabel.ingest.columns.encoders import (
    MAX_CATEGORIES,
    MAX_WORDS,
    CategoryEncoder,
    Encoder,
    NumberEncoder,
    SetEncoder,
    WordCountEncoder,
)
from graphlabel.ingest.columns.encoding import feature_spans
from graphlabel.ingest.columns.feature_matrices import dense_or_sparse, place_rows, side_by_side
from graphlabel.ingest.columns.lists import list_items
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.growth.rows import column_in, with_spans
from graphlabel.ingest.schemas.limits import Limits

E = TypeVar("E", bound=Encoder)

_MOST_NEW_WORDS = MAX_WORDS // 4
_MOST_PHRASES = 50
"""A column with more phrases than this has its words counted, as in a first upload."""


def extended(encoders: Sequence[E], rows: pa.Table, nodes: int, limits: Limits) -> list[E]:
    """`nodes` counts the old rows too."""
    grown = []
    for index, encoder in enumerate(encoders):
        more: dict[str, object] = {}
        if isinstance(encoder, CategoryEncoder):
            found = CategoryEncoder.fit(column_in(rows, index, encoder)).values
            more = {"values": _followed_by(encoder.values, found, MAX_CATEGORIES)}
        elif isinstance(encoder, WordCountEncoder) and encoder.words:
            more = _more_words(encoder, column_in(rows, index, encoder), nodes)
        elif isinstance(encoder, SetEncoder):
            more = _more_items(encoder, column_in(rows, index, encoder), limits.max_dimensions)
        grown.append(encoder.model_copy(update=more) if more else encoder)
    return cast(list[E], grown)


def fitted_again(view: View, encoders: Sequence[Encoder]) -> tuple[View, list[Encoder]]:
    """From the typed columns. Whatever has none, such as a list, stays as it is."""
    nodes, spans = view.values.shape[0], feature_spans(encoders)
    described = np.delete(np.arange(nodes), view.missing)
    if not view.columns or not len(described):
        return view, list(encoders)
    columns = {column.name: column.take(described) for column in view.columns}
    values = view.values[described]
    is_mixed = any(each.dimensions for each in encoders if each.kind not in ("number", "vector"))
    fitted, blocks = [], []
    for encoder in encoders:
        span, refitted = spans[encoder.column], _refitted(encoder, columns, is_mixed)
        encoder, block = refitted or (encoder, values[:, span.start : span.stop])
        fitted.append(encoder)
        blocks.append(block)
    values = dense_or_sparse(side_by_side(blocks))
    placed = place_rows(View(values), described, nodes, values)
    return with_spans(replace(view, values=placed.values), fitted), fitted


def _refitted(
    encoder: Encoder, columns: dict[str, typed.Column], standardise: bool
) -> tuple[Encoder, Matrix] | None:
    column = columns.get(encoder.column)
    if isinstance(encoder, NumberEncoder) and isinstance(column, typed.NumberColumn):
        numbers = encoder.fitted(column.values[:, None], standardise)
        return numbers, numbers.rescale(column.values[:, None])
    least = _MOST_PHRASES if isinstance(encoder, CategoryEncoder) else 0
    if isinstance(column, typed.TextColumn) and encoder.dimensions > least:
        texts = Table("the project", {column.name: pa.array(column.texts, pa.string())})[
            column.name
        ]
        words = WordCountEncoder.fit(texts)
        return (words, words.encode(texts)) if words.words else None
    return None


def _more_words(encoder: WordCountEncoder, texts: Column, nodes: int) -> dict[str, object]:
    found, known = WordCountEncoder.fit(texts), set(encoder.words)
    # A weight is ln((1 + texts) / (1 + texts with the word)) + 1, and no old text counts the word.
    among_all = float(np.log((1 + nodes) / (1 + len(texts.cells))))
    weighed = zip(found.weights, found.words, strict=True)
    new = sorted(each for each in weighed if each[1] not in known)[:_MOST_NEW_WORDS]
    return {
        "words": encoder.words + [word for _, word in new],
        "weights": encoder.weights + [weight + among_all for weight, _ in new],
    }


def _more_items(encoder: SetEncoder, lists: Column, most: int) -> dict[str, object]:
    items = list_items(lists)[1].cells.drop_null()
    if not len(items):
        return {}
    if encoder.values is not None:
        values = _followed_by(encoder.values, sorted(items.unique().to_pylist()), most)
        return {"values": values, "size": len(values)}
    found = SetEncoder.fit(lists, most)
    return {"size": max(encoder.size, found.size)} if found.values is None else {}


def _followed_by(old: list[str], found: list[str], most: int) -> list[str]:
    return list(dict.fromkeys(old + found))[: max(most, len(old))]
