"""A stored model of any method, and what is said of nodes that it cannot judge."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, to_dense
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.new_nodes import NewNodes, Prediction
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.engine.inference import on_cores
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.prediction.ensemble import RestoredEnsemble
from graphlabel.core.prediction.known import Arrivals, Known
from graphlabel.core.prediction.networks import RestoredNetwork, RestoredViews
from graphlabel.core.prediction.novelty import Envelope
from graphlabel.core.prediction.saved_models import (
    SavedEnsemble,
    SavedModel,
    SavedNetwork,
    SavedPropagation,
    SavedViews,
)
from graphlabel.core.prediction.surroundings import nearby, settle
from graphlabel.core.results.result import TrainedModel

_WARNINGS = {
    "unlike_training_data": "features far outside the dataset's. Check their units and order",
    "nothing_known": "nothing that this model can go by. Send features, or edges toward labels",
}


class RestoredModel:
    def __init__(self, dataset: Dataset, model: TrainedModel) -> None:
        self._saved = SavedModel.unpack(model)
        self._known = Known(dataset, self._saved)
        self._envelopes = {name: Envelope(view) for name, view in dataset.views.items()}
        self._probabilities = self._restore()

    def _restore(self) -> Callable[[Arrivals], Floats]:
        method, ops = self._saved.method, ops_for("cpu")
        match method:
            case SavedNetwork():
                return RestoredNetwork(method, self._known, ops).probabilities
            case SavedViews():
                return RestoredViews(method, self._known, ops).probabilities
            case SavedEnsemble():
                return RestoredEnsemble(method, self._known, ops).probabilities
            case SavedPropagation():
                return lambda new: self._propagate(method.mass, new)

    def _propagate(self, mass: Floats, new: Arrivals) -> Floats:
        """A node that no label reaches gets a row of zeros."""
        grown = self._known.joined_graph(new)
        nodes = nearby([grown], hops=1)
        return to_dense(unit_rows(settle(grown.cut(nodes), mass[nodes]), order=1))

    def predict(self, new: NewNodes) -> Prediction:
        unlike, views = np.zeros(len(new.node_ids), bool), {}
        for name, envelope in self._envelopes.items():
            outside = envelope.outside(new.views[name])
            # Left in, such a row would also spoil the answers of the new nodes beside it.
            views[name] = _without(new.views[name], outside)
            unlike |= outside
        arrivals = self._known.admit(replace(new, views=views))
        probabilities = on_cores(1, lambda: self._probabilities(arrivals))
        unknown = ~(self._known.informed(arrivals) & probabilities.any(1)) & ~unlike
        doubtful, classes = unlike | unknown, tuple(self._saved.classes)
        # A blind guess, tilted just enough to name the model's own choice.
        probabilities[doubtful] = unit_rows(probabilities[doubtful] + 99 / len(classes), order=1)
        found = zip(_WARNINGS, (unlike, unknown), strict=True)
        return Prediction(
            classes=classes,
            targets=probabilities.argmax(1),
            confidence=np.minimum(probabilities.max(1), 1),
            probabilities=probabilities,
            warnings=tuple(_warn(code, new.node_ids, rows) for code, rows in found if rows.any()),
        )


def _without(view: View, rows: Bools) -> View:
    if not rows.any():
        return view
    kept = sparse.diags_array((~rows).astype(np.float32), format="csr")
    return View(kept @ view.values, np.union1d(view.missing, np.flatnonzero(rows)))


def _warn(code: str, node_ids: Sequence[str], rows: Bools) -> Notice:
    names = list_names([node_ids[row] for row in np.flatnonzero(rows).tolist()])
    subject = (
        f"The nodes {names} get guesses" if rows.sum() > 1 else f"The node {names} gets a guess"
    )
    return Notice(code=code, detail=f"{subject} with low confidence, having {_WARNINGS[code]}.")
