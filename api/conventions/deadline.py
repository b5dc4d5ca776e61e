"""A time limit on calls that are quick whenever all is well."""

from collections.abc import Callable
from typing import TypeVar

import anyio
import anyio.to_thread

from graphlabel.store import UnavailableError

PATIENCE_SECONDS = 4

T = TypeVar("T")


class Deadline:
    """Ends the wait for a call that hangs, or that queues behind others which do."""

    def __init__(self, dependency: str) -> None:
        self._dependency = dependency
        # Threads of its own, so that waiting behind slow requests is not taken for an outage.
        self._threads = anyio.CapacityLimiter(8)

    async def run(self, call: Callable[[], T]) -> T:
        with anyio.move_on_after(PATIENCE_SECONDS):
            return await anyio.to_thread.run_sync(
                call, abandon_on_cancel=True, limiter=self._threads
            )
        raise UnavailableError(
            f"{self._dependency}_unavailable",
            f"The {self._dependency} does not answer. Try again shortly.",
        )
