"""A stored model of any method, and what is said of nodes that it cannot judge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.new_nodes import NewNodes, Prediction
from graphlabel.core.data.task import Task
from graphlabel.core.engine.inference import on_cores
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.ensemble import SavedEnsemble
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.saved import format_1
from graphlabel.core.saved.arrivals import TrainingData
from graphlabel.core.saved.envelope import Envelope
from graphlabel.core.saved.model import SavedEncoder, SavedModel
from graphlabel.core.saved.networks import SavedNetwork, SavedViews
from graphlabel.core.saved.propagation import SavedPropagation
from graphlabel.core.text.encoder import EncoderUnavailableError, TextEncoder
from graphlabel.core.text.vectors import VectorCache, with_vectors

SAVED_METHODS = (SavedNetwork, SavedViews, SavedPropagation, SavedEnsemble)

_WARNINGS = {
    "unlike_training_data": "features far outside the dataset's. Check their units and order",
    "nothing_known": "nothing that this model can go by. Send features, or edges toward labels",
}


class RestoredModel:
    def __init__(self, dataset: Dataset, model: TrainedModel, cache: VectorCache | None) -> None:
        self._saved = saved = SavedModel.unpack(model, SAVED_METHODS)
        self._encoder = _load_encoder(saved.text_encoder) if saved.text_encoder else None
        if self._encoder:
            dataset = replace(dataset, views=with_vectors(dataset.views, self._encoder, cache)[0])
        views = dataset.views
        if saved.scalers is None or saved.envelopes is None:
            scalers = [format_1.scaler_for(view, saved.normalize) for view in views.values()]
            envelopes = [
                Envelope.around(view, format_1.scaler_for(view, "auto")) for view in views.values()
            ]
        else:
            scalers, envelopes = [each.restore() for each in saved.scalers], list(saved.envelopes)
        self._envelopes = dict(zip(views, envelopes, strict=True))
        task = Task.of(dataset, saved.classes)
        if saved.seeds is not None:
            task.train[saved.seeds[0]] = saved.seeds[1]
        self._data = TrainingData(
            task, dict(zip(views, scalers, strict=True)), saved.graph, saved.joining
        )
        self._probabilities = saved.method.restore(self._data)

    def predict(self, new: NewNodes) -> Prediction:
        if self._encoder:
            new = replace(new, views=with_vectors(new.views, self._encoder, cache={})[0])
        unlike, views = np.zeros(len(new.node_ids), bool), {}
        for name, envelope in self._envelopes.items():
            outside = envelope.outside(new.views[name], self._saved.joining.times_the_farthest_row)
            # Left in, such a row would also spoil the answers of the new nodes beside it.
            views[name] = _without(new.views[name], outside)
            unlike |= outside
        arrivals = self._data.admit(replace(new, views=views))
        probabilities = on_cores(1, lambda: self._probabilities(arrivals))
        is_auto = isinstance(self._saved.method, SavedEnsemble)
        informed = self._data.informed(arrivals, is_auto and bool(self._data.task.edge_rows))
        unknown = ~(informed & probabilities.any(1)) & ~unlike
        doubtful, classes = unlike | unknown, tuple(self._saved.classes)
        # A blind guess, tilted just enough to name the model's own choice.
        guess = 1 / len(classes) if self._saved.blind_guess is None else self._saved.blind_guess
        probabilities[doubtful] = unit_rows(probabilities[doubtful] + 99 * guess, order=1)
        found = zip(_WARNINGS, (unlike, unknown), strict=True)
        costs = self._saved.costs
        targets = (probabilities if costs is None else probabilities * costs).argmax(1)
        return Prediction(
            classes=classes,
            targets=targets,
            confidence=np.minimum(probabilities[np.arange(len(targets)), targets], 1),
            probabilities=probabilities,
            warnings=tuple(_warn(code, new.node_ids, rows) for code, rows in found if rows.any()),
        )


def _load_encoder(saved: SavedEncoder) -> TextEncoder:
    try:
        return TextEncoder.load(saved.name, saved.revision)
    except EncoderUnavailableError as error:
        advice = "This model reads text with no other. Bring it back, or run the job again."
        raise EncoderUnavailableError(f"{error.detail} {advice}") from error


def _without(view: View, rows: Bools) -> View:
    if not rows.any():
        return view
    kept = sparse.diags_array((~rows).astype(np.float32), format="csr")
    missing = np.union1d(view.missing, np.flatnonzero(rows))
    return replace(view, values=kept @ view.values, missing=missing)


def _warn(code: str, node_ids: Sequence[str], rows: Bools) -> Notice:
    names = list_names([node_ids[row] for row in np.flatnonzero(rows).tolist()])
    subject = (
        f"The nodes {names} get guesses" if rows.sum() > 1 else f"The node {names} gets a guess"
    )
    return Notice(code=code, detail=f"{subject} with low confidence, having {_WARNINGS[code]}.")
