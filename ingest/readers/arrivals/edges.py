"""The edges of new nodes, with the columns of the relation that they join."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.columns import EdgeColumn, NumberColumn
from graphlabel.core.data.new_nodes import NewEdges
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.columns.edge_attributes import EdgeEncoder
from graphlabel.ingest.columns.encoders import CategoryEncoder, RelationEncoding
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.content.key_index import KeyIndex
from graphlabel.ingest.content.tables import Column, Table
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.interpretation.draft import EdgeList
from graphlabel.ingest.interpretation.edges import as_weights, read_ends, read_weight_cells
from graphlabel.ingest.messages import examples

_FIXED = ("source", "target", "weight")


def read_new_edges(
    table: Table,
    encoding: RelationEncoding,
    known: KeyIndex,
    ids: pa.Array,
    rescore: Ints,
    context: FileContext,
) -> tuple[NewEdges, Findings]:
    context.limits.check("edges", len(table), table.file)
    _check_attributes(table, encoding)
    ends = read_ends(table, "source", "target", context)
    sources, targets = _number_ends(ends, known, ids, rescore)
    weight = _weight_column(table, encoding)
    is_signed = any(encoder.column == encoding.weight for encoder in encoding.encoders)
    values = read_weight_cells(weight, signed=is_signed)
    weights, findings = np.ones(len(table), np.float32), NO_FINDINGS
    if not is_signed:
        weights, findings = as_weights(values, weight, context)
    kept = np.flatnonzero((sources != targets) & (weights > 0))
    columns = tuple(
        NumberColumn(encoder.column, "number", values).take(kept)
        if encoder.column == encoding.weight
        else _typed(encoder, _attribute(table, encoder.column, encoding)).take(kept)
        for encoder in encoding.encoders
    )
    return NewEdges(sources[kept], targets[kept], weights[kept], columns), findings


def _check_attributes(table: Table, encoding: RelationEncoding) -> None:
    used = [encoder.column for encoder in encoding.encoders]
    known = {*_FIXED, *used, *encoding.unused, encoding.weight}
    if unknown := [name for name in table.cells if name not in known]:
        mend = f"Its columns are {examples(used, 20)}." if used else "Leave the attributes out."
        raise InvalidInputError(
            "unknown_attribute",
            f"{table.file}: this relation of the dataset has no column {examples(unknown)}. {mend}",
        )


def _weight_column(table: Table, encoding: RelationEncoding) -> Column:
    """A weight may also come as an attribute, under the name that its column had."""
    is_unstated = table.cells["weight"].null_count == len(table)
    if is_unstated and encoding.weight and encoding.weight in table.cells:
        return _attribute(table, encoding.weight, encoding)
    return table["weight"]


def _attribute(table: Table, name: str, encoding: RelationEncoding) -> Column:
    cells = table.cells.get(name, pa.nulls(len(table), pa.string()))
    return Column(replace(table, decimal=encoding.decimal), name, cells)


def _typed(encoder: EdgeEncoder, column: Column) -> EdgeColumn:
    if isinstance(encoder, CategoryEncoder):
        return encoder.categories(column)
    parsed = encoder.parse(column)
    column.refuse(parsed.unreadable, "invalid_feature", f"{{}} is not a {encoder.kind}.")
    numbers = encoder.typed(parsed.values)
    assert numbers is not None, "edges carry no vectors"
    return numbers


def _number_ends(
    edges: EdgeList, known: KeyIndex, ids: pa.Array, rescore: Ints
) -> tuple[Ints, Ints]:
    old_nodes = len(known.keys)
    ends: list[Ints] = []
    for column, coded in zip(edges.ends, (edges.sources, edges.targets), strict=True):
        new = positions(coded.distinct, ids).astype(np.int64)
        found = np.where(new < 0, known.first(coded.distinct), old_nodes + new)[coded.codes]
        column.refuse(found < 0, "unknown_id", "{} is neither a new node nor in the dataset.")
        ends.append(found)
    sources, targets = ends
    is_left_alone = np.less(ends, old_nodes) & ~np.isin(ends, rescore)
    edges.ends[0].refuse(
        is_left_alone[0] & is_left_alone[1],
        "invalid_edge",
        "this edge from {} joins two nodes of the dataset. One end at least must be a new node, "
        "or be listed in rescore.",
    )
    return sources, targets
