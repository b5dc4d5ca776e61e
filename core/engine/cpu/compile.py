"""How kernels are compiled: once, cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numba

Array: TypeAlias = Any
Kernel: TypeAlias = Callable[..., Any]

# Everything that vectorises a loop, but not the assumption that no value is NaN or infinite:
# a run that diverges must still be seen to.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz"}
# Five 512-bit registers, or ten of 256 bits.
_WIDEST_TILE = 80


def kernel(function: Kernel) -> Kernel:
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    try:
        compiled: Kernel = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so each process has to compile for itself.
        compiled = numba.njit(**options)(function)
    return compiled


@cache
def tiles(columns: int) -> list[tuple[int, int]]:
    """The first column and the vector width of each tile that it takes to cover `columns`."""
    counts = (
        (first, min(_WIDEST_TILE, columns - first)) for first in range(0, columns, _WIDEST_TILE)
    )
    return [(first, 8 if count <= 8 else -(-count // 16) * 16) for first, count in counts]
