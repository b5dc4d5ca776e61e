"""Runs the readers of `parsing` in child processes.

Parsers hold Python's interpreter lock for seconds, and a damaged file can crash a native one. In a
process of their own, neither touches other requests.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

import anyio
import anyio.to_thread

from graphlabel.api.uploads import parsing
from graphlabel.core.errors import InvalidInputError
from graphlabel.processes import ChildDiedError, Pool

# A parser that has grown past this is not kept, as the upload's job is about to need the memory.
MAX_IDLE_BYTES = 400 << 20
_LIGHT_CALLS_AT_ONCE = 2

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# The children hold nothing of an application's, so all the applications in a process share them.
_CHILDREN = Pool(preload=parsing.__name__, max_idle_bytes=MAX_IDLE_BYTES)


class ParserPool:
    """Cancelling a call kills its child. Light calls never wait behind the others."""

    def __init__(self, at_once: int = 1, max_seconds: float | None = None) -> None:
        self._max_seconds = max_seconds
        self._slots = anyio.CapacityLimiter(at_once)
        self._light_slots = anyio.CapacityLimiter(_LIGHT_CALLS_AT_ONCE)
        self._warming = anyio.Lock()

    async def warm_up(self) -> None:
        async with self._warming:
            await self._call(int, self._slots)

    async def run(
        self, read: Callable[[*Arguments], T], *arguments: *Arguments, light: bool = False
    ) -> T:
        # Waiting for the child that is starting is quicker than starting another beside it.
        async with self._warming:
            pass
        return await self._call(
            partial(read, *arguments), self._light_slots if light else self._slots
        )

    async def _call(self, function: Callable[[], T], slots: anyio.CapacityLimiter) -> T:
        abandoned = threading.Event()
        try:
            with anyio.fail_after(self._max_seconds):
                return await anyio.to_thread.run_sync(
                    _CHILDREN.call, function, abandoned, abandon_on_cancel=True, limiter=slots
                )
        except (ChildDiedError, MemoryError, TimeoutError) as error:
            raise InvalidInputError(
                "unreadable_upload",
                "Reading the upload did not finish: a file is damaged, or needs more memory or "
                "time than this server has. Export it again, as CSV or Parquet if you can.",
            ) from error
        finally:
            abandoned.set()
