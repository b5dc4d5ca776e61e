"""How kernels are compiled: once, cached on disk, and free of the interpreter lock.

No fast-math flag is set. With one, a value could round differently in a loop's vector part and in
its remainder, and so depend on how the work was shared out.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeAlias

import numba

Array: TypeAlias = Any
Kernel: TypeAlias = Callable[..., Any]

WIDTHS = (8, 16, 32, 48, 64, 80)
"""Of a tile of columns. The widest takes five 512-bit registers, or ten of 256 bits."""


def kernel(function: Kernel) -> Kernel:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled: Kernel = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so each process has to compile for itself.
        compiled = numba.njit(**options)(function)
    return compiled


def kernel_by_width(make: Callable[[int], Kernel]) -> Callable[[int], Kernel]:
    """For a function that writes a kernel around a constant vector width."""

    @cache
    @wraps(make)
    def compiled(width: int) -> Kernel:
        function = make(width)
        # Under one name, processes that compile at once can mix up each other's cache files.
        function.__qualname__ = f"{make.__name__}_{width}"
        return kernel(function)

    return compiled


def width_for(columns: int) -> int:
    return next((width for width in WIDTHS if width >= columns), WIDTHS[-1])


@cache
def tiles(columns: int, widest: int = WIDTHS[-1]) -> list[tuple[int, int]]:
    """The first column and the vector width of each tile that it takes to cover `columns`."""
    return [(first, width_for(min(widest, columns - first))) for first in range(0, columns, widest)]
