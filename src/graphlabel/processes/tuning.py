"""What a process does to itself, to start sooner or to stay within bounds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Around imports and warm-ups. What they load stays, so no collection need ever walk it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def limit_memory_growth(allowed_bytes: int) -> None:
    """On Linux, taking more than this from now on raises MemoryError, and no core is dumped."""
    if psutil.LINUX:
        process = psutil.Process()
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + allowed_bytes,) * 2)
        process.rlimit(psutil.RLIMIT_CORE, (0, 0))
