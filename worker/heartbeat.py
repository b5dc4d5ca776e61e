"""Keeps a worker on the list of those that are alive."""

import threading
from contextlib import suppress

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.queue.workers import WorkerRecord


class Heartbeat(threading.Thread):
    def __init__(self, store: Store, settings: Settings, stopping: threading.Event) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._workers = store.workers
        self._seconds = settings.lease_seconds / 4
        self._stopping = stopping

    def run(self) -> None:
        worker = WorkerRecord()
        while not self._stopping.is_set():
            # The slots already log an outage.
            with suppress(GraphLabelError):
                self._workers.heartbeat(worker)
            self._stopping.wait(self._seconds)
        with suppress(GraphLabelError):
            self._workers.leave(worker)
