"""The vectors of related tables' texts. A table with too many is read by its words alone."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from graphlabel.core.data.dataset import View
from graphlabel.core.data.related import RelatedTable
from graphlabel.core.text.encoder import TextEncoder
from graphlabel.core.text.vectors import VectorCache, with_vectors


def tables_with_vectors(
    tables: Mapping[str, RelatedTable],
    names: Collection[str],
    encoder: TextEncoder,
    cache: VectorCache | None,
    progress: Callable[[float], None] = lambda _: None,
) -> tuple[dict[str, RelatedTable], int]:
    """As `with_vectors`, for the tables with these names."""
    chosen = [name for name in sorted(names) if name in tables]
    no_values = np.empty((0, 0), np.float32)
    views = {name: View(no_values, columns=tables[name].columns) for name in chosen}
    views, encoded_cells = with_vectors(views, encoder, cache, progress, are_tables=True)
    pairs = zip(chosen, views.values(), strict=True)
    filled = {name: replace(tables[name], columns=view.columns) for name, view in pairs}
    return {**tables, **filled}, encoded_cells
