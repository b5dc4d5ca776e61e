"""New nodes for a trained model, encoded as the dataset's own nodes were."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import Encoding, RelationEncoding
from graphlabel.ingest.content.ids import unique_ids
from graphlabel.ingest.content.key_index import KeyIndex
from graphlabel.ingest.content.records import flatten_record
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.arrivals.attributes import attributes_by_view
from graphlabel.ingest.readers.arrivals.edges import read_new_edges
from graphlabel.ingest.readers.arrivals.features import encode_view, gap_warnings
from graphlabel.ingest.readers.json_schemas import NewNodesBody
from graphlabel.ingest.readers.json_to_tables import edge_tables, lists_by_view, name_cells
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import FileOptions
from graphlabel.ingest.schemas.upload import IngestedNodes


def read_new_nodes(
    body: NewNodesBody,
    dataset: Dataset,
    encoding: Mapping[str, Any],
    limits: Limits | None = None,
    *,
    added_ids: Sequence[str] = (),
    known: KeyIndex | None = None,
) -> IngestedNodes:
    """Edges may also name `added_ids`, which count as new nodes that follow the body's own.

    `known` is the dataset's `node_index`, for a caller that keeps it between calls.
    """
    if any(body.tables.values()):
        raise no_related_tables()
    context = FileContext("nodes", "nodes", FileOptions(), limits or Limits())
    column = Table(context.file, {"id": name_cells([node.id for node in body.nodes])})["id"]
    ids, known = unique_ids(column, context.limits), known or node_index(dataset)
    column.refuse(
        known.first(ids) >= 0,
        "existing_id",
        "the dataset already has a node {}. Give the new node another id.",
    )
    rescore = _known_nodes(body, known, context.limits)
    stored = Encoding.model_validate(encoding)
    encodings = stored.views
    lists = lists_by_view(body.nodes, _only(dataset.views))
    _check_names("view", "features", lists, dataset.views)
    records = {
        row: flatten_record(n.attributes) for row, n in enumerate(body.nodes) if n.attributes
    }
    raw = attributes_by_view(records, encodings)
    views, gaps = {}, []
    for name, view in dataset.views.items():
        given = lists.get(name, {}), raw.get(name, {})
        views[name], view_gaps = encode_view(name, view, encodings.get(name), *given, ids, context)
        gaps += view_gaps
    findings = gap_warnings(gaps, ids, context)
    tables = edge_tables(body.edges, _only(dataset.relations), context)
    _check_names("relation", "edges", tables, dataset.relations)
    edges, ends = {}, pa.concat_arrays([ids, pa.array(added_ids, ids.type)])
    for name, table in tables.items():
        relation = stored.relations.get(name, RelationEncoding())
        edges[name], more = read_new_edges(table, relation, known, ends, rescore, context)
        findings += more
    return IngestedNodes(ids.to_pylist(), views, edges, list(findings.warnings), rescore=rescore)


def node_index(dataset: Dataset) -> KeyIndex:
    return KeyIndex(pa.array(dataset.node_ids, pa.large_string()))


def no_related_tables() -> InvalidInputError:
    return InvalidInputError(
        "unknown_table",
        "The dataset was not made from related tables. Send the rows as nodes, not as tables.",
    )


def _known_nodes(body: NewNodesBody, known: KeyIndex, limits: Limits) -> Ints:
    if not body.rescore:
        return np.empty(0, np.int32)
    column = Table("rescore", {"id": name_cells(body.rescore)})["id"]
    found = known.first(unique_ids(column, limits))
    column.refuse(found < 0, "unknown_id", "the dataset has no node {}. Send a new one in nodes.")
    return found


def values_of_new_nodes(body: NewNodesBody, dataset: Dataset, classes: int) -> int:
    """What their rows and answers take, however little was said of each."""
    views = dataset.views.values()
    filled = sum(view.values.shape[1] for view in views if isinstance(view.values, np.ndarray))
    filled += sum(len(view.columns) for view in views)
    return (len(body.nodes) + len(body.rescore)) * (filled + classes)


def _only(names: Collection[str]) -> str:
    """The view or relation that a bare list belongs to."""
    return next(iter(names)) if len(names) == 1 else ""


def _check_names(kind: str, field: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            problem = f"has no {kind} {quote(name)}" if name else f"has {len(known)} {kind}s"
            mend = f"Give {field} as an object with any of {examples(known, 20)}."
            raise InvalidInputError(
                f"unknown_{kind}",
                f"The dataset {problem}. {mend if known else f'Leave {field} out.'}",
            )
