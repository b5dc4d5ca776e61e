"""Errors and warnings about ids that one file names and the others do not."""

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.assembly.node_ids import described_ids, ids_without, union_of_ids
from graphlabel.ingest.content.cells import CodedCells, is_among
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.interpretation.draft import DatasetDraft, RowOrder, ViewRows
from graphlabel.ingest.messages import count, examples


def check_ids_are_rows(draft: DatasetDraft, order: RowOrder) -> None:
    """Once a matrix has numbered the nodes, any other id is a mistake."""
    numbers = order.ids
    named = [(rows.id_column, rows.ids) for rows in draft.labels]
    named += [(v.id_column, CodedCells.of(v.ids)) for v in draft.views.values() if v.id_column]
    for edges in draft.relations.values():
        named += zip(edges.ends, (edges.sources, edges.targets), strict=False)
        if not edges.ends:
            ids = edges.sources.distinct
            named.append((Table(edges.context.file, {"id": ids})["id"], CodedCells.of(ids)))
    for column, coded in named:
        column.refuse(
            ~is_among(coded.distinct, numbers)[coded.codes],
            "unknown_id",
            f"the id {{}} is not a row of {order.file}, whose {len(numbers):,} rows are the "
            f"ids 0 to {len(numbers) - 1}. Correct it, or send the rows' ids in order as nodes.",
        )


def check_labels_match(draft: DatasetDraft, in_edges: pa.Array) -> dict[FileContext, Findings]:
    findings: dict[FileContext, Findings] = {}
    if not draft.labels or not (len(in_edges) or draft.views):
        return findings
    known = union_of_ids([in_edges, *(view.ids for view in draft.views.values())])
    for rows in draft.labels:
        labeled = rows.ids.distinct.take(np.unique(rows.ids.codes[rows.is_labeled]))
        strangers = ids_without(labeled, known)
        if len(strangers) == len(labeled) > 0:
            raise InvalidInputError(
                "labels_match_nothing",
                f"{rows.context.file}: none of its labelled ids ({examples(labeled, 3)}) matches "
                f"an id in the edges or features ({examples(known, 3)}). Spell the ids alike, or "
                "name the right column in the option id_column.",
            )
        if len(strangers) and rows.context.part == "labels":
            findings[rows.context] = rows.context.warning(
                "unmatched_ids",
                f"no edge or feature belongs to {count(len(strangers), 'labelled id')} "
                f"({examples(strangers)}). Check their spelling.",
            )
    return findings


def unmatched_edge_ids(draft: DatasetDraft, in_edges: pa.Array) -> list[Notice]:
    if not described_ids(draft):
        return []
    strangers = ids_without(in_edges, union_of_ids(described_ids(draft)))
    if not len(strangers):
        return []
    detail = (
        f"The edges name {count(len(strangers), 'id')} that no table of nodes or features has "
        f"({examples(strangers)}). They became nodes. Check their spelling."
    )
    return [Notice(code="unmatched_ids", detail=detail)]


def unmatched_view_ids(view: ViewRows, draft: DatasetDraft, in_edges: pa.Array) -> Findings:
    """A node without edges is usual. A table of features that fits nothing else is not."""
    others = [in_edges, *draft.listed_ids]
    others += [other.ids for other in draft.views.values() if other is not view]
    if not view.id_column or view.context.part != "features" or not any(map(len, others)):
        return NO_FINDINGS
    strangers = ids_without(view.ids, union_of_ids(others))
    if len(strangers) <= (0 if draft.listed_ids else len(view.ids) / 2):
        return NO_FINDINGS
    return view.context.warning(
        "unmatched_ids",
        f"no other file names {count(len(strangers), 'id')} of it "
        f"({examples(strangers)}). Check their spelling, and the option id_column.",
    )
