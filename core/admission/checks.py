"""Whether a job can run, judged from the dataset's sizes alone."""

import json
from collections.abc import Collection
from functools import partial

from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.specs.methods import Auto, MultiView, Spec, parse_spec

__all__ = ["check_job", "check_memory", "estimate_memory"]

# What to offer in place of a job that is too large, the best first.
_LIGHTER = (
    {"method": "rank_self_training", "runs": 1},
    {"method": "rank_self_training", "model": "sgc", "runs": 1},
    {"method": "label_propagation"},
)


def check_job(shape: DatasetShape, spec: Spec, labeled_classes: Collection[str]) -> None:
    """Raise InvalidInputError if this method cannot label this dataset."""
    _check_classes(shape, spec, labeled_classes)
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


def _check_classes(shape: DatasetShape, spec: Spec, labeled: Collection[str]) -> None:
    described, has_text = spec.described_classes, any(view.text_columns for view in shape.views)
    only_described = sorted(set(described) - set(labeled))
    if only_described and not has_text:
        raise InvalidInputError(
            "class_without_examples",
            f"No node has the label {list_names(only_described)}, and a description can stand in "
            "for labels only in a dataset with a text column. Check its spelling, or label a node.",
        )
    if len(only_described) > shape.nodes - shape.train - shape.val:
        raise InvalidInputError(
            "class_without_examples",
            f"`class_descriptions` adds {len(only_described):,} classes without labels, which is "
            "more than the dataset has unlabelled nodes. Describe fewer, or upload more nodes.",
        )
    if max(shape.train_classes + len(only_described), len(described)) < 2:
        or_describe = ", or describe each in the spec's `class_descriptions`" if has_text else ""
        raise InvalidInputError(
            "too_few_classes",
            f"A job needs train labels of at least two classes, and this dataset has "
            f"{shape.train_classes}. Label a few nodes of each class{or_describe}.",
        )
    costs = spec.class_costs if isinstance(spec, Auto) else {}
    if unknown := sorted(set(costs) - {*labeled, *described}):
        raise InvalidInputError(
            "unknown_class",
            f"`class_costs` names {list_names(unknown)}, which is not a class. The classes are "
            f"{list_names(sorted({*labeled, *described}))}.",
        )


def check_memory(shape: DatasetShape, spec: Spec, available: int, *, on_gpu: bool = False) -> None:
    """Raise InvalidInputError if the job cannot fit in `available` bytes, and say what would."""
    estimate = partial(estimate_memory, shape, on_gpu=on_gpu)
    needed = estimate(spec)
    if needed <= available:
        return
    fitting = (each for each in _LIGHTER if estimate(parse_spec(each)) <= available)
    lighter = next(fitting, None)
    mend = f"The spec {json.dumps(lighter)} would fit." if lighter else "No method would fit."
    raise InvalidInputError(
        "job_too_large",
        f"This job needs about {needed / 2**30:.1f} GiB of memory, and a worker has "
        f"{available / 2**30:.1f} GiB. {mend}",
    )
