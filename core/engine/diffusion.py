"""Propagation of plain arrays, for the models that are solved rather than trained."""

import numpy as np

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.engine.cpu.large_diffusion import LargeDiffusion
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.gpu.shortage import in_smaller_parts
from graphlabel.core.engine.graph import receptive_field
from graphlabel.core.engine.inference import on_cores
from graphlabel.core.engine.ops import Ops
from graphlabel.core.resources import NODES_BEYOND_CACHES

# Propagation holds three copies of what it spreads, so a wide array goes a slice at a time.
_COLUMNS_AT_ONCE = {"cpu": 32, "cuda": 128}
_EDGES_WORTH_THREADS = 1_000_000


class Diffusion:
    def __init__(self, adjacency: Sparse, ops: Ops, threads: int) -> None:
        self.ops, self._threads = ops, threads if adjacency.nnz > _EDGES_WORTH_THREADS else 1
        is_large = ops.device.type == "cpu" and adjacency.shape[0] >= NODES_BEYOND_CACHES
        self._large = LargeDiffusion(adjacency) if is_large else None
        if not is_large:
            matrix = normalize_adjacency(adjacency, self_loops=True)
            (self._step,) = receptive_field(matrix, None, 1, ops).steps

    def __call__(self, values: Floats, hops: int, teleport: float) -> Floats:
        """Personalised PageRank of `values`, of [nodes, columns]."""
        if large := self._large:
            return on_cores(self._threads, lambda: large(values, hops, teleport))

        def in_slices(columns: int) -> Floats:
            return on_cores(self._threads, lambda: self._diffuse(values, hops, teleport, columns))

        columns = min(values.shape[1], _COLUMNS_AT_ONCE[self.ops.device.type])
        return in_smaller_parts(in_slices, columns, "fewer columns were propagated at once")

    def _diffuse(self, values: Floats, hops: int, teleport: float, columns: int) -> Floats:
        out = np.empty(values.shape, np.float32)
        for first in range(0, values.shape[1], columns):
            part = np.s_[:, None, first : first + columns]
            start = self.ops.tensor(values[part].astype(np.float32, copy=False))
            out[part] = propagate([self._step] * hops, start, teleport).cpu().numpy()
        return out
