"""Blocks with the say that each starts from, and their main directions taken together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.inputs.features import principal_axes
from graphlabel.core.methods.auto.related.blocks import Meaning, SharedRows, Words
from graphlabel.core.methods.auto.related.paths import Path
from graphlabel.core.methods.auto.related.positions import Positions
from graphlabel.core.methods.auto.related.summaries import Summary
from graphlabel.core.saved.records import Array, Record

Source = SharedRows | Words | Meaning | Summary

_NODES_THAT_FIND_AXES = 20_000
_MOST_EMBEDDED_COLUMNS = 20_000
_SAY_A_HOP_FURTHER = 0.6


@dataclass(frozen=True, eq=False)
class Block:
    values: Matrix
    """[nodes, columns], with rows of about unit length."""
    say: float
    """Its weight before any label has been read."""
    source: Source | Positions | None
    """None for the nodes' own features."""

    @property
    def path(self) -> Path | None:
        return self.source.path if isinstance(self.source, Source) else None

    @property
    def is_own(self) -> bool:
        return self.source is None or (self.path is not None and not self.path.steps)


class Embedding(Record):
    """The main directions of all blocks together."""

    columns: Sequence[Array]
    """For each block, those that are read."""
    axes: Sequence[Array]
    center: Array

    @classmethod
    def fit(cls, blocks: Sequence[Block], dimensions: int, random: Generator) -> Self:
        nodes = np.sort(random.permutation(blocks[0].values.shape[0])[:_NODES_THAT_FIND_AXES])
        samples = [block.values[nodes] for block in blocks]
        most = _MOST_EMBEDDED_COLUMNS // max(1, sum(map(sparse.issparse, samples)))
        columns = [_commonest_columns(sample, most) for sample in samples]
        # A path with many columns would otherwise drown the others, and no label can object here.
        paths = [block.path for block in blocks]
        of_path = [
            sum(b.say for b, p in zip(blocks, paths, strict=True) if p == own) for own in paths
        ]
        weights = [
            np.float32(np.sqrt(block.say * min(1, say_after(path.hops if path else 0) / total)))
            for block, path, total in zip(blocks, paths, of_path, strict=True)
        ]
        joined = side_by_side(
            [w * each[:, kept] for w, each, kept in zip(weights, samples, columns, strict=True)]
        )
        axes = principal_axes(joined, dimensions, random)
        parts = np.split(axes, np.cumsum([len(kept) for kept in columns])[:-1])
        return cls(
            columns=columns,
            axes=[weight * part for weight, part in zip(weights, parts, strict=True)],
            center=product(joined, axes).mean(0, np.float64).astype(np.float32),
        )

    def of(self, blocks: Sequence[Block]) -> Floats:
        values = np.tile(-self.center, (blocks[0].values.shape[0], 1))
        for block, columns, axes in zip(blocks, self.columns, self.axes, strict=True):
            values += product(some_columns(block.values, columns), axes)
        return values


def some_columns(values: Matrix, columns: Ints) -> Matrix:
    """`columns` rise. Unlike scipy's indexing, this costs nothing for the matrix's width."""
    if isinstance(values, np.ndarray):
        return values if len(columns) == values.shape[1] else values[:, columns]
    places = columns.searchsorted(values.indices.astype(columns.dtype, copy=False))
    is_kept = places < len(columns)
    is_kept[is_kept] = columns[places[is_kept]] == values.indices[is_kept]
    ends = np.r_[0, np.cumsum(is_kept)][values.indptr]
    entries = values.data[is_kept], places[is_kept].astype(np.int32), ends.astype(np.int32)
    return sparse.csr_array(entries, (values.shape[0], len(columns)))


def _commonest_columns(values: Matrix, most: int) -> Ints:
    if isinstance(values, np.ndarray):
        return np.arange(values.shape[1])
    columns, counts = np.unique(values.indices, return_counts=True)
    return np.sort(columns[np.argsort(-counts, kind="stable")[:most]])


def say_after(hops: int) -> float:
    return float(_SAY_A_HOP_FURTHER ** max(0, hops - 1))
