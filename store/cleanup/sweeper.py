"""Tidies up after crashes, on a timer in every API and worker process."""

import threading
import time
from collections.abc import Callable
from typing import Self

import structlog

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store.cleanup.orphans import remove_orphans
from graphlabel.store.errors import StorageFullError
from graphlabel.store.store import Store

log = structlog.get_logger()


class Sweeper:
    """Each chore has a thread, so that slow storage never delays requeueing a job.

    Only the API `owns_storage`. A worker's may be the wrong one, which it must not mark or sweep.
    """

    def __init__(
        self, store: Store, settings: Settings, wake: Callable[[], None], owns_storage: bool = True
    ) -> None:
        self._store = store
        self._settings = settings
        self._wake = wake
        self._stopping = threading.Event()
        # The wall clock, because it goes on while a machine is suspended, as leases do.
        self._last_answered = self._spared_until = time.time()
        chores = (
            (self.requeue, settings.sweep_seconds),
            (store.queue.explain_waiting_jobs, settings.sweep_seconds),
            (store.leftovers.clear, settings.sweep_seconds),
            *([(self._remove_orphans, settings.orphan_seconds / 4)] if owns_storage else []),
            (store.deliveries.prune, settings.orphan_seconds / 4),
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

    def requeue(self) -> None:
        if self._leases_are_spared():
            return
        try:
            expired = self._store.queue.requeue_expired()
        except StorageFullError:
            # Nor can workers renew their leases while the database is full.
            self._spared_until = time.time() + self._settings.lease_seconds
            raise
        for work_id in expired:
            log.warning("lease_expired", job_id=work_id)
            self._wake()
        self._store.deliveries.requeue_expired()

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            try:
                chore()
            except GraphLabelError as error:
                log.warning("sweep_skipped", code=error.code, detail=error.detail)
            except Exception:
                log.exception("sweep_failed")
            self._stopping.wait(seconds)

    def _leases_are_spared(self) -> bool:
        """Nobody can renew a lease during an outage, so after one, workers get time to do so."""
        # A write, because on SQLite a long VACUUM is an outage for writers alone.
        with self._store.database.write():
            pass
        now, lease = time.time(), self._settings.lease_seconds
        if now - self._last_answered > self._settings.sweep_seconds + lease / 2:
            self._spared_until = now + lease
        self._last_answered = now
        return now < self._spared_until

    def _remove_orphans(self) -> None:
        for path in remove_orphans(self._store, self._settings.orphan_seconds):
            log.info("orphan_removed", path=path)
