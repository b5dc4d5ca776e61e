"""What a job will take at its peak, from the dataset's sizes alone."""

from graphlabel.core.dataset import DatasetShape
from graphlabel.core.specs import Spec


def estimate_memory(shape: DatasetShape, spec: Spec) -> int:
    runs = getattr(spec, "runs", 1)
    values = sum(view.nonzeros for view in shape.views)
    return (
        400 * 2**20
        + 24 * values
        + 100 * shape.edges
        + shape.nodes * (400 + 16 * runs * shape.train_classes)
    )
