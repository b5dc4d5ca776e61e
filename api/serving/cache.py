"""What is kept in memory between requests."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Condition
from typing import Any, Generic, TypeVar

import numpy as np
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from graphlabel.core.arrays import Matrix
from graphlabel.core.data.columns import Column, NumberColumn, TextColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.related import RelatedTable, RelatedTables
from graphlabel.core.features.joining import joined_points
from graphlabel.core.results.embedding import comparable
from graphlabel.store import Store

_BYTES_PER_NODE_ID = 70
_BYTES_PER_ROW_ID = 20
_OVERHEAD_BYTES = 1 << 20

T = TypeVar("T")
Kept = TypeVar("Kept")


class SizedCache(Generic[T]):
    """Holds `max_bytes`. An item that is too large pushes all the others out, and stays."""

    def __init__(self, max_bytes: int, size: Callable[[T], int]) -> None:
        self._items: LRUCache[Any, T] = LRUCache(max_bytes, lambda item: min(size(item), max_bytes))
        # It makes simultaneous requests share one load.
        self._loading = Condition()

    def keeping(self, load: Callable[[str], Kept]) -> Callable[[str], Kept]:
        """`load`, with its answers kept here."""
        key = partial(hashkey, load)
        return cached(self._items, key, condition=self._loading)(load)


class MemoryCache:
    """A dataset never changes, so nothing here goes stale."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        cache = SizedCache(max_bytes, _size)
        self.graph = cache.keeping(self._load_graph)
        self.related = cache.keeping(self._load_related)
        self.points = cache.keeping(self._load_points)

    def _load_graph(self, dataset_id: str) -> Dataset:
        """The dataset without its features or its edges' rows."""
        datasets = self._store.datasets
        record = datasets.get(dataset_id)
        node_ids, relations = datasets.node_ids(record), datasets.relations(record)
        return Dataset(node_ids, {}, relations, datasets.labels(record))

    def _load_related(self, dataset_id: str) -> RelatedTables:
        """Its links, and of its related tables only their sizes."""
        datasets = self._store.datasets
        related = datasets.related(datasets.get(dataset_id))
        assert related is not None
        tables = {name: RelatedTable(table.rows) for name, table in related.tables.items()}
        return replace(related, tables=tables)

    def _load_points(self, dataset_id: str) -> View:
        """All of the dataset's views as one, in which distances mean something."""
        datasets = self._store.datasets
        views = datasets.matrices(datasets.get(dataset_id)).values()
        return joined_points([comparable(view) for view in views])


def _size(item: Dataset | View | RelatedTables) -> int:
    if isinstance(item, RelatedTables):
        return _OVERHEAD_BYTES + _related_size(item)
    if isinstance(item, View):
        return _OVERHEAD_BYTES + _matrix_size(item.values)
    return dataset_size(item)


def dataset_size(item: Dataset) -> int:
    matrices = [*item.relations.values(), *(view.values for view in item.views.values())]
    size = _OVERHEAD_BYTES + _BYTES_PER_NODE_ID * item.nodes + sum(map(_matrix_size, matrices))
    size += sum(_column_size(column) for view in item.views.values() for column in view.columns)
    size += _related_size(item.related) if item.related else 0
    return size + sum(map(_edge_rows_size, item.edge_rows.values()))


def _related_size(related: RelatedTables) -> int:
    tables = related.tables.values()
    size = sum(_column_size(column) for table in tables for column in table.columns)
    size += _BYTES_PER_ROW_ID * sum(len(table.ids) for table in tables)
    return size + sum(link.rows.nbytes for link in related.links)


def _edge_rows_size(rows: EdgeRows) -> int:
    arrays = [array for array in (rows.sources, rows.targets, rows.weights) if array is not None]
    return sum(array.nbytes for array in arrays) + sum(map(_column_size, rows.columns))


def _column_size(column: Column) -> int:
    if isinstance(column, TextColumn):
        vectors = 0 if column.vectors is None else column.vectors.nbytes
        return vectors + sum(map(sys.getsizeof, column.texts))
    return (column.values if isinstance(column, NumberColumn) else column.codes).nbytes


def _matrix_size(matrix: Matrix) -> int:
    if isinstance(matrix, np.ndarray):
        return matrix.nbytes
    return int(matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes)
