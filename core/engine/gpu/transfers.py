"""Arrays to a device and back."""

import weakref
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from torch import Tensor

from graphlabel.core.engine.ops import Ops

Array: TypeAlias = NDArray[Any] | sparse.sparray


class Uploader:
    def __init__(self, ops: Ops) -> None:
        self._ops = ops
        self._kept: dict[int, tuple[weakref.ref[Any], Tensor]] = {}

    def __call__(self, array: Array, dtype: DTypeLike | None = None) -> Tensor:
        array = array if dtype is None else array.astype(dtype, copy=False)
        if isinstance(array, np.ndarray):
            # A transposed matrix goes as it lies, since rearranging it on the host is slow.
            is_transposed = array.ndim == 2 and not array.flags.c_contiguous and array.flags.fnc
            return self._ops.tensor(array.T).T if is_transposed else self._ops.tensor(array)
        rows = array.tocsr()
        return self._ops.sparse_tensor(rows if rows.has_sorted_indices else rows.sorted_indices())

    def once(self, array: NDArray[Any]) -> Tensor:
        """For an array that many calls read and nothing changes. The copy goes when it does."""
        key, kept = id(array), self._kept
        if key not in kept:
            kept[key] = weakref.ref(array, lambda _: kept.pop(key, None)), self(array)
        return kept[key][1]

    def forget(self) -> None:
        self._kept.clear()


def download(value: Any) -> Any:
    """Each tensor in it as an array."""
    if isinstance(value, tuple):
        return tuple(map(download, value))
    return value.contiguous().cpu().numpy() if isinstance(value, torch.Tensor) else value
