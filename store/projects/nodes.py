"""A project's nodes and their starting labels, without reading the graph for each request.

A node keeps its position for the life of the project, and a job covers the first `job.nodes`.
"""

from collections.abc import Callable, Hashable
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

from graphlabel.core.data.labels import Labels
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.datasets.nodes import StoredNodes
from graphlabel.store.growth.graphs import GrownGraphs
from graphlabel.store.projects.records import ProjectRecord

T = TypeVar("T")

_CACHE_BYTES = 128 << 20


class Memo:
    """Keeps arrays that were worked out from stored files, which never change."""

    def __init__(self) -> None:
        items: LRUCache[Hashable, Any] = LRUCache(_CACHE_BYTES, _size)
        # The condition makes simultaneous requests share one load.
        self._get = cached(items, key=lambda key, _: key, condition=Condition())(
            lambda _, load: load()
        )

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        return cast(T, self._get(key, load))


def _size(item: Any) -> int:
    """An item that is too large pushes all the others out, and stays."""
    arrays = [item] if hasattr(item, "nbytes") else vars(item).values()
    return min(_CACHE_BYTES, 4096 + sum(getattr(array, "nbytes", 0) for array in arrays))


class ProjectNodes:
    def __init__(self, datasets: Datasets, graphs: GrownGraphs, memo: Memo) -> None:
        self._datasets = datasets
        self._graphs = graphs
        self._memo = memo

    def of(self, project: ProjectRecord) -> StoredNodes:
        return self._graphs.nodes(project.id, project.dataset_id).nodes

    def starting_labels(self, project: ProjectRecord) -> Labels:
        """Under their first names, and for the first nodes alone if more were added."""
        return self._memo.get(
            ("labels", project.dataset_id),
            lambda: self._datasets.labels(self._datasets.get(project.dataset_id)),
        )
