"""All that related tables say of some nodes, and the layout that says the same of new ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints, Matrix, to_dense
from graphlabel.core.data.columns import CategoryColumn, TextColumn
from graphlabel.core.features.joining import side_by_side
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.inputs.features import principal_axes
from graphlabel.core.methods.auto.related.blocks import Meaning, SharedRows, Words
from graphlabel.core.methods.auto.related.database import Walker
from graphlabel.core.methods.auto.related.paths import Path, column_name
from graphlabel.core.methods.auto.related.sizes import RelatedSizes
from graphlabel.core.methods.auto.related.summaries import Summary, choose_summaries
from graphlabel.core.saved.records import Array, Record

Source = SharedRows | Words | Meaning | Summary

_FARTHEST = 3
_WIDEST_DENSE = 128
_NODES_THAT_FIND_AXES = 20_000
_MOST_EMBEDDED_COLUMNS = 20_000
# What a block is expected to say, beside one of shared rows or of text that is one hop away.
_SAY_OF_NUMBERS, _SAY_A_HOP_FURTHER = 0.2, 0.6


@dataclass(frozen=True, eq=False)
class Block:
    values: Matrix
    """[nodes, columns], with rows of about unit length."""
    say: float
    """Its weight before any label has been read."""
    source: Source | None
    """None for the nodes' own features."""


class Scale(Record):
    mean: Array
    spread: Array
    farthest: float = _FARTHEST

    @classmethod
    def fit(cls, values: Floats) -> Self:
        spread = values.std(0, np.float64)
        return cls(
            mean=values.mean(0, np.float64).astype(np.float32),
            spread=np.where(spread > 1e-6, spread, np.inf).astype(np.float32),
        )

    def apply(self, values: Floats) -> Floats:
        scaled = ((values - self.mean) / self.spread).clip(-self.farthest, self.farthest)
        return np.asarray(scaled / np.float32(np.sqrt(values.shape[1])))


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
        paths = [block.source and block.source.path for block in blocks]
        of_path = [
            sum(b.say for b, p in zip(blocks, paths, strict=True) if p == own) for own in paths
        ]
        weights = [
            np.float32(np.sqrt(block.say * min(1, _say(path.hops if path else 0) / total)))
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


class RelatedLayout(Record):
    shared: Sequence[SharedRows]
    words: Sequence[Words]
    meanings: Sequence[Meaning]
    summaries: Sequence[Summary]
    scales: Sequence[Scale]
    """For each summary."""
    embedding: Embedding | None
    direct: Sequence[Path]
    """Those that the job also had as edges."""


@dataclass(frozen=True, eq=False)
class RelatedInputs:
    """Of a dataset's nodes, or of new ones."""

    layout: RelatedLayout
    walker: Walker
    own: Matrix | None
    """The nodes' own features, as unit rows."""
    left_out: Sequence[str] = ()
    """As for `StandIns`, but for every node."""
    class_names: Floats | None = None
    """In a job whose texts have vectors: a row for each class's name or description."""

    @classmethod
    def fit(
        cls,
        walker: Walker,
        own: Matrix | None,
        sizes: RelatedSizes,
        direct: Sequence[Path],
        class_names: Floats | None,
        random: Generator,
    ) -> Self:
        fitted = [each for each in _fit_blocks(walker, sizes, random) if each]
        summaries = choose_summaries(walker.database, sizes.shape, sizes.paths, sizes.summaries)
        values = [summary.of(walker) for summary in summaries]
        varying = [at for at, each in enumerate(values) if np.ptp(each, axis=0).any()]
        layout = RelatedLayout(
            shared=[each for each in fitted if isinstance(each, SharedRows)],
            words=[each for each in fitted if isinstance(each, Words)],
            meanings=[each for each in fitted if isinstance(each, Meaning)],
            summaries=[summaries[at] for at in varying],
            scales=[Scale.fit(values[at]) for at in varying],
            embedding=None,
            direct=direct,
        )
        found = {"summaries": [values[at] for at in varying]}
        draft = cls(layout, walker, own)
        vars(draft).update(found)
        if blocks := draft._embedded_blocks:
            embedding = Embedding.fit(blocks, sizes.dimensions, random)
            layout = layout.model_copy(update={"embedding": embedding})
        inputs = cls(layout, walker, own, class_names=class_names if layout.meanings else None)
        vars(inputs).update(found, blocks=draft.blocks)
        return inputs

    @cached_property
    def summaries(self) -> list[Floats]:
        found = [summary.of(self.walker) for summary in self.layout.summaries]
        for values, each, scale in zip(
            found, self.layout.summaries, self.layout.scales, strict=True
        ):
            if self.left_out and not each.onward:
                values[self._are_without(each)] = scale.mean
        return found

    def _are_without(self, source: Source) -> Bools:
        name = column_name(source.path, source.column) if source.path.steps else None
        return np.array([each == name for each in self.left_out])

    def _values_of(self, source: SharedRows | Words | Meaning) -> Matrix:
        values = source.of(self.walker)
        if not self.left_out:
            return values
        return (
            sparse.diags_array((~self._are_without(source)).astype(np.float32), format="csr")
            @ values
        )

    @cached_property
    def blocks(self) -> list[Block]:
        """Those of shared rows come first, in the layout's order."""
        layout = self.layout
        blocks = [
            Block(self._values_of(each), _say(each.path.hops), each)
            for each in (*layout.shared, *layout.words, *layout.meanings)
        ]
        blocks += [
            Block(scale.apply(values), _SAY_OF_NUMBERS * _say(summary.hops), summary)
            for summary, scale, values in zip(
                layout.summaries, layout.scales, self.summaries, strict=True
            )
            if summary.onward or not summary.categories  # `SharedRows` holds the others.
        ]
        if self.own is not None:
            blocks.append(Block(self.own, 1, None))
        # Tables may tell no two nodes apart, and a model needs something to be fitted on.
        return blocks or [Block(np.zeros((len(self.walker.rows), 1), np.float32), 1, None)]

    def rows(self, nodes: Ints | slice) -> list[Matrix]:
        """Of each block. A slice stands for all nodes."""
        return [b.values if isinstance(nodes, slice) else b.values[nodes] for b in self.blocks]

    @property
    def columns(self) -> list[Floats]:
        """The summaries, but for those of the nodes' own columns, which a profile has already."""
        pairs = zip(self.layout.summaries, self.summaries, strict=True)
        return [values for summary, values in pairs if summary.path.steps]

    @cached_property
    def described(self) -> Bools:
        """The nodes that name a row, or that a row names."""
        described = np.zeros(len(self.walker.rows), bool)
        layout = self.layout
        sources = (*layout.shared, *layout.words, *layout.meanings, *layout.summaries)
        for step in {each.path.steps[0] for each in sources if each.path.steps}:
            described |= self.walker.along((step,)).counts > 0
        return described

    @property
    def features(self) -> Matrix:
        """Unit rows: the nodes' own features, beside the embedding."""
        parts = [] if self.own is None else [self.own]
        if parts and parts[0].shape[1] <= _WIDEST_DENSE:
            parts = [to_dense(parts[0])]
        if self.layout.embedding:
            embedded = unit_rows(self.layout.embedding.of(self._embedded_blocks))
            embedded[~self.described] = 0
            parts.append(embedded)
        if not parts:
            return np.zeros((len(self.walker.rows), 1), np.float32)
        return parts[0] if len(parts) == 1 else unit_rows(side_by_side(parts))

    @property
    def _embedded_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.source and block.source.path.steps]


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


def _say(hops: int) -> float:
    return float(_SAY_A_HOP_FURTHER ** max(0, hops - 1))


def _fit_blocks(
    walker: Walker, sizes: RelatedSizes, random: Generator
) -> Iterator[SharedRows | Words | Meaning | None]:
    database = walker.database
    for path in sizes.paths:
        if path.ends_in_shared_rows:
            yield SharedRows.fit(walker, path, None, database.sizes[path.table])
        for name, column in database.columns[path.table].items():
            if isinstance(column, CategoryColumn):
                yield SharedRows.fit(walker, path, name, len(column.categories))
            elif isinstance(column, TextColumn) and path.hops <= 2:
                yield Words.fit(walker, path, name, random)
                if column.vectors is not None:
                    yield Meaning.fit(walker, path, name, sizes.text_dimensions, random)
