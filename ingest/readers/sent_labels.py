"""A reviewer's labels, row by row, for a log that keeps them as they were sent."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, StringConstraints, model_validator

from graphlabel.core.data.labels import Split
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import LabelRows
from graphlabel.ingest.interpretation.labels import UNSTATED
from graphlabel.ingest.interpretation.tags import label_texts, options_for_labels_like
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
    label: Name | Items[Name] | None = Field(
        description="A class, or a list of tags. Null or the empty text withdraws this reviewer's."
    )
    resolves: bool = Field(False, description="Settle the node's conflict with this label.")

    @model_validator(mode="before")
    @classmethod
    def _labels_will_do(cls, row: Any) -> Any:
        return {"label": None} | row if isinstance(row, dict) and "labels" in row else row


class ReviewerLabelsBody(LabelsBody):
    list_limits: ClassVar = {"labels": "sent_labels"}

    labels: Items[ReviewerLabel]  # type: ignore[assignment]
    reviewer: Reviewer | None = Field(None, description="By default the key's name.")
    resolves: bool = Field(False, description="As if each of the labels said so.")


@dataclass(frozen=True)
class SentLabels:
    rows: pa.Table
    """`node_id`, `label`, `split` and `resolves`. A label or a split may be null.

    Tags are joined as `join_tags` does it, so the empty text is a label of no tags.
    """
    warnings: list[Notice]


def read_sent_labels(
    sent: ReviewerLabelsBody | Upload,
    node_ids: pa.Array,
    options: Options,
    limits: Limits,
    all_resolve: bool,
    separator: str | None = None,
) -> SentLabels:
    """Ids are not checked. `node_ids` only help to tell which column of a file holds them.

    `separator` is that of the dataset's tags, or None if it has classes.
    """
    options = options_for_labels_like(options, separator)
    draft, file = interpret_changes(node_ids, sent, options, limits)
    limits.check("sent_labels", sum(len(rows.splits) for rows in draft.labels), file.context.file)
    if not any(len(rows.splits) for rows in draft.labels):
        raise InvalidInputError("no_labels", f"{file.context.file} holds no label. Send some.")
    table = pa.concat_tables(map(_as_table, draft.labels, label_texts(draft.labels, separator)))
    # It refuses a node that has two labels, or two splits.
    combine_labels(pc.unique(table["node_id"]), draft.labels, separator=separator)
    if isinstance(sent, Upload) and file.context.options.multi_label:
        table = _one_row_a_node(table)
    resolves = np.full(len(table), all_resolve)
    if isinstance(sent, ReviewerLabelsBody):
        resolves |= [row.resolves for row in sent.labels]
    return SentLabels(table.append_column("resolves", [resolves]), list(file.findings.warnings))


def _one_row_a_node(table: pa.Table) -> pa.Table:
    """Each row of a node has all its tags by now, and a split may stand in any one of them."""
    grouped = table.group_by("node_id", use_threads=False)
    firsts = grouped.aggregate([("label", "first"), ("split", "first")])
    return firsts.rename_columns([name.removesuffix("_first") for name in firsts.column_names])


def _as_table(rows: LabelRows, labels: pa.DictionaryArray | None) -> pa.Table:
    if labels is None:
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
            "label": labels.dictionary.take(labels.indices),
            "split": _SPLIT_NAMES.take(pa.array(rows.splits, mask=rows.splits == UNSTATED)),
        }
    )
