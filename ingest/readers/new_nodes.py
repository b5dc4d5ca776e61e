"""New nodes for a trained model, encoded as the dataset's own nodes were."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.new_nodes import NewEdges
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.encoders import Encoding
from graphlabel.ingest.content.cells import is_among, positions
from graphlabel.ingest.content.ids import unique_ids
from graphlabel.ingest.content.records import flatten_record
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.interpretation.draft import EdgeRows
from graphlabel.ingest.interpretation.edges import read_edge_table
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.readers.bodies import NewNodesBody
from graphlabel.ingest.readers.body_tables import edge_tables, lists_by_view, name_cells
from graphlabel.ingest.readers.new_attributes import attributes_by_view
from graphlabel.ingest.readers.new_features import encode_view, gap_warnings
from graphlabel.ingest.schemas.limits import Limits
from graphlabel.ingest.schemas.options import FileOptions
from graphlabel.ingest.schemas.upload import IngestedNodes


def read_new_nodes(
    body: NewNodesBody, dataset: Dataset, encoding: Mapping[str, Any], limits: Limits | None = None
) -> IngestedNodes:
    context = FileContext("nodes", "nodes", FileOptions(), limits or Limits())
    column = Table(context.file, {"id": name_cells([node.id for node in body.nodes])})["id"]
    ids, old_ids = unique_ids(column, context.limits), pa.array(dataset.node_ids, pa.string())
    column.refuse(
        is_among(ids, old_ids.filter(is_among(old_ids, ids))),
        "existing_id",
        "the dataset already has a node {}. Give the new node another id.",
    )
    encodings = Encoding.model_validate(encoding).views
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
    tables = edge_tables(body.edges, _only(dataset.relations))
    _check_names("relation", "edges", tables, dataset.relations)
    edges = {}
    for name, table in tables.items():
        rows, edge_findings = read_edge_table(table, context)
        edges[name] = _to_edges(rows, old_ids, ids)
        findings += edge_findings
    return IngestedNodes(ids.to_pylist(), views, edges, list(findings.warnings))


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


def _to_edges(edges: EdgeRows, old_ids: pa.Array, ids: pa.Array) -> NewEdges:
    every = pa.concat_arrays([old_ids, ids])
    ends: list[Ints] = []
    for column, coded in zip(edges.columns, (edges.sources, edges.targets), strict=True):
        # Looking the few ends up among the many nodes would hash every node.
        mentioned = np.flatnonzero(is_among(every, coded.distinct))
        found = positions(coded.distinct, every.take(mentioned))[coded.codes]
        column.refuse(found < 0, "unknown_id", "{} is neither a new node nor in the dataset.")
        ends.append(mentioned[found])
    sources, targets = ends
    edges.columns[0].refuse(
        (sources < len(old_ids)) & (targets < len(old_ids)),
        "invalid_edge",
        "this edge from {} joins two nodes of the dataset. One end at least must be a new node.",
    )
    weights = np.ones(len(sources), np.float32) if edges.weights is None else edges.weights
    kept = (sources != targets) & (weights > 0)
    return NewEdges(sources[kept], targets[kept], weights[kept])
