"""The related tables of a stored model, from which it describes old nodes and new ones."""

from collections.abc import Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import View
from graphlabel.core.data.new_nodes import NewNodes
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.methods.auto.inputs.features import FeatureEncoder, TextLayout
from graphlabel.core.methods.auto.related.database import Database, Walker
from graphlabel.core.methods.auto.related.direct_links import (
    edges_along,
    relation_name,
    with_direct_edges,
)
from graphlabel.core.methods.auto.related.inputs import RelatedInputs, RelatedLayout
from graphlabel.core.saved.arrivals import Arrivals, TrainingData

_restored: "WeakKeyDictionary[TrainingData, RestoredTables]" = WeakKeyDictionary()


class RestoredTables:
    @classmethod
    def of(
        cls, layout: RelatedLayout, text: TextLayout | None, data: TrainingData
    ) -> "RestoredTables":
        """A model's answers and its explanations share one, and so one index of each link."""
        if data not in _restored:
            _restored[data] = cls(layout, text, data)
        return _restored[data]

    def __init__(self, layout: RelatedLayout, text: TextLayout | None, data: TrainingData) -> None:
        task, encode = data.task, FeatureEncoder(data.scalers, text).apply
        assert task.related
        self.layout, self._encode, self._task = layout, encode, task
        self.database = Database.of(task.related, task.views, task.nodes)
        direct = with_direct_edges(replace(task, relations={}, edge_rows={}), layout.direct)
        self._direct = replace(data, task=direct, scalers={})
        self.data = replace(
            data, task=replace(task, relations={**task.relations, **direct.relations})
        )
        """With the direct links among its relations, as the job had them."""

    def of_old(self, nodes: Ints) -> RelatedInputs:
        views = {name: rows_of(view, nodes) for name, view in self._task.views.items()}
        return self._inputs(Walker(self.database, nodes, nodes), views)

    def of_new(self, new: Arrivals) -> RelatedInputs:
        database = self.database.grown(new.related, new.raw_views)
        rows = self._task.nodes + np.arange(new.count)
        inputs = self._inputs(Walker(database, rows, self._linked_rows(new)), new.raw_views)
        if left_out := new.stand_ins.left_out:
            return replace(inputs, left_out=[*[""] * new.strangers, *left_out])
        return inputs

    def with_direct_edges(self, new: Arrivals) -> Arrivals:
        if not self.layout.direct:
            return new
        database, nodes = self.database.grown(new.related, {}), np.unique(self._linked_rows(new))
        edges = {
            relation_name(path): edges_along(database, path, nodes, both_ways=True)
            for path in self.layout.direct
        }
        direct = self._direct.admit(NewNodes([""] * new.strangers, {}, edges), new.stand_ins)
        return replace(new, relations={**new.relations, **direct.relations})

    def _linked_rows(self, new: Arrivals) -> Ints:
        return np.asarray(
            np.r_[self._task.nodes + np.arange(new.strangers), new.stand_ins.originals]
        )

    def _inputs(self, walker: Walker, views: Mapping[str, View]) -> RelatedInputs:
        return RelatedInputs(self.layout, walker, self._encode(views) if views else None)
