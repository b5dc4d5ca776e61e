"""Graphs and models that are kept in memory between requests."""

import sys
from functools import partial
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from graphlabel.api.serving.prediction import LoadedModel
from graphlabel.core.arrays import Matrix
from graphlabel.core.data.columns import Column, NumberColumn, TextColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.features.joining import joined_points
from graphlabel.core.results.embedding import comparable
from graphlabel.core.text.footprint import vector_bytes
from graphlabel.store import Store

_BYTES_PER_NODE_ID = 70
_OVERHEAD_BYTES = 1 << 20


class MemoryCache:
    """One cache of `max_bytes`. Neither a dataset nor a model ever changes, so none goes stale."""

    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        # An item that is too large pushes all the others out, and stays.
        cache: LRUCache[Any, Any] = LRUCache(max_bytes, lambda item: min(_size(item), max_bytes))
        # The condition makes simultaneous requests share one load.
        keep = partial(cached, cache, condition=Condition())
        self.graph = keep(key=partial(hashkey, "graph"))(self._load_graph)
        self.points = keep(key=partial(hashkey, "points"))(self._load_points)
        self.model = keep(key=partial(hashkey, "model"))(self._load_model)

    def _load_graph(self, dataset_id: str) -> Dataset:
        """The dataset without its features or its edges' rows."""
        datasets = self._store.datasets
        record = datasets.get(dataset_id)
        node_ids, relations = datasets.node_ids(record), datasets.relations(record)
        return Dataset(node_ids, {}, relations, datasets.labels(record))

    def _load_points(self, dataset_id: str) -> View:
        """All of the dataset's views as one, in which distances mean something."""
        datasets = self._store.datasets
        views = datasets.matrices(datasets.get(dataset_id)).values()
        return joined_points([comparable(view) for view in views])

    def _load_model(self, job_id: str) -> LoadedModel:
        datasets, job = self._store.datasets, self._store.jobs.get(job_id)
        trained, record = self._store.results.model(job), datasets.get(job.dataset_id)
        return LoadedModel(
            datasets.load(record), trained, datasets.encoding(record), datasets.vectors(record)
        )


def _size(item: Dataset | View | LoadedModel) -> int:
    if isinstance(item, View):
        return _OVERHEAD_BYTES + _matrix_size(item.values)
    if isinstance(item, LoadedModel):
        # A predictor keeps a prepared copy of the dataset.
        weights = sum(array.nbytes for array in item.trained.arrays.values())
        return 2 * (_size(item.dataset) + _vectors_size(item)) + weights
    matrices = [*item.relations.values(), *(view.values for view in item.views.values())]
    size = _OVERHEAD_BYTES + _BYTES_PER_NODE_ID * item.nodes + sum(map(_matrix_size, matrices))
    size += sum(_column_size(column) for view in item.views.values() for column in view.columns)
    return size + sum(map(_edge_rows_size, item.edge_rows.values()))


def _edge_rows_size(rows: EdgeRows) -> int:
    arrays = [array for array in (rows.sources, rows.targets, rows.weights) if array is not None]
    return sum(array.nbytes for array in arrays) + sum(map(_column_size, rows.columns))


def _column_size(column: Column) -> int:
    if isinstance(column, TextColumn):
        vectors = 0 if column.vectors is None else column.vectors.nbytes
        return vectors + sum(map(sys.getsizeof, column.texts))
    return (column.values if isinstance(column, NumberColumn) else column.codes).nbytes


def _vectors_size(model: LoadedModel) -> int:
    encoder = model.trained.config.get("text_encoder")
    return vector_bytes(model.dataset.shape(), encoder["name"]) if encoder else 0


def _matrix_size(matrix: Matrix) -> int:
    if isinstance(matrix, np.ndarray):
        return matrix.nbytes
    return int(matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes)
