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
from graphlabel.core.methods.auto.related.blocks import Meaning, SharedRows, Words
from graphlabel.core.methods.auto.related.database import Walker
from graphlabel.core.methods.auto.related.embedding import Block, Embedding, Source, say_after
from graphlabel.core.methods.auto.related.paths import Path, column_name
from graphlabel.core.methods.auto.related.positions import Positions
from graphlabel.core.methods.auto.related.sizes import RelatedSizes
from graphlabel.core.methods.auto.related.summaries import Summary, choose_summaries
from graphlabel.core.saved.records import Array, Record

_FARTHEST = 3
_WIDEST_DENSE = 128
# What a summary is expected to say, beside a block of shared rows or of text.
_SAY_OF_NUMBERS = 0.2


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
    positions: Positions | None = None

    @property
    def along_paths(self) -> list[SharedRows | Words | Meaning]:
        return [*self.shared, *self.words, *self.meanings]


@dataclass(eq=False)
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
        inputs = cls(layout, walker, own, class_names=class_names if layout.meanings else None)
        inputs.summaries = [values[at] for at in varying]
        says = {
            at: say_after(each.path.hops)
            for at, each in enumerate(layout.shared)
            if not each.column
        }
        if says:
            shared = inputs._along_paths
            positions = Positions.fit(shared, says, sizes.dimensions // 4, random)
            inputs.layout = layout.model_copy(update={"positions": positions})
        if blocks := inputs._embedded_blocks:
            embedding = Embedding.fit(blocks, sizes.dimensions, random)
            inputs.layout = inputs.layout.model_copy(update={"embedding": embedding})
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
    def _along_paths(self) -> list[Matrix]:
        return [self._values_of(each) for each in self.layout.along_paths]

    @cached_property
    def blocks(self) -> list[Block]:
        """Those of shared rows come first, in the layout's order."""
        layout = self.layout
        blocks = [
            Block(values, say_after(each.path.hops), each)
            for each, values in zip(layout.along_paths, self._along_paths, strict=True)
        ]
        blocks += [
            Block(scale.apply(values), _SAY_OF_NUMBERS * say_after(summary.hops), summary)
            for summary, scale, values in zip(
                layout.summaries, layout.scales, self.summaries, strict=True
            )
            if summary.onward or not summary.categories  # `SharedRows` holds the others.
        ]
        if layout.positions:
            placed = layout.positions.of(self._along_paths, self.walker.linked_rows)
            blocks.append(Block(placed, 1, layout.positions))
        if self.own is not None:
            blocks.append(Block(self.own, 1, None))
        # Tables may tell no two nodes apart, and a model needs something to be fitted on.
        return blocks or [Block(np.zeros((len(self.walker.rows), 1), np.float32), 1, None)]

    def weights_of_shared(self, weights: Floats) -> Floats:
        """From a weight for each block. The positions' goes back to the rows that made them."""
        of_shared = weights[: len(self.layout.shared)].copy()
        for block, weight in zip(self.blocks, weights, strict=True):
            if isinstance(block.source, Positions):
                says = block.source.weights
                of_shared[list(block.source.blocks)] += weight * says / says.sum()
        return of_shared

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
        sources: list[Source] = [*self.layout.along_paths, *self.layout.summaries]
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
        return [block for block in self.blocks if not block.is_own]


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
