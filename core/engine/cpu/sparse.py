"""A sparse constant on the compiled kernels."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Sparse
from graphlabel.core.engine.cpu import sparse_kernels
from graphlabel.core.engine.cpu.buffers import as_array, as_rows, by_tile, empty
from graphlabel.core.engine.cpu.compile import Array, tiles
from graphlabel.core.engine.cpu.threads import share
from graphlabel.core.engine.dropout import Mask, Masks
from graphlabel.core.engine.fixed_matrices import FixedMatrix, apply_linear
from graphlabel.core.errors import TrainingError

_Chain = tuple[tuple[Array, ...], Array]

_NOTHING = np.empty((0, 0), np.float32)
_NEAR_CACHE_BYTES, _FAR_CACHE_BYTES = 2**19, 2**22
# Up to this many entries, no step is worth sharing between threads, and a copy of all is small.
_ENTRIES_FOR_ONE_CALL = 50_000


def _slab_width(rows: int) -> int:
    """The columns that go through all steps together: few enough to stay in a cache, if any do."""
    if 16 * 4 * rows > _FAR_CACHE_BYTES:
        return 32
    return 16 * int(np.clip(_NEAR_CACHE_BYTES // (16 * 4 * rows), 1, 5))


def check_entry_count(count: int) -> None:
    """The kernels number a matrix's entries in 32 bits, and check no bounds."""
    if count >= 2**31:
        raise TrainingError(
            "job_too_large",
            f"A matrix of this job has {count:,} values, and the CPU takes fewer than 2³¹. "
            "Use fewer feature columns or edges.",
        )


def kernel_arrays(matrix: Sparse) -> tuple[Array, ...]:
    """The offsets, the indices and the values."""
    check_entry_count(matrix.nnz)
    # Unsigned, so that the kernels need not allow for negative positions.
    offsets, indices = (
        array.astype(np.int32, copy=False).view(np.uint32)
        for array in (matrix.indptr, matrix.indices)
    )
    arrays = offsets, indices, matrix.data.astype(np.float32, copy=False)
    return tuple(np.require(array, requirements=["C", "W"]) for array in arrays)


class CompiledSparseMatrix(FixedMatrix):
    def __init__(self, matrix: Sparse) -> None:
        self._csr = kernel_arrays(matrix)
        self._source, self._rows = matrix, int(matrix.shape[0])
        self._chains: dict[tuple[Self | None, ...], _Chain | None] = {}

    def times(self, values: Tensor) -> Tensor:
        out = empty(self._rows, *values.shape[1:])
        self._multiply(as_rows(values), _NOTHING, 0.0, as_rows(out))
        return out

    def iterate(self, later: Sequence[Self], start: Tensor, teleport: float) -> Tensor:
        if not later and not teleport:
            return self.times(start)
        steps, given = (self, *later), as_rows(start)
        (rows, columns), last = given.shape, steps[-1]._rows
        out = empty(last, *start.shape[1:])
        for first, width in tiles(columns, _slab_width(max(rows, last))):
            # Padded, since rows that start on a cache line are read and written much faster.
            buffers = empty(3, max(rows, last), width).numpy()
            if chain := self._chain(later):
                arguments = *chain, given, float(teleport), buffers, as_rows(out)
                sparse_kernels.iterate(width)(first, *arguments)
                continue
            slab, count = np.s_[:, first : first + width], min(width, columns - first)
            current = origin = buffers[2, :rows]
            origin[:, :count], origin[:, count:] = given[slab], 0
            for number, step in enumerate(steps):
                target = buffers[number % 2, : step._rows]
                step._multiply(current, origin if teleport else _NOTHING, float(teleport), target)
                current = target
            as_rows(out)[slab] = current[:, :count]
        return out

    def _chain(self, later: Sequence[Self]) -> _Chain | None:
        """On a small graph, the steps as one kernel takes them: a call costs more than a step."""
        # A key that held this matrix would keep it alive until the next garbage collection.
        key = tuple(None if step is self else step for step in later)
        if key not in self._chains:
            self._chains[key] = _joined((self, *later))
        return self._chains[key]

    def transpose(self) -> FixedMatrix:
        return CompiledSparseMatrix(self._source.T.tocsr())

    def by_run(self, masks: Masks, runs: int) -> tuple[Array, ...]:
        """The CSR arrays that are left to each run. Without masks, one row serves all runs."""
        if not (masks.entries or masks.rows):
            return tuple(array[None] for array in self._csr)
        kept = tuple(np.empty((runs, len(array)), array.dtype) for array in self._csr)
        entries, rows = (each or Mask.keeping_all(runs) for each in (masks.entries, masks.rows))
        dropping = entries.keys.numpy(), entries.threshold, rows.keys.numpy(), rows.threshold
        share(sparse_kernels.thin, runs, kept[2].size, self._csr, dropping, kept)
        return kept

    def project_with_dropout(self, weights: Tensor, mask: Mask) -> Tensor:
        runs, _, width = weights.shape
        kept = self.by_run(Masks(entries=mask), runs)
        work = kept[2].size

        def run(kernel_for: Any, dense: Tensor, out: Tensor) -> Tensor:
            by_tile(kernel_for, width, runs, work, kept, as_array(dense), mask.scale, out.numpy())
            return out

        return apply_linear(
            weights,
            lambda dense: run(sparse_kernels.product_by_run, dense, empty(self._rows, runs, width)),
            lambda gradient: run(
                sparse_kernels.transposed_product_by_run,
                gradient,
                torch.zeros_like(weights, memory_format=torch.contiguous_format),
            ),
        )

    def _multiply(self, dense: Array, start: Array, teleport: float, out: Array) -> None:
        arguments = self._csr, dense, 1.0 - teleport, start, teleport, out
        by_tile(sparse_kernels.product, out.shape[1], self._rows, len(self._csr[2]), *arguments)


def _joined(steps: Sequence[CompiledSparseMatrix]) -> _Chain | None:
    """The distinct matrices one after another, and where each step's rows are among them."""
    distinct = list(dict.fromkeys(steps))
    if max(len(step._csr[2]) for step in distinct) > _ENTRIES_FOR_ONE_CALL:
        return None
    offsets, indices, values = zip(*(step._csr for step in distinct), strict=True)
    lengths = np.concatenate([np.zeros(1, np.uint32), *map(np.diff, offsets)])
    firsts = np.cumsum([0, *(step._rows for step in distinct)])
    places = np.array([(firsts[distinct.index(step)], step._rows) for step in steps])
    joined = lengths.cumsum(dtype=np.uint32), np.concatenate(indices), np.concatenate(values)
    return joined, places
