"""What related tables add to a prediction, and to the reasons for one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.data.columns import CategoryColumn, NumberColumn
from graphlabel.core.data.explanation import Feature, SharedRow
from graphlabel.core.methods.auto.related.embedding import Source
from graphlabel.core.methods.auto.related.inputs import RelatedInputs
from graphlabel.core.methods.auto.related.paths import Path, column_name
from graphlabel.core.methods.auto.related.relevance import relevance
from graphlabel.core.methods.auto.related.restored import RestoredTables
from graphlabel.core.methods.auto.scores import one_hot
from graphlabel.core.prediction.occlusion import MOST_AT_ONCE, heaviest
from graphlabel.core.saved.arrivals import Arrivals

_MOST_CHARACTERS_SHOWN = 200
_LABELS_THAT_WEIGH_BLOCKS = 500


@dataclass(frozen=True, eq=False)
class RelatedReader:
    tables: RestoredTables

    def old_rows(self, nodes: Ints) -> Matrix:
        return self.tables.of_old(nodes).features

    def new_rows(self, new: Arrivals) -> Matrix:
        return self.tables.of_new(new).features

    def shared_rows(self, node: int, has_label: Bools, count: int) -> tuple[SharedRow, ...]:
        """Those whose labelled nodes have the label more often than labelled nodes do at large."""
        own, found = self.tables.of_old(np.array([node])), []
        is_other = (self._labeled != node).astype(np.float32)
        is_alike = is_other * has_label[self._labeled]
        usual = is_alike.sum() / max(1, is_other.sum())
        for at, source in enumerate(self.tables.layout.shared):
            if source.column is not None:
                continue
            entries = sparse.csr_array(own.blocks[at].values)
            reaching = self._labeled_by_row[at][entries.indices]
            alike, labeled = reaching @ is_alike, reaching @ is_other
            weights = self._weights[at] * entries.data * (alike - usual * labeled) / (labeled + 1)
            through = tuple(step.link for step in source.path.steps)
            found += [
                SharedRow(
                    source.path.table, int(row), through, int(some), int(every), float(weight)
                )
                for row, some, every, weight in zip(
                    entries.indices, alike, labeled, weights, strict=True
                )
                if weight > 0
            ]
        total = sum(each.weight for each in found)
        found.sort(key=lambda each: -each.weight)
        return tuple(replace(each, weight=each.weight / total) for each in found[:count])

    def features(
        self, node: int, chances: Callable[[list[str]], Floats]
    ) -> list[tuple[Feature, float]]:
        """Columns of related tables, and counts of their rows, by what the answer loses without.

        `chances` gives the answer's probability with each of some names left out.
        """
        layout, own = self.tables.layout, self.tables.of_old(np.array([node]))
        sources: list[Source] = [each for each in layout.summaries if not each.onward]
        features: dict[str, Feature] = {}
        sources += layout.along_paths
        for each in sorted(sources, key=lambda each: each.path.hops):
            name = column_name(each.path, each.column)
            if each.path.steps and name not in features and len(features) < MOST_AT_ONCE:
                features[name] = _feature(own, each.path, each.column)
        if not features:
            return []
        found = chances(["", *features])
        return heaviest(list(features.values()), found[0] - found[1:])

    @cached_property
    def _labeled(self) -> Ints:
        return np.flatnonzero(self.tables.data.task.given)

    @cached_property
    def _labeled_by_row(self) -> list[Sparse]:
        """For each block of shared rows, [rows, labelled nodes]."""
        walker = self.tables.of_old(self._labeled).walker
        blocks = (source.of(walker) for source in self.tables.layout.shared)
        return [sparse.csr_array((block > 0).T, dtype=np.float32) for block in blocks]

    @cached_property
    def _weights(self) -> Floats:
        task = self.tables.data.task
        if not len(self._labeled):
            return np.zeros(len(self.tables.layout.shared))
        nodes = np.random.default_rng(0).permutation(self._labeled)[:_LABELS_THAT_WEIGH_BLOCKS]
        if task.train_tags is None:
            answers = one_hot(task.train[nodes], len(task.classes))
        else:
            answers = to_dense(task.train_tags[nodes])
        inputs = self.tables.of_old(nodes)
        return inputs.weights_of_shared(
            relevance(inputs.blocks, np.arange(len(nodes)), answers).weights
        )


def _feature(own: RelatedInputs, path: Path, column: str | None) -> Feature:
    database, rows = own.walker.database, own.walker.along(path.steps).rows
    if column is None:
        return Feature(f"rows of {path.table}", len(rows))
    name, typed = column_name(path, column), database.columns[path.table][column]
    if isinstance(typed, NumberColumn):
        known = typed.values[rows][np.isfinite(typed.values[rows])]
        mean = float(f"{known.mean():.6g}") if len(known) else None
        is_day = mean is not None and typed.kind == "date"
        value = str(np.datetime64(int(known.mean()), "D")) if is_day else mean
        return Feature(name if path.reaches_one_row else f"mean of {name}", value, name)
    if isinstance(typed, CategoryColumn):
        codes = typed.codes[rows][typed.codes[rows] >= 0]
        commonest = typed.categories[np.bincount(codes).argmax()] if len(codes) else None
        return Feature(name if path.reaches_one_row else f"commonest {name}", commonest, name)
    texts = database.texts(path.table, column, rows[:_MOST_CHARACTERS_SHOWN])
    return Feature(name, " | ".join(filter(None, texts))[:_MOST_CHARACTERS_SHOWN], name)
