"""Function calls in child processes, which are started on demand and kept while they stay small."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from graphlabel.processes.child import ChildProcess

T = TypeVar("T")

_PROGRAM = Path(__file__).with_name("pool_program.py")
_TICK_SECONDS = 0.1
_SPARE_CHILD_SECONDS = 300


class AbandonedError(Exception):
    """The caller stopped waiting, so the child was killed."""


class Pool:
    """Safe to share between threads: calls that overlap get a child each.

    Each child imports the module `preload` as it starts.
    """

    def __init__(self, preload: str, max_idle_bytes: int) -> None:
        self._preload = preload
        self._max_idle_bytes = max_idle_bytes
        self._lock = threading.Lock()
        self._idle_since: dict[ChildProcess, float] = {}

    def call(self, function: Callable[[], T], abandoned: threading.Event) -> T:
        """Returns or raises what `function` does, or raises ChildDiedError or AbandonedError."""
        child = self._take_idle() or ChildProcess(_PROGRAM, self._preload, quiet=True)
        try:
            child.send(function)
            result: T
            result, error = _next_message(child, abandoned)
            _next_message(child, abandoned)  # It has let go of the call's memory.
        except BaseException:
            child.kill()
            raise
        self._keep_unless_swollen(child)
        if error is not None:
            raise error
        return result

    def _take_idle(self) -> ChildProcess | None:
        """The one that was used last, so that the others grow old and can go."""
        with self._lock:
            for child, since in list(self._idle_since.items()):
                is_spare = len(self._idle_since) > 1
                is_old = time.monotonic() - since > _SPARE_CHILD_SECONDS
                if (is_spare and is_old) or not child.is_alive:
                    del self._idle_since[child]
                    child.kill()
            return self._idle_since.popitem()[0] if self._idle_since else None

    def _keep_unless_swollen(self, child: ChildProcess) -> None:
        """Allocators keep what a large call took, and only the process's end gives it back."""
        if child.memory() > self._max_idle_bytes:
            child.kill()
        else:
            with self._lock:
                self._idle_since[child] = time.monotonic()


def _next_message(child: ChildProcess, abandoned: threading.Event) -> Any:
    while not abandoned.is_set():
        if (message := child.receive(_TICK_SECONDS)) is not None:
            return message
    raise AbandonedError
