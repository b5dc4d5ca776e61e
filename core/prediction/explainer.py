"""Why a stored model gives a node of its dataset the answer that it does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.data.dataset import View
from graphlabel.core.data.explanation import Explanation, FeatureRemover
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.prediction.examples import closest_examples
from graphlabel.core.prediction.occlusion import MOST_AT_ONCE, MatrixRow, weigh_features
from graphlabel.core.prediction.restored import RestoredModel
from graphlabel.core.saved.stand_ins import StandIns


def explain(
    model: RestoredModel,
    node: int,
    label: str | None,
    limit: int,
    removers: Mapping[str, FeatureRemover],
) -> Explanation:
    """A view that has no remover is read as a plain matrix."""
    task = model.data.task
    if not 0 <= node < task.nodes:
        detail = f"There is no row {node}. The rows are 0 to {task.nodes - 1}."
        raise InvalidInputError("unknown_id", detail)
    if label is None:
        label = model.predict(model.without_new_nodes(np.array([node])), novelty=False).labels[0]
    if label not in task.classes:
        detail = f"The model has no class {label!r}. Its classes are {list_names(task.classes)}."
        raise InvalidInputError("unknown_label", detail)
    answer = _Answer(model, node, task.classes.index(label))
    rows = {name: removers.get(name) or answer.matrix_row(name) for name in task.views}
    return Explanation(
        label=label,
        examples=closest_examples(model.data, model.encode, node, answer.target, limit),
        features=weigh_features(rows, answer.chances_with_rows)[:limit],
        neighbors=dict(answer.weigh_neighbors()[:limit]),
    )


@dataclass(frozen=True, eq=False)
class _Answer:
    model: RestoredModel
    node: int
    target: int

    def matrix_row(self, name: str) -> MatrixRow:
        row = rows_of(self.model.data.task.views[name], np.array([self.node]))
        mean = self.model.envelopes[name].scaler.mean
        blank = np.zeros(row.values.shape[1]) if mean is None else mean
        return MatrixRow(name, row, blank.astype(np.float32))

    def chances_with_rows(self, views: Mapping[str, View]) -> Floats:
        count = next(iter(views.values())).values.shape[0]
        stand_ins = StandIns(np.full(count, self.node), are_altered=True)
        return self.model.judge(stand_ins, self.model.with_vectors(views))[:, self.target]

    def weigh_neighbors(self) -> list[tuple[int, float]]:
        """Of a node with many, those with a label are tried, and then the most heavily joined."""
        data = self.model.data
        if not data.task.relations:
            return []
        edges = data.adjacency[self.node : self.node + 1]
        order = np.lexsort((-edges.data, ~data.task.given[edges.indices]))
        tried = edges.indices[order[:MOST_AT_ONCE]]
        if not len(tried):
            return []
        stand_ins = StandIns(np.full(len(tried) + 1, self.node), np.r_[-1, tried])
        views = {name: rows_of(view, stand_ins.originals) for name, view in data.task.views.items()}
        chances = self.model.judge(stand_ins, views)[:, self.target]
        falls = chances[0] - chances[1:]
        return [(int(tried[at]), float(falls[at])) for at in np.argsort(-falls, kind="stable")]
