"""Number the nodes that the pieces name, and put the dataset together."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.ingest.assembly.attributes import copies_of_labels, in_node_order
from graphlabel.ingest.assembly.checks import label_warnings, similar_ids
from graphlabel.ingest.columns.encoders import Encoding
from graphlabel.ingest.content.cells import Coded, is_among, positions
from graphlabel.ingest.content.matrices import place_rows
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.interpretation.edges import to_relation
from graphlabel.ingest.interpretation.files import Pieces, ViewRows
from graphlabel.ingest.interpretation.labels import combine
from graphlabel.ingest.messages import count, examples
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.schemas.options import Limits
from graphlabel.ingest.schemas.upload import Ingested


def assemble(pieces: Pieces, readings: Sequence[Reading], limits: Limits) -> Ingested:
    ends = [end for edges in pieces.relations.values() for end in (edges.sources, edges.targets)]
    in_edges = _union(end.distinct for end in ends)
    _check_labels_match(pieces, in_edges)
    if pieces.is_closed:
        _check_closed(pieces, pieces.order)
    ids = _number_nodes(pieces, in_edges)
    limits.check("nodes", len(ids), "The dataset")
    if not len(ids):
        raise InvalidInputError(
            "empty_dataset",
            f"There are no nodes in {', '.join(each.file for each in readings) or 'the body'}. "
            "Send at least one row of data.",
        )
    relations = {}
    for name, edges in pieces.relations.items():
        sources, targets = (
            positions(end.distinct, ids)[end.codes] for end in (edges.sources, edges.targets)
        )
        relations[name] = to_relation(edges, sources, targets, len(ids))
    _warn_of_stray_rows(pieces, in_edges)
    views = {name: _to_view(view, ids, in_edges) for name, view in pieces.views.items()}
    dataset = Dataset(ids.to_pylist(), views, relations, combine(ids, pieces.labels))
    warnings = [warning for reading in readings for warning in reading.warnings]
    warnings += _unmatched_edges(pieces, in_edges) + similar_ids(ids) + label_warnings(dataset)
    warnings += copies_of_labels(pieces.attributes, ids, dataset.labels)
    encodings = {name: view.encoding for name, view in pieces.views.items() if view.encoding}
    return Ingested(
        dataset,
        [reading.report() for reading in readings],
        warnings,
        Encoding(views=encodings).model_dump(),
        in_node_order(pieces.attributes, ids),
    )


def _union(arrays: Iterable[pa.Array]) -> pa.Array:
    """Each array must itself be free of repeats."""
    filled = list({id(array): array for array in arrays if len(array)}.values())
    return filled[0] if len(filled) == 1 else pc.unique(pa.chunked_array(filled, pa.string()))


def _without(ids: pa.Array, others: pa.Array) -> pa.Array:
    return ids.filter(pa.array(~is_among(ids, others)))


def _described(pieces: Pieces) -> list[pa.Array]:
    order = [] if pieces.order is None else [pieces.order]
    return order + pieces.listed + [view.ids for view in pieces.views.values()]


def _number_nodes(pieces: Pieces, in_edges: pa.Array) -> pa.Array:
    """Tables keep their order. Other ids follow, shortest first, which sorts numbers."""
    described = _union(_described(pieces))
    named = _union([in_edges, *(rows.ids.distinct for rows in pieces.labels)])
    rest = _without(named, described)
    keys = pa.table({"length": pc.binary_length(rest), "id": rest})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    return pa.concat_arrays([described, rest.take(order)])


def _check_closed(pieces: Pieces, numbers: pa.Array) -> None:
    named = [(rows.id_column, rows.ids) for rows in pieces.labels]
    named += [(v.id_column, Coded.of(v.ids)) for v in pieces.views.values() if v.id_column]
    for edges in pieces.relations.values():
        named += zip(edges.columns, (edges.sources, edges.targets), strict=False)
        if not edges.columns:
            ids = edges.sources.distinct
            named.append((Table(edges.reading.file, {"id": ids})["id"], Coded.of(ids)))
    for column, coded in named:
        column.refuse(
            ~is_among(coded.distinct, numbers)[coded.codes],
            "unknown_id",
            f"the id {{}} is not a row of {pieces.order_file}, whose {len(numbers):,} rows are the "
            f"ids 0 to {len(numbers) - 1}. Correct it, or send the rows' ids in order as nodes.",
        )


def _check_labels_match(pieces: Pieces, in_edges: pa.Array) -> None:
    if not pieces.labels or not (len(in_edges) or pieces.views):
        return
    known = _union([in_edges, *(view.ids for view in pieces.views.values())])
    for rows in pieces.labels:
        labeled = rows.ids.distinct.take(np.unique(rows.ids.codes[rows.is_labeled]))
        strangers = _without(labeled, known)
        if len(strangers) == len(labeled) > 0:
            raise InvalidInputError(
                "labels_match_nothing",
                f"{rows.reading.file}: none of its labelled ids ({examples(labeled, 3)}) matches "
                f"an id in the edges or features ({examples(known, 3)}). Spell the ids alike, or "
                "name the right column in the option id_column.",
            )
        if len(strangers) and rows.reading.part == "labels":
            rows.reading.warn(
                "unmatched_ids",
                f"no edge or feature belongs to {count(len(strangers), 'labelled id')} "
                f"({examples(strangers)}). Check their spelling.",
            )


def _unmatched_edges(pieces: Pieces, in_edges: pa.Array) -> list[Notice]:
    if not _described(pieces):
        return []
    strangers = _without(in_edges, _union(_described(pieces)))
    if not len(strangers):
        return []
    detail = (
        f"The edges name {count(len(strangers), 'id')} that no table of nodes or features has "
        f"({examples(strangers)}). They became nodes. Check their spelling."
    )
    return [Notice(code="unmatched_ids", detail=detail)]


def _warn_of_stray_rows(pieces: Pieces, in_edges: pa.Array) -> None:
    """A node without edges is usual. A table of features that fits nothing else is not."""
    for view in pieces.views.values():
        others = [in_edges, *pieces.listed]
        others += [other.ids for other in pieces.views.values() if other is not view]
        if view.id_column and view.reading.part == "features" and any(map(len, others)):
            strangers = _without(view.ids, _union(others))
            if len(strangers) > (0 if pieces.listed else len(view.ids) / 2):
                view.reading.warn(
                    "unmatched_ids",
                    f"no other file names {count(len(strangers), 'id')} of it "
                    f"({examples(strangers)}). Check their spelling, and the option id_column.",
                )


def _to_view(rows: ViewRows, ids: pa.Array, in_edges: pa.Array) -> View:
    if isinstance(rows.values, np.ndarray):
        filler = (len(ids) - len(rows.ids)) * rows.values.shape[1]
        rows.reading.limits.check(
            "document_cells", filler - 100 * rows.values.size, rows.reading.file
        )
    view = place_rows(rows.values, positions(rows.ids, ids), len(ids), rows.values)
    if len(view.missing):
        lacking = ids.take(view.missing)
        rows.reading.warn(
            "missing_features",
            f"it has no features for {count(len(lacking), 'node')} ({examples(lacking)}), "
            f"{is_among(lacking, in_edges).sum():,} of them with edges. They get neutral values.",
        )
    return view
