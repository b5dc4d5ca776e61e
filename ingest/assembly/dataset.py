"""Number the nodes that a draft names, and put the dataset together."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.assembly.attributes import copies_of_labels, in_node_order
from graphlabel.ingest.assembly.checks import (
    bars_in_tags,
    label_warnings,
    placeholder_ids,
    rounded_ids,
    similar_ids,
)
from graphlabel.ingest.assembly.id_matching import (
    check_ids_are_rows,
    check_labels_match,
    unmatched_edge_ids,
    unmatched_view_ids,
)
from graphlabel.ingest.assembly.node_ids import (
    ids_in_edges,
    ids_without,
    number_nodes,
    union_of_ids,
)
from graphlabel.ingest.assembly.relations import to_relation
from graphlabel.ingest.columns.encoders import Encoding
from graphlabel.ingest.columns.feature_matrices import place_rows
from graphlabel.ingest.content.cells import is_among, positions
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.interpretation.combined_labels import combine_labels
from graphlabel.ingest.interpretation.draft import DatasetDraft, ViewRows
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.interpretation.tags import separator_of
from graphlabel.ingest.messages import count, examples
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.upload import Ingested


def assemble(draft: DatasetDraft, files: Sequence[FileRecord], limits: Limits) -> Ingested:
    in_edges = ids_in_edges(draft)
    by_file = {file.context: file.findings for file in files}
    for context, findings in check_labels_match(draft, in_edges).items():
        by_file[context] += findings
    if draft.row_order and draft.row_order.is_closed:
        check_ids_are_rows(draft, draft.row_order)
    ids = number_nodes(draft, in_edges)
    limits.check("nodes", len(ids), "The dataset")
    if not len(ids):
        names = ", ".join(file.context.file for file in files) or "the body"
        raise InvalidInputError(
            "empty_dataset", f"There are no nodes in {names}. Send at least one row of data."
        )
    relations, edge_rows, views = {}, {}, {}
    for name, edges in draft.relations.items():
        relations[name], as_sent, findings = to_relation(edges, ids)
        if as_sent:
            edge_rows[name] = as_sent
        by_file[edges.context] += findings
    for name, rows in draft.views.items():
        views[name], findings = _to_view(rows, ids, in_edges)
        by_file[rows.context] += unmatched_view_ids(rows, draft, in_edges) + findings
    options = [file.context.options for file in files]
    labels = combine_labels(ids, draft.labels, separator=separator_of(draft.labels, options))
    dataset = Dataset(ids.to_pylist(), views, relations, labels, edge_rows)
    warnings = [warning for findings in by_file.values() for warning in findings.warnings]
    warnings += unmatched_edge_ids(draft, in_edges) + similar_ids(ids) + rounded_ids(ids)
    warnings += placeholder_ids(ids_without(in_edges, union_of_ids(draft.listed_ids)))
    are_classes = any(each.multi_label is False for each in options)
    warnings += label_warnings(dataset, are_classes=are_classes)
    if not any(each.label_separator for each in options):
        warnings += bars_in_tags(labels)
    warnings += copies_of_labels(draft.attributes, ids, dataset.labels)
    encoding = Encoding(
        views={name: each.encoding for name, each in draft.views.items() if each.encoding},
        relations={name: each.encoding for name, each in draft.relations.items() if each.encoding},
    )
    return Ingested(
        dataset,
        [file.report() for file in files],
        warnings,
        encoding.model_dump(),
        in_node_order(draft.attributes, ids),
    )


def _to_view(rows: ViewRows, ids: pa.Array, in_edges: pa.Array) -> tuple[View, Findings]:
    values = rows.view.values
    # The nodes without a row take room in a dense matrix, and in every typed column.
    width = values.shape[1] if isinstance(values, np.ndarray) else len(rows.view.columns)
    filler, sent = (len(ids) - len(rows.ids)) * width, len(rows.ids) * width
    rows.context.limits.check("document_cells", filler - 100 * sent, rows.context.file)
    view = place_rows(rows.view, positions(rows.ids, ids), len(ids), values)
    if not len(view.missing):
        return view, NO_FINDINGS
    lacking = ids.take(view.missing)
    return view, rows.context.warning(
        "missing_features",
        f"it has no features for {count(len(lacking), 'node')} ({examples(lacking)}), "
        f"{is_among(lacking, in_edges).sum():,} of them with edges. They get neutral values.",
    )
