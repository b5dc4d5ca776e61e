"""A reviewer's labels, row by row, for a log that keeps them as they were sent."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, StringConstraints

from graphlabel.core.data.labels import Split
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import LabelRows
from graphlabel.ingest.interpretation.labels import UNSTATED
from graphlabel.ingest.readers.json_schemas import LabelChange, LabelsBody, Name
from graphlabel.ingest.readers.label_changes import interpret_changes
from graphlabel.ingest.schemas.collections import Items
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.upload import Upload

Reviewer = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"
    ),
]
_SPLIT_NAMES = pa.array([split.name.lower() for split in Split])


class ReviewerLabel(LabelChange):
    label: Name | None = Field(description="Empty or null withdraws this reviewer's label.")
    resolves: bool = Field(False, description="Settle the node's conflict with this label.")


class ReviewerLabelsBody(LabelsBody):
    list_limits: ClassVar = {"labels": "sent_labels"}

    labels: Items[ReviewerLabel]  # type: ignore[assignment]
    reviewer: Reviewer | None = Field(None, description="By default the key's name.")
    resolves: bool = Field(False, description="As if each of the labels said so.")


@dataclass(frozen=True)
class SentLabels:
    rows: pa.Table
    """`node_id`, `label`, `split` and `resolves`. A label or a split may be null."""
    warnings: list[Notice]


def read_sent_labels(
    sent: ReviewerLabelsBody | Upload,
    node_ids: pa.Array,
    options: Options,
    limits: Limits,
    all_resolve: bool,
) -> SentLabels:
    """Ids are not checked. `node_ids` only help to tell which column of a file holds them."""
    draft, file = interpret_changes(node_ids, sent, options, limits)
    limits.check("sent_labels", sum(len(rows.splits) for rows in draft.labels), file.context.file)
    if not any(len(rows.splits) for rows in draft.labels):
        raise InvalidInputError("no_labels", f"{file.context.file} holds no label. Send some.")
    table = pa.concat_tables(map(_as_table, draft.labels))
    # It refuses a node that has two labels, or two splits.
    combine_labels(pc.unique(table["node_id"]), draft.labels)
    resolves = np.full(len(table), all_resolve)
    if isinstance(sent, ReviewerLabelsBody):
        resolves |= [row.resolves for row in sent.labels]
    return SentLabels(table.append_column("resolves", [resolves]), list(file.findings.warnings))


def _as_table(rows: LabelRows) -> pa.Table:
    if rows.labels is None:
        raise InvalidInputError("no_labels", f"{rows.context.file} has splits, but no labels.")
    rows.id_column.refuse(
        rows.machine_made,
        "model_made_label",
        "the `source` of node {} says that a model made its label, and a project stores people's "
        "labels. Leave such rows out, or remove `source` if a person has checked them.",
    )
    return pa.table(
        {
            "node_id": rows.ids.cells(),
            "label": rows.labels.distinct.take(pa.array(rows.labels.codes, mask=~rows.is_labeled)),
            "split": _SPLIT_NAMES.take(pa.array(rows.splits, mask=rows.splits == UNSTATED)),
        }
    )
