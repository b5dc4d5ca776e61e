"""A job's model, as the child processes of `model_hosts` keep it.

Those import this module, so it imports no web library.
"""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar, TypeVarTuple

from graphlabel import core, ingest
from graphlabel.api.serving.cache import SizedCache, dataset_size
from graphlabel.core.text.footprint import vector_bytes
from graphlabel.settings import Settings
from graphlabel.store import JobRecord, Store

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class LoadedModel:
    """Threads may share one."""

    def __init__(self, store: Store, job: JobRecord) -> None:
        self.store = store
        self.job = job
        self.trained = store.results.model(job)
        self.record = store.datasets.get(job.dataset_id)
        self.dataset = store.datasets.load(self.record)
        self.encoding = store.datasets.encoding(self.record)
        self.known_rows: ingest.KnownRows | None = None
        if self.dataset.related:
            lookups = partial(store.datasets.lookups, self.record)
            self.known_rows = ingest.KnownRows(self.dataset, self.encoding, lookups)
        self._restoring = threading.Lock()
        self._predictor: core.Predictor | None = None

    @property
    def predictor(self) -> core.Predictor:
        """Restored on first use. That loads torch, which a refusal need not wait for."""
        with self._restoring:
            if self._predictor is None:
                vectors = self.store.datasets.vectors(self.record)
                self._predictor = core.Predictor(self.dataset, self.trained, vector_cache=vectors)
            return self._predictor

    @cached_property
    def known_nodes(self) -> ingest.KeyIndex:
        rows = self.known_rows
        return rows.by_id(rows.related.target) if rows else ingest.node_index(self.dataset)

    def size(self) -> int:
        encoder = self.trained.config.get("text_encoder")
        vectors = vector_bytes(self.dataset.shape(), encoder["name"]) if encoder else 0
        weights = sum(array.nbytes for array in self.trained.arrays.values())
        # A predictor keeps a prepared copy of the dataset.
        return 2 * (dataset_size(self.dataset) + vectors) + weights


_opening = threading.Lock()
_loader: Callable[[str], LoadedModel] | None = None


def call_with_model(
    settings: Settings,
    job_id: str,
    function: Callable[[LoadedModel, *Arguments], T],
    *arguments: *Arguments,
) -> T:
    """A child serves one application, so the settings of its first call stand."""
    global _loader
    with _opening:
        _loader = _loader or _model_loader(settings)
    return function(_loader(job_id), *arguments)


def _model_loader(settings: Settings) -> Callable[[str], LoadedModel]:
    store = Store(settings)
    cache = SizedCache(settings.model_cache_bytes, LoadedModel.size)
    return cache.keeping(lambda job_id: LoadedModel(store, store.jobs.get(job_id)))
