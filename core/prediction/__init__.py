"""Labels for nodes that a trained model has not seen."""

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.new_nodes import NewNodes, Prediction
from graphlabel.core.results.result import TrainedModel


class Predictor:
    """Runs on the CPU, over the new nodes' neighbourhood. Threads may share one."""

    def __init__(self, dataset: Dataset, model: TrainedModel) -> None:
        # Imported here because it loads torch, which takes seconds.
        from graphlabel.core.prediction.restored import RestoredModel

        self._model = RestoredModel(dataset, model)

    def predict(self, new: NewNodes) -> Prediction:
        return self._model.predict(new)
