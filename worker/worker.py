"""A worker: as many claim-and-run loops as its concurrency, and one that delivers webhooks."""

import threading
from collections.abc import Callable
from typing import Self

from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.errors import SetupError
from graphlabel.worker.heartbeat import Heartbeat
from graphlabel.worker.messages import Failed
from graphlabel.worker.slot import Slot
from graphlabel.worker.webhooks.courier import Courier

_HAND_BACK_SECONDS = 8


class Worker:
    """Works while it is open. Closing it hands back what is running, at no cost to the job.

    If it can never train, as with a device that does not exist, it calls `give_up`, and raises
    the reason when it is closed.
    """

    def __init__(
        self, store: Store, settings: Settings, give_up: Callable[[], None] = lambda: None
    ) -> None:
        self._give_up = give_up
        self._failure: Failed | None = None
        self._stopping = threading.Event()
        heartbeat = Heartbeat(store, settings, self._stopping)
        self._slots = [
            Slot(store, settings, heartbeat, self._stopping, self._cannot_start)
            for _ in range(settings.concurrency)
        ]
        self._loops: list[Slot | Courier] = [*self._slots, Courier(store, settings, self._stopping)]
        self._threads = [*self._loops, heartbeat]

    def wake(self) -> None:
        """Say that there may be work."""
        for loop in self._loops:
            loop.woken.set()

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.wake()
        for thread in self._threads:
            thread.join(_HAND_BACK_SECONDS)
        if self._failure is not None:
            raise SetupError(self._failure.code, f"The worker cannot train. {self._failure.detail}")

    def _cannot_start(self, failure: Failed) -> None:
        self._failure = failure
        self._give_up()
