"""How kernels are compiled: once, cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba

Array: TypeAlias = Any
Kernel: TypeAlias = Callable[..., Any]

# Everything that vectorises a loop, but not the assumption that no value is NaN or infinite:
# a run that diverges must still be seen to.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz"}
_TILE_WIDTHS = (16, 32, 48, 64, 80, 128)


def kernel(function: Kernel) -> Kernel:
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    try:
        compiled: Kernel = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so each process has to compile for itself.
        compiled = numba.njit(**options)(function)
    return compiled


def tile_width(columns: int) -> int:
    """The vector width that covers `columns` in the fewest tiles, with the least waste."""
    tiles = -(-columns // _TILE_WIDTHS[-1])
    return next(width for width in _TILE_WIDTHS if width * tiles >= columns)
