"""New nodes for a trained model, encoded as the dataset's own nodes were."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Ints, Matrix, to_dense
from graphlabel.core.dataset import Dataset, View
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.new_nodes import NewEdges, NewNodes
from graphlabel.ingest.bodies import NewNodesBody
from graphlabel.ingest.cells import is_among, positions, unique_ids
from graphlabel.ingest.content import Table
from graphlabel.ingest.edge_lists import read_edge_table
from graphlabel.ingest.encoders import Encoding, Members, Numbers, ViewEncoding, side_by_side
from graphlabel.ingest.formats.records import Record, flatten
from graphlabel.ingest.json_bodies import (
    Lists,
    attribute_table,
    edge_tables,
    lists_by_view,
    name_cells,
    stack_vectors,
)
from graphlabel.ingest.matrices import neutral_row, place_rows
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.options import FileOptions, Limits
from graphlabel.ingest.reading import Reading


def read_new_nodes(
    body: NewNodesBody, dataset: Dataset, encoding: Mapping[str, Any], limits: Limits | None = None
) -> NewNodes:
    reading = Reading("nodes", "nodes", FileOptions(), limits or Limits())
    column = Table(reading.file, {"id": name_cells([node.id for node in body.nodes])})["id"]
    ids, old_ids = unique_ids(column, reading.limits), pa.array(dataset.node_ids, pa.string())
    column.refuse(
        is_among(ids, old_ids.filter(is_among(old_ids, ids))),
        "existing_id",
        "the dataset already has a node {}. Give the new node another id.",
    )
    encodings = Encoding.model_validate(encoding).views
    lists = lists_by_view(body.nodes, _only(dataset.views))
    _check_names("view", "features", lists, dataset.views)
    records = {row: flatten(n.attributes) for row, n in enumerate(body.nodes) if n.attributes}
    _check_attributes(records, encodings)
    views = {
        name: _encode(name, view, encodings.get(name), lists.get(name, {}), records, ids, reading)
        for name, view in dataset.views.items()
    }
    tables = edge_tables(body.edges, _only(dataset.relations))
    _check_names("relation", "edges", tables, dataset.relations)
    edges = {name: _to_edges(table, old_ids, ids, reading) for name, table in tables.items()}
    return NewNodes(ids.to_pylist(), views, edges)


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


def _check_attributes(records: dict[int, Record], encodings: dict[str, ViewEncoding]) -> None:
    used = [encoder.column for view in encodings.values() for encoder in view.encoders]
    known = {*used, *(name for view in encodings.values() for name in view.unused)}
    for row, record in records.items():
        if unknown := [name for name in record if name not in known]:
            mend = f"Its columns are {examples(used, 20)}." if used else "Send features instead."
            raise InvalidInputError(
                "unknown_attribute",
                f"nodes, row {row + 1}: the dataset has no column {examples(unknown)}. {mend}",
            )


def _encode(
    name: str,
    view: View,
    encoding: ViewEncoding | None,
    lists: Lists,
    records: dict[int, Record],
    ids: pa.Array,
    reading: Reading,
) -> View:
    encoders = encoding.encoders if encoding else []
    dimensions = view.values.shape[1]
    columns = [encoder.column for encoder in encoders]
    raw = {
        row: {column: record.get(column) for column in columns}
        for row, record in records.items()
        if row not in lists and not record.keys().isdisjoint(columns)
    }
    if len(encoders) == 1 and isinstance(encoders[0], Members):
        raw |= {
            row: {columns[0]: list(values)}
            for row, values in lists.items()
            if len(values) != dimensions or not set(values) <= {0, 1}
        }
    vectors = {row: values for row, values in lists.items() if row not in raw}
    blocks: list[Matrix] = [sparse.csr_array((0, dimensions), dtype=np.float32)]
    if raw:
        table = attribute_table(raw, reading)
        blocks.append(side_by_side([each.encode(table[each.column]) for each in encoders]))
    if vectors:
        values = stack_vectors(name, vectors, ids, dimensions)
        if numbers := _as_one(encoding):
            values = numbers.rescale(values)
        elif np.isnan(values).any():
            values = np.where(np.isnan(values), neutral_row(view.values), values)
        blocks.append(values)
    stacked = sparse.csr_array(sparse.vstack([sparse.csr_array(block) for block in blocks]))
    is_dense = isinstance(view.values, np.ndarray)
    rows = np.array([*raw, *vectors], int)
    return place_rows(to_dense(stacked) if is_dense else stacked, rows, len(ids), view.values)


def _as_one(encoding: ViewEncoding | None) -> Numbers | None:
    """A table of numbers alone can take a row as a plain list."""
    encoders = encoding.encoders if encoding else []
    numbers = [encoder for encoder in encoders if isinstance(encoder, Numbers)]
    if not numbers or len(numbers) < len(encoders):
        return None
    fitted = {
        field: [value for encoder in numbers for value in getattr(encoder, field)]
        for field in ("fill", "center", "scale")
    }
    return numbers[0].model_copy(update=fitted)


def _to_edges(table: Table, old_ids: pa.Array, ids: pa.Array, reading: Reading) -> NewEdges:
    edges = read_edge_table(table, reading)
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
