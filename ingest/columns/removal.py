"""A node's row without some of its words or cells, encoded as a new node that lacked them is."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, to_dense
from graphlabel.core.data.columns import UNSPACED, Column, TextColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.explanation import Feature, FeatureRemover
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.features.normalization import unit_rows
from graphlabel.ingest.columns.encoders import (
    CategoryEncoder,
    Encoder,
    Encoding,
    NumberEncoder,
    SetEncoder,
    WordCountEncoder,
)
from graphlabel.ingest.columns.encoding import feature_spans
from graphlabel.ingest.content.tables import Table

# Unlike the counted words, these include single letters and digits: a sentence encoder reads them.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['\u2019][^\W{UNSPACED}]+)*")


def feature_removers(
    dataset: Dataset, encoding: Mapping[str, Any], node: int, attributes: Mapping[str, Any]
) -> dict[str, FeatureRemover]:
    """One for each view that came as a table. `attributes` are the node's raw cells."""
    return {
        name: _TableRow.of(
            rows_of(dataset.views[name], np.array([node])), view.encoders, attributes
        )
        for name, view in Encoding.model_validate(encoding).views.items()
    }


@dataclass(frozen=True, eq=False)
class _TableRow:
    row: View
    encoders: Sequence[Encoder]
    features: Sequence[Feature]
    places: Sequence[slice]
    """The columns of the view's matrix that each feature fills. A word's are counted afresh."""

    @classmethod
    def of(cls, row: View, encoders: Sequence[Encoder], cells: Mapping[str, Any]) -> "_TableRow":
        found: list[tuple[Feature, slice]] = []
        values, blank = to_dense(row.values)[0], _blank_row(encoders)
        texts = {column.name: column.texts[0] for column in row.texts}
        for encoder, span in zip(encoders, feature_spans(encoders).values(), strict=True):
            name, place = encoder.column, slice(span.start, span.stop)
            if name in texts:
                written = {_folded(word): word for word in _WORD.findall(texts[name])}
                found += [(Feature(*each, name), slice(0)) for each in written.items()]
            elif isinstance(encoder, SetEncoder | WordCountEncoder):
                # Earlier releases kept a text's word counts and not the text.
                items = encoder.words if encoder.kind == "text" else encoder.values
                for item in np.flatnonzero(values[place]).tolist():
                    word, at = items[item] if items else str(item), span.start + item
                    found.append((Feature(word, word, name), slice(at, at + 1)))
            elif (values[place] != blank[place]).any():
                found.append((Feature(name, cells.get(name), name), place))
        found = [] if len(row.missing) else found
        return cls(row, encoders, [each for each, _ in found], [place for _, place in found])

    def without(self, removals: Sequence[Ints]) -> View:
        rows = rows_of(self.row, np.zeros(len(removals), int))
        values, blank = to_dense(rows.values), _blank_row(self.encoders)
        lost: list[set[tuple[str | None, str]]] = []
        for row, removed in zip(values, removals, strict=True):
            lost.append(
                {(self.features[each].column, self.features[each].name) for each in removed}
            )
            for each in removed:
                row[self.places[each]] = blank[self.places[each]]
        columns = {column.name: _without(column, lost) for column in rows.columns}
        spans = feature_spans(self.encoders)
        for encoder in self.encoders:
            column, span = columns.get(encoder.column), spans[encoder.column]
            block = values[:, span.start : span.stop]
            if isinstance(column, TextColumn):
                assert isinstance(encoder, CategoryEncoder | WordCountEncoder)
                table = Table("", {column.name: pa.array(column.texts, pa.string())})
                block[:] = to_dense(encoder.encode(table[column.name]))
            elif encoder.kind == "text":
                block[:] = unit_rows(block)
        stored = values if isinstance(rows.values, np.ndarray) else sparse.csr_array(values)
        return replace(rows, values=stored, columns=tuple(columns.values()))


def _blank_row(encoders: Sequence[Encoder]) -> Floats:
    """The features of a row whose cells are all empty."""
    return np.concatenate(
        [
            encoder.rescale(np.full(encoder.dimensions, np.nan))
            if isinstance(encoder, NumberEncoder)
            else np.zeros(encoder.dimensions, np.float32)
            for encoder in encoders
        ]
    )


def _without(column: Column, lost: Sequence[Collection[tuple[str | None, str]]]) -> Column:
    """`lost` has each row's removed features, as pairs of a column and a name."""
    if not isinstance(column, TextColumn):
        return column.take(np.array([-((column.name, column.name) in each) for each in lost]))

    def shortened(text: str, gone: Collection[tuple[str | None, str]]) -> str:
        kept = _WORD.sub(lambda w: "" if (column.name, _folded(w[0])) in gone else w[0], text)
        return " ".join(kept.split())

    return TextColumn(column.name, list(map(shortened, column.texts, lost)))


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()
