"""New nodes' typed columns, in the order and with the categories of the dataset's."""

from collections.abc import Sequence

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.columns import CategoryColumn, Column, TextColumn
from graphlabel.ingest.columns.encoders import CategoryEncoder, Encoder, NumberEncoder, holds_text
from graphlabel.ingest.columns.encoding import feature_spans


def columns_in_features(
    features: Floats, encoders: Sequence[Encoder], *, are_scaled: bool
) -> list[Column]:
    """What rows that came as lists of features say of each column. They cannot give a text."""
    columns: list[Column | None] = []
    for encoder, span in zip(encoders, feature_spans(encoders).values(), strict=True):
        block = features[:, span.start : span.stop]
        if isinstance(encoder, NumberEncoder):
            columns.append(
                encoder.typed(block * encoder.scale + encoder.center if are_scaled else block)
            )
        elif holds_text(encoder):
            columns.append(TextColumn(encoder.column, [""] * len(features)))
        elif isinstance(encoder, CategoryEncoder):
            codes = np.where((block > 0).any(1), np.nan_to_num(block).argmax(1), -1)
            columns.append(
                CategoryColumn(encoder.column, tuple(encoder.values), codes.astype(np.int32))
            )
    return list(filter(None, columns))
