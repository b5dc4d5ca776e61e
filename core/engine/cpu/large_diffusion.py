"""Personalised PageRank on a graph so large that its values fit no cache.

Nearly all the time then goes on waiting for neighbours' rows, so those are asked for well ahead.
The normalised matrix is never made. With S = D̃^-½, the steps pass on S z in place of z, which
needs only the adjacency that the job already holds.
"""

import numpy as np

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.engine.cpu.buffers import large_zeros
from graphlabel.core.engine.cpu.compile import Array, Kernel, kernel_by_width, tiles
from graphlabel.core.engine.cpu.lanes import add_scaled, load, prefetch, store, zeros
from graphlabel.core.engine.cpu.sparse import kernel_arrays
from graphlabel.core.engine.cpu.threads import share

WIDEST = 32
_ENTRIES_AHEAD = 128


class LargeDiffusion:
    def __init__(self, adjacency: Sparse) -> None:
        self._csr = kernel_arrays(adjacency)
        self._scales = (1 + adjacency.sum(1)).astype(np.float32) ** np.float32(-0.5)

    def __call__(self, values: Floats, hops: int, teleport: float) -> Floats:
        values = np.require(values, np.float32, ["C", "W"])
        if not hops:
            return values.copy()
        out = np.empty_like(values)
        for first, width in tiles(values.shape[1], WIDEST):
            self._diffuse_tile(values, first, width, hops, float(teleport), out)
        return out

    def _diffuse_tile(
        self, values: Floats, first: int, width: int, hops: int, teleport: float, out: Floats
    ) -> None:
        rows, tile = len(values), values[:, first : first + width]
        current, spare = large_zeros(rows, width), large_zeros(rows, width)
        np.multiply(tile, self._scales[:, None], out=current[:, : tile.shape[1]])
        for is_last in [*[False] * (hops - 1), True]:
            step = self._csr, self._scales, current, values, first, teleport, is_last
            share(_step(width), rows, len(self._csr[2]), *step, out if is_last else spare)
            current, spare = spare, current


@kernel_by_width
def _step(width: int) -> Kernel:
    """From S z to the next S z, or if it is the last, to the next z in the tile's columns."""

    def step(
        start: int,
        stop: int,
        matrix: Array,
        scales: Array,
        current: Array,
        values: Array,
        first: int,
        teleport: float,
        is_last: bool,
        out: Array,
    ) -> None:
        offsets, indices, weights = matrix
        columns, last_entry = values.shape[1], len(indices) - 1
        count = columns - first
        for row in range(start, stop):
            total = load(current, row * width, width, width)
            for entry in range(offsets[row], offsets[row + 1]):
                prefetch(current, indices[min(entry + _ENTRIES_AHEAD, last_entry)] * width, width)
                source = load(current, indices[entry] * width, width, width)
                total = add_scaled(total, weights[entry], source)
            total = add_scaled(zeros(width), (1 - teleport) * scales[row], total)
            total = add_scaled(total, teleport, load(values, row * columns + first, count, width))
            if is_last:
                store(out, row * columns + first, count, total)
            else:
                store(out, row * width, width, add_scaled(zeros(width), scales[row], total))

    return step
