"""Sharing one kernel call between threads.

Kernels release the interpreter lock, so plain threads do. torch is held to one thread meanwhile:
its idle OpenMP threads spin, and would take the cores that the kernels need.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch

from graphlabel.core.engine.cpu.compile import Kernel

# Below this many values, waking a thread costs more than it saves.
_WORK_WORTH_A_THREAD = 500_000
_team = threading.local()


@contextmanager
def using_threads(count: int, *, for_torch: bool = False) -> Iterator[None]:
    """Let the calling thread's kernels use `count` cores, or else its torch operations."""
    # Weights that only decay become denormal, which is many times slower to compute with.
    torch.set_flush_denormal(True)
    torch_threads = torch.get_num_threads()
    torch.set_num_threads(count if for_torch else 1)
    with ThreadPoolExecutor(count, initializer=torch.set_flush_denormal, initargs=(True,)) as pool:
        _team.size, _team.pool = count, pool
        try:
            yield
        finally:
            _team.size = 1
            torch.set_num_threads(torch_threads)
            torch.set_flush_denormal(False)


def share(kernel: Kernel, count: int, work: int, *arguments: Any) -> None:
    """Call `kernel(start, stop, *arguments)` on ranges that together cover `count` items."""
    parts = min(getattr(_team, "size", 1), count, work // _WORK_WORTH_A_THREAD)
    if parts <= 1:
        kernel(0, count, *arguments)
        return
    # Rows differ in length, so threads take several short ranges each, as they come free.
    parts = min(count, 4 * parts)
    ranges = pairwise(count * part // parts for part in range(parts + 1))
    calls = [_team.pool.submit(kernel, *bounds, *arguments) for bounds in ranges]
    for call in calls:
        call.result()
