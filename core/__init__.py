"""The science: a dataset and a spec in, a label for every node out. See docs/library.md."""

from graphlabel.core.conversion import from_arrays, from_pyg
from graphlabel.core.dataset import Dataset
from graphlabel.core.embedding import embed
from graphlabel.core.errors import GraphLabelError, InvalidInputError, TrainingError
from graphlabel.core.labeling import label, review, warm_up
from graphlabel.core.model_specs import Backbone
from graphlabel.core.prediction import Predictor
from graphlabel.core.result import Result

__all__ = [
    "Backbone",
    "Dataset",
    "GraphLabelError",
    "InvalidInputError",
    "Predictor",
    "Result",
    "TrainingError",
    "embed",
    "from_arrays",
    "from_pyg",
    "label",
    "review",
    "warm_up",
]
