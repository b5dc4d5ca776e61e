"""Tensors as the arrays that kernels take, and the memory behind them."""

import ctypes
import platform
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.engine.cpu.compile import Array, Kernel, tiles
from graphlabel.core.engine.cpu.threads import share

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3


def keep_freed_memory() -> None:
    """Have glibc reuse each epoch's buffers. Faulting them in afresh is a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)
        mallopt(_M_TOP_PAD, 64 * 2**20)


def as_array(tensor: Tensor) -> Array:
    return tensor.contiguous().numpy(force=True)


def as_rows(tensor: Tensor) -> Array:
    """[rows, runs, width] as [rows, runs * width]."""
    assert tensor.dtype == torch.float32, "The kernels would read any other type as float32."
    array = as_array(tensor)
    return array.reshape(len(array), -1)


def as_flat(tensor: Tensor) -> Array:
    return as_array(tensor).reshape(-1)


def empty(*shape: int) -> Tensor:
    """Unlike numpy's, torch's arrays start on a cache line."""
    return torch.empty(shape, dtype=torch.float32)


def large_zeros(rows: int, columns: int) -> Array:
    """On a cache line. Unlike torch, numpy asks for huge pages, in which a row is found sooner."""
    values = np.zeros(rows * columns + 16, np.float32)
    first = -values.ctypes.data % 64 // 4
    return values[first : first + rows * columns].reshape(rows, columns)


def by_tile(
    kernel_for: Callable[[int], Kernel], columns: int, count: int, work: int, *arguments: Array
) -> None:
    """`share` a kernel for each tile of columns. `work` is the products for one column."""
    for first, width in tiles(columns):
        share(kernel_for(width), count, work * width // 8, first, *arguments)
