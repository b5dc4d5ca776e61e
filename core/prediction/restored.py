"""A stored model of any method, and what is said of nodes that it cannot judge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.labelling import Labelling
from graphlabel.core.data.new_nodes import NewNodes, Prediction
from graphlabel.core.data.related import RelatedTable
from graphlabel.core.data.task import Task
from graphlabel.core.data.view_rows import rows_of, stack_views
from graphlabel.core.engine.inference import on_cores
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.ensemble import SavedEnsemble, SavedInputs
from graphlabel.core.methods.auto.inputs.features import FeatureEncoder
from graphlabel.core.methods.auto.related.restored import RestoredTables
from graphlabel.core.methods.auto.scores import decide
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.saved import SavedTags
from graphlabel.core.methods.tags.weighing.lists import distinct_lists
from graphlabel.core.prediction.novelty import Describer, Novelty, OwnRows
from graphlabel.core.prediction.related import RelatedReader
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.saved import format_1
from graphlabel.core.saved.arrivals import TrainingData
from graphlabel.core.saved.envelope import Envelope
from graphlabel.core.saved.model import SavedEncoder, SavedModel
from graphlabel.core.saved.networks import SavedNetwork, SavedViews
from graphlabel.core.saved.propagation import SavedPropagation
from graphlabel.core.saved.stand_ins import StandIns
from graphlabel.core.text.encoder import EncoderUnavailableError, TextEncoder
from graphlabel.core.text.related import tables_with_vectors
from graphlabel.core.text.vectors import VectorCache, with_vectors

SAVED_METHODS = (SavedNetwork, SavedViews, SavedPropagation, SavedEnsemble, SavedTags)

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
        inputs = saved.method if isinstance(saved.method, SavedInputs) else None
        layout = inputs and inputs.related
        self._encoded_tables = {each.path.table for each in layout.meanings} if layout else set()
        if dataset.related:
            tables = self._with_vectors_in(dataset.related.tables, cache)
            dataset = replace(dataset, related=replace(dataset.related, tables=tables))
        views = dataset.views
        if saved.scalers is None or saved.envelopes is None:
            scalers = [format_1.scaler_for(view, saved.normalize) for view in views.values()]
            envelopes = [
                Envelope.around(view, format_1.scaler_for(view, "auto")) for view in views.values()
            ]
        else:
            scalers, envelopes = [each.restore() for each in saved.scalers], list(saved.envelopes)
        self.envelopes = dict(zip(views, envelopes, strict=True))
        task = Task.of(dataset, saved.classes)
        if saved.seeds is not None:
            task.train[saved.seeds[0]] = saved.seeds[1]
        self.data = TrainingData(
            task, dict(zip(views, scalers, strict=True)), saved.graph, saved.joining
        )
        self._node_ids = dataset.node_ids
        self._probabilities = saved.method.restore(self.data)
        # Rows are compared on the scale that `auto` would choose, whatever the job's was.
        comparable = {name: each.scaler.restore() for name, each in self.envelopes.items()}
        text = inputs.text if inputs else None
        own_rows = OwnRows(views, FeatureEncoder(comparable, text).apply) if views else None
        self.related = RelatedReader(RestoredTables.of(layout, text, self.data)) if layout else None
        self.describer: Describer | None = self.related or own_rows
        self._novelty = Novelty(self.data, self.describer, saved.novelty)

    def _with_vectors_in(
        self, tables: Mapping[str, RelatedTable], cache: VectorCache | None
    ) -> Mapping[str, RelatedTable]:
        if not self._encoder:
            return tables
        return tables_with_vectors(tables, self._encoded_tables, self._encoder, cache)[0]

    def with_vectors(self, views: Mapping[str, View]) -> Mapping[str, View]:
        return with_vectors(views, self._encoder, cache={})[0] if self._encoder else views

    def without_new_nodes(self, rescore: Ints) -> NewNodes:
        views = {name: rows_of(view, rescore[:0]) for name, view in self.data.task.views.items()}
        return NewNodes([], views, {}, rescore=rescore)

    def judge(self, stand_ins: StandIns, views: Mapping[str, View]) -> Floats:
        """The probabilities of some stand-ins, which have these rows."""
        arrivals = self.data.admit(NewNodes([], views, {}), stand_ins)
        return on_cores(1, lambda: self._probabilities(arrivals))

    def predict(self, new: NewNodes, *, novelty: bool) -> Prediction:
        node_ids = [*new.node_ids, *(self._node_ids[node] for node in new.rescore.tolist())]
        unlike, views = np.zeros(len(node_ids), bool), {}
        sent = self.with_vectors(new.views)
        for name, envelope in self.envelopes.items():
            view = sent[name]
            if len(new.rescore):
                view = stack_views(view, rows_of(self.data.task.views[name], new.rescore))
            outside = envelope.outside(view, self._saved.joining.times_the_farthest_row)
            # Left in, such a row would also spoil the answers of the new nodes beside it.
            views[name] = _without(view, outside)
            unlike |= outside
        related = replace(new.related, tables=self._with_vectors_in(new.related.tables, cache={}))
        arrivals = self.data.admit(
            replace(new, views=views, related=related), StandIns(new.rescore)
        )
        probabilities = on_cores(1, lambda: self._probabilities(arrivals))
        is_auto = isinstance(self._saved.method, SavedInputs)
        informed = self.data.informed(arrivals, is_auto and bool(self.data.task.edge_rows))
        if self.related:
            informed |= self.related.tables.of_new(arrivals).described
        unknown = ~(informed & probabilities.any(1)) & ~unlike
        found = zip(_WARNINGS, (unlike, unknown), strict=True)
        answers, confidence = self.decide(probabilities, doubtful=unlike | unknown)
        return Prediction(
            **vars(answers),
            confidence=confidence,
            probabilities=probabilities,
            warnings=tuple(_warn(code, node_ids, rows) for code, rows in found if rows.any()),
            novelty=np.where(unlike, 1, self._novelty.of(arrivals))
            if novelty
            else np.full(len(confidence), np.nan),
        )

    def decide(self, probabilities: Floats, doubtful: Bools) -> tuple[Labelling, Floats]:
        """The answers and their confidence. The `doubtful` rows are first made blind guesses."""
        saved, names = self._saved, tuple(self._saved.classes)
        guess = 1 / len(names) if saved.blind_guess is None else saved.blind_guess
        if isinstance(saved.method, SavedTags):
            separator = self.data.task.separator
            assert separator is not None
            probabilities[doubtful] = guess
            tagged = TagAnswers.of(probabilities, saved.method.rule)
            lists, targets = distinct_lists(tagged.chosen, names, separator)
            return Labelling(lists, targets, tags=names, separator=separator), tagged.confidence
        # Tilted just enough to name the model's own choice.
        probabilities[doubtful] = unit_rows(probabilities[doubtful] + 99 * guess, order=1)
        targets, confidence = decide(probabilities, saved.costs)
        return Labelling(names, targets), np.minimum(confidence, 1)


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
