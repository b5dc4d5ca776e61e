"""The science: a dataset and a spec in, a label for every node out.

See docs/interfaces/library.md.
"""

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.from_python.conversion import from_arrays, from_pyg, new_nodes
from graphlabel.core.entry_points import label, review, warm_up
from graphlabel.core.errors import GraphLabelError, InvalidInputError, TrainingError
from graphlabel.core.prediction import Predictor
from graphlabel.core.results.embedding import embed
from graphlabel.core.results.result import Result
from graphlabel.core.specs.networks import Backbone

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
    "new_nodes",
    "review",
    "warm_up",
]
