"""Which nodes a draft names, and in what order."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.ingest.content.cells import CodedCells, is_among
from graphlabel.ingest.interpretation.draft import DatasetDraft


def number_nodes(draft: DatasetDraft, in_edges: pa.Array) -> pa.Array:
    """Tables keep their order. Other ids follow, shortest first, which sorts numbers."""
    described = union_of_ids(described_ids(draft))
    named = union_of_ids([in_edges, *(rows.ids.distinct for rows in draft.labels)])
    rest = ids_without(named, described)
    keys = pa.table({"length": pc.binary_length(rest), "id": rest})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    return pa.concat_arrays([described, rest.take(order)])


def ids_in_edges(draft: DatasetDraft) -> pa.Array:
    ends = [end for edges in draft.relations.values() for end in (edges.sources, edges.targets)]
    return union_of_ids(end.distinct for end in ends)


def described_ids(draft: DatasetDraft) -> list[pa.Array]:
    """The ids of each table of nodes, and of each view."""
    order = [draft.row_order.ids] if draft.row_order else []
    return [*order, *draft.listed_ids, *(view.ids for view in draft.views.values())]


def union_of_ids(arrays: Iterable[pa.Array]) -> pa.Array:
    """Each array must itself be free of repeats."""
    filled = list({id(array): array for array in arrays if len(array)}.values())
    if len(filled) == 1:
        return filled[0]
    return CodedCells.of(pa.chunked_array(filled, pa.string())).distinct


def ids_without(ids: pa.Array, others: pa.Array) -> pa.Array:
    return ids.filter(pa.array(~is_among(ids, others)))
