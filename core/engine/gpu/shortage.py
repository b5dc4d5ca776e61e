"""Running out of a GPU's memory: recognising it, trying again with less, and saying so."""

import gc
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import torch

from graphlabel.core.errors import Notice

T = TypeVar("T")

# Only torch's own allocator raises OutOfMemoryError. The driver and the libraries allocate for
# themselves, and a library that finds no room to start in says only that it could not start.
_SIGNS = re.compile(
    r"CUDA (driver )?error: (out of memory|insufficient resources)|CUDA_ERROR_OUT_OF_MEMORY"
    r"|CU[A-Z]+_\w*(ALLOC_FAILED|ALLOCATION_FAILED|INSUFFICIENT_RESOURCES)"
    r"|when calling `(cublas|cublasLt|cusparse|cusolverDn)Create\("
)
_remedies: ContextVar[set[str] | None] = ContextVar("remedies for a full GPU", default=None)


class DeviceMemoryError(MemoryError):
    """For code that must tell this from other failures, and cannot import torch."""


def is_out_of_device_memory(error: BaseException) -> bool:
    if isinstance(error, torch.OutOfMemoryError | DeviceMemoryError):
        return True
    return isinstance(error, RuntimeError) and bool(_SIGNS.search(str(error)))


def recover_from(error: BaseException, remedy: str) -> None:
    """Free what the failed work held, and note what is done about it. Other errors are raised."""
    if not is_out_of_device_memory(error):
        raise error
    traceback.clear_frames(error.__traceback__)
    gc.collect()
    torch.cuda.empty_cache()
    if (remedies := _remedies.get()) is not None:
        remedies.add(remedy)


def in_smaller_parts(attempt: Callable[[int], T], size: int, remedy: str) -> T:
    """`attempt(size)`, with the size halved until it fits. If even 1 does not, that is raised."""
    while size > 1:
        try:
            return attempt(size)
        except RuntimeError as error:
            recover_from(error, remedy)
        size //= 2
    return attempt(1)


@contextmanager
def shortage_warnings() -> Iterator[list[Notice]]:
    """When the block ends, the list says what was done in it for want of memory."""
    remedies: set[str] = set()
    warnings: list[Notice] = []
    token = _remedies.set(remedies)
    try:
        yield warnings
    finally:
        _remedies.reset(token)
    if remedies:
        detail = (
            f"The GPU ran short of memory, so {' and '.join(sorted(remedies))}. That cost only "
            "time. A larger card would be faster, or one that no other process is using."
        )
        warnings.append(Notice(code="gpu_memory_short", detail=detail))
