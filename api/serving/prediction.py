"""A job's model, ready to label new nodes."""

from typing import Any

from graphlabel import core, ingest
from graphlabel.api.schemas.predictions import PredictedRow, Predictions
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.results.result import TrainedModel
from graphlabel.core.text.vectors import VectorCache
from graphlabel.store.files.rows import rounded


class LoadedModel:
    def __init__(
        self,
        dataset: Dataset,
        trained: TrainedModel,
        encoding: dict[str, Any],
        vectors: VectorCache,
    ) -> None:
        self.dataset = dataset
        self.trained = trained
        self._encoding = encoding
        self._predictor = core.Predictor(dataset, trained, vector_cache=vectors)

    def predict(
        self, body: ingest.NewNodesBody, limits: ingest.Limits, with_probabilities: bool
    ) -> Predictions:
        new_nodes = ingest.read_new_nodes(body, self.dataset, self._encoding, limits)
        prediction = self._predictor.predict(new_nodes)
        classes, confidence = prediction.classes, rounded(prediction.confidence)
        items = [
            PredictedRow(node_id=node_id, label=classes[target], confidence=confidence[row])
            for row, (node_id, target) in enumerate(
                zip(new_nodes.node_ids, prediction.targets, strict=True)
            )
        ]
        if with_probabilities:
            for item, row in zip(items, rounded(prediction.probabilities).tolist(), strict=True):
                item.probabilities = dict(zip(classes, row, strict=True))
        return Predictions(items=items, warnings=[*prediction.warnings, *new_nodes.warnings])
