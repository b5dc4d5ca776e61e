"""Whether a job can run, judged from the dataset's sizes alone."""

import json

from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import MultiView, Spec, parse_spec

__all__ = ["check_job", "check_memory", "estimate_memory"]

# What to offer in place of a job that is too large, the best first.
_LIGHTER = (
    {"method": "rank_self_training", "runs": 1},
    {"method": "rank_self_training", "model": "sgc", "runs": 1},
    {"method": "label_propagation"},
)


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
    if isinstance(spec, MultiView) and len(shape.views) == 1 and not shape.edges:
        raise InvalidInputError(
            "too_few_views",
            f"`{spec.method}` needs two views, or edges, and this dataset has one view and no "
            "edges. Use the method `auto` or `rank_self_training`, or upload a second view.",
        )


def check_memory(shape: DatasetShape, spec: Spec, available: int) -> None:
    """Raise InvalidInputError if the job cannot fit in `available` bytes, and say what would."""
    needed = estimate_memory(shape, spec)
    if needed <= available:
        return
    fitting = (each for each in _LIGHTER if estimate_memory(shape, parse_spec(each)) <= available)
    lighter = next(fitting, None)
    mend = f"The spec {json.dumps(lighter)} would fit." if lighter else "No method would fit."
    raise InvalidInputError(
        "job_too_large",
        f"This job needs about {needed / 2**30:.1f} GiB of memory, and a worker has "
        f"{available / 2**30:.1f} GiB. {mend}",
    )
