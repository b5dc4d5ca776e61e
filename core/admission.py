"""Whether a job can run, judged from the dataset's sizes alone."""

from graphlabel.core.dataset import DatasetShape
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs import Spec


def check_job(shape: DatasetShape, spec: Spec) -> None:
    """Raise InvalidInputError if this method cannot label this dataset."""
    if shape.train_classes < 2:
        raise InvalidInputError(
            "too_few_classes",
            f"A job needs train labels of at least two classes, and this dataset has "
            f"{shape.train_classes}. Label a few nodes of each class.",
        )
    if not shape.edges and not shape.views:
        raise InvalidInputError(
            "nothing_to_learn_from", "This dataset has neither edges nor features. Upload either."
        )
