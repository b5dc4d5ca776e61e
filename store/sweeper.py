"""Tidies up after crashes, on a timer in every API and worker process."""

import threading
from collections.abc import Callable
from typing import Self

import structlog

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store.orphans import remove_orphans
from graphlabel.store.store import Store

log = structlog.get_logger()


class Sweeper:
    """Each chore has a thread, so that slow storage never delays requeueing a job."""

    def __init__(self, store: Store, settings: Settings, wake: Callable[[], None]) -> None:
        self._store = store
        self._settings = settings
        self._wake = wake
        self._stopping = threading.Event()
        chores = (
            (self._requeue, settings.sweep_seconds),
            (store.scraps.clear, settings.sweep_seconds),
            (self._remove_orphans, settings.orphan_seconds / 4),
        )
        self._threads = [
            threading.Thread(target=self._repeat, args=chore, daemon=True) for chore in chores
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(timeout=1)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            try:
                chore()
            except GraphLabelError as error:
                log.warning("sweep_skipped", code=error.code, detail=error.detail)
            except Exception:
                log.exception("sweep_failed")
            self._stopping.wait(seconds)

    def _requeue(self) -> None:
        for work_id in self._store.queue.requeue_expired():
            log.warning("lease_expired", job_id=work_id)
            self._wake()

    def _remove_orphans(self) -> None:
        for path in remove_orphans(self._store, self._settings.orphan_seconds):
            log.info("orphan_removed", path=path)
