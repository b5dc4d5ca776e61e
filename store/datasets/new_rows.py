"""What the database holds of a new dataset."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import Notice
from graphlabel.store.files.folder import new_id


def tag_report(labels: Labels) -> dict[str, Any]:
    """What a dataset's report says of its tags, so that describing it reads no file."""
    if not labels.multi_label:
        return {}
    tags = labels.vocabulary()
    counts = np.bincount(labels.tag_matrix(tags).indices, minlength=len(tags)).tolist()
    return {"label_separator": labels.separator, "tag_counts": dict(zip(tags, counts, strict=True))}


def new_row(
    name: str | None,
    shape: DatasetShape,
    labels: Labels,
    warnings: Sequence[Notice],
    report: Mapping[str, Any],
) -> dict[str, Any]:
    return {
        "id": new_id(),
        "name": name,
        "nodes": shape.nodes,
        "shape": shape.model_dump(),
        "classes": labels.vocabulary(),
        "report": {**report, **tag_report(labels)},
        "warnings": [warning.model_dump() for warning in warnings],
    }
