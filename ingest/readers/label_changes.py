"""Changes to a stored dataset's labels."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.data.dataset import Dataset
from graphlabel.ingest.assembly.checks import label_warnings
from graphlabel.ingest.content.cells import is_among
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import Findings
from graphlabel.ingest.formats.parsing import parse_file
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import DatasetDraft, RowOrder
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.node_tables import with_node_table
from graphlabel.ingest.interpretation.tags import options_for_labels_like
from graphlabel.ingest.interpretation.uploads import interpret_lone_file
from graphlabel.ingest.readers.file_options import check_options_matched, file_contexts
from graphlabel.ingest.readers.json_schemas import LabelsBody
from graphlabel.ingest.readers.json_to_tables import label_roles, label_table
from graphlabel.ingest.roles.other_ids import OtherIds
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.upload import Relabeled, Upload


def merge_labels(
    dataset: Dataset,
    changes: LabelsBody | Upload,
    options: Options | None = None,
    limits: Limits | None = None,
) -> Relabeled:
    """Rows merge by id. An empty label removes one, and what a row leaves out is kept."""
    options, limits = options or Options(), limits or Limits()
    # A dataset without labels may still get either classes or tags.
    if dataset.labels.classes or dataset.labels.multi_label:
        options = options_for_labels_like(options, dataset.labels.separator)
    ids = pa.array(dataset.node_ids, pa.string())
    draft, file = interpret_changes(ids, changes, options, limits)
    for rows in draft.labels:
        rows.id_column.refuse(
            ~is_among(rows.ids.distinct, ids)[rows.ids.codes],
            "unknown_id",
            "the dataset has no node {}. Correct the id, or remove the row.",
        )
    labels = combine_labels(ids, draft.labels, dataset.labels)
    warnings = [*file.findings.warnings, *label_warnings(replace(dataset, labels=labels))]
    return Relabeled(labels, [file.report()], warnings)


def interpret_changes(
    ids: pa.Array, changes: LabelsBody | Upload, options: Options, limits: Limits
) -> tuple[DatasetDraft, FileRecord]:
    """A draft that holds nothing but these rows of labels, for a dataset with those `ids`."""
    draft = DatasetDraft(RowOrder(ids, "the dataset"))
    if isinstance(changes, Upload):
        (context,) = file_contexts([replace(changes, part="labels")], options, limits)
        parsed = parse_file(changes.file, context)
        draft, file = interpret_lone_file(draft, parsed, context, OtherIds(lambda: [ids]))
        check_options_matched(options, [file])
    else:
        context = FileContext("labels", "labels", options, limits)
        draft, file = _with_label_rows(draft, changes, context)
    return draft, file


def _with_label_rows(
    draft: DatasetDraft, body: LabelsBody, context: FileContext
) -> tuple[DatasetDraft, FileRecord]:
    """A row without the field `label` changes the split alone, while a null removes the label."""
    table, roles = label_table(body.labels, context.file), label_roles()
    has_label = np.array([row.states_label for row in body.labels], bool)
    draft, findings = with_node_table(draft, "", table.only_rows(has_label), roles, context)
    if not has_label.all():
        del roles["label"]
        draft, splits = with_node_table(draft, "", table.only_rows(~has_label), roles, context)
        findings += splits
    return draft, FileRecord(context, "json", Findings(rows=len(table)) + findings)
