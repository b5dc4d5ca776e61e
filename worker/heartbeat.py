"""Keeps a worker on the list of those that are alive, with what it can hold."""

import threading
from contextlib import suppress
from dataclasses import replace

from graphlabel.core.errors import GraphLabelError
from graphlabel.core.resources import usable_memory
from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.queue.capacity import Capacity
from graphlabel.store.queue.workers import WorkerRecord


class Heartbeat(threading.Thread):
    def __init__(self, store: Store, settings: Settings, stopping: threading.Event) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._workers = store.workers
        self._beating = threading.Lock()
        self._seconds = settings.lease_seconds / 4
        self._stopping = stopping
        capacity = Capacity(settings.memory_per_job(usable_memory()))
        self.worker = WorkerRecord(capacity=capacity, slots=settings.concurrency)

    def note_gpu(self, gpu_memory: int) -> None:
        """Only a child, which has loaded torch, can tell whether there is one."""
        capacity = replace(self.worker.capacity, gpu_memory=gpu_memory // self.worker.slots)
        if capacity != self.worker.capacity:
            self.worker = replace(self.worker, capacity=capacity)
            self._beat()

    def run(self) -> None:
        while not self._stopping.is_set():
            self._beat()
            self._stopping.wait(self._seconds)
        with suppress(GraphLabelError):
            self._workers.leave(self.worker)

    def _beat(self) -> None:
        # The slots already log an outage.
        with self._beating, suppress(GraphLabelError):
            self._workers.heartbeat(self.worker)
