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
# Only `auto` reads tags and related tables.
_LIGHTER_AUTO = ({"effort": "fast"}, {"effort": "fast", "text_encoder": "none"})


def check_job(shape: DatasetShape, spec: Spec, labeled_classes: Collection[str]) -> None:
    """Raise InvalidInputError if this method cannot label this dataset.

    With tags, `labeled_classes` are the tags, not their lists.
    """
    if shape.multi_label and not isinstance(spec, Auto):
        raise InvalidInputError(
            "method_needs_one_label",
            f"`{spec.method}` gives each node one class, and this dataset's nodes have tags. Use "
            "the method `auto`.",
        )
    _check_classes(shape, spec, labeled_classes)
    if not shape.edges and not shape.views:
        _check_related_tables_suffice(shape, spec)
    if isinstance(spec, MultiView) and len(shape.views) == 1 and not shape.edges:
        raise InvalidInputError(
            "too_few_views",
            f"`{spec.method}` needs two views, or edges, and this dataset has one view and no "
            "edges. Use the method `auto` or `rank_self_training`, or upload a second view.",
        )


def _check_related_tables_suffice(shape: DatasetShape, spec: Spec) -> None:
    if not shape.related:
        raise InvalidInputError(
            "nothing_to_learn_from", "This dataset has neither edges nor features. Upload either."
        )
    if not isinstance(spec, Auto):
        raise InvalidInputError(
            "method_ignores_related_tables",
            f"All that is known of these nodes is in related tables, which `{spec.method}` does "
            "not read. Use the method `auto`.",
        )


def _check_classes(shape: DatasetShape, spec: Spec, labeled: Collection[str]) -> None:
    described, has_text = spec.described_classes, any(view.text_columns for view in shape.views)
    kind, kinds = ("tag", "tags") if shape.multi_label else ("class", "classes")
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
            f"`class_descriptions` adds {len(only_described):,} {kinds} without labels, which is "
            "more than the dataset has unlabelled nodes. Describe fewer, or upload more nodes.",
        )
    or_describe = ", or describe each in the spec's `class_descriptions`" if has_text else ""
    count = max(shape.train_classes + len(only_described), len(described))
    if shape.multi_label and not count:
        raise InvalidInputError(
            "too_few_classes",
            "A job needs a train label with a tag, and this dataset has none. Label a few nodes "
            f"with each tag{or_describe}.",
        )
    if not shape.multi_label and count < 2:
        raise InvalidInputError(
            "too_few_classes",
            f"A job needs train labels of at least two classes, and this dataset has "
            f"{shape.train_classes}. Label a few nodes of each class{or_describe}.",
        )
    costs = spec.class_costs if isinstance(spec, Auto) else {}
    if unknown := sorted(set(costs) - {*labeled, *described}):
        raise InvalidInputError(
            "unknown_class",
            f"`class_costs` names {list_names(unknown)}, which is not a {kind}. The {kinds} are "
            f"{list_names(sorted({*labeled, *described}))}.",
        )


def check_memory(shape: DatasetShape, spec: Spec, available: int, *, on_gpu: bool = False) -> None:
    """Raise InvalidInputError if the job cannot fit in `available` bytes, and say what would."""
    estimate = partial(estimate_memory, shape, on_gpu=on_gpu)
    needed = estimate(spec)
    if needed <= available:
        return
    offers = _LIGHTER_AUTO if shape.multi_label or shape.related else _LIGHTER
    fitting = (each for each in offers if estimate(parse_spec(each)) <= available)
    lighter = next(fitting, None)
    mend = f"The spec {json.dumps(lighter)} would fit." if lighter else "No method would fit."
    raise InvalidInputError(
        "job_too_large",
        f"This job needs about {needed / 2**30:.1f} GiB of memory, and a worker has "
        f"{available / 2**30:.1f} GiB. {mend}",
    )
