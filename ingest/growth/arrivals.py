"""Added nodes as input for a model that was trained before they came."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.core.data.additions import Addition
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.new_nodes import NewEdges, NewNodes
from graphlabel.ingest.additions.addition import all_edges, latest_rows, positions_in
from graphlabel.ingest.columns.encoders import Encoding, RelationEncoding
from graphlabel.ingest.growth.patching import rows_of_nodes
from graphlabel.ingest.growth.rows import edge_columns

_ENDS = ("source", "target")


def named_nodes(additions: Sequence[Addition]) -> Ints:
    """Those that got a row or an edge."""
    named = [positions_in(rows, "node") for each in additions for rows in each.views.values()]
    edges = [table for each in additions for table in each.relations.values()]
    named += [positions_in(table, end) for table in edges for end in _ENDS]
    return np.unique(np.concatenate([np.empty(0, np.int64), *named]))


def arrivals(
    dataset: Dataset,
    encoding: Mapping[str, Any],
    additions: Sequence[Addition],
    nodes: Ints,
    at_once: int = 5_000,
) -> Iterator[tuple[NewNodes, Ints]]:
    """Some of `nodes` at a time, among their added neighbours, with the place of each there.

    `additions` are all that the dataset lacks, and `nodes` are positions beyond its own.
    Each new node's id is its position.
    """
    stored = Encoding.model_validate(encoding)
    rows = {name: latest_rows(additions, name) for name in dataset.views}
    edges = {name: all_edges(additions, name) for name in dataset.relations}
    relations = {name: table for name, table in edges.items() if table is not None}
    for first in range(0, len(nodes), at_once):
        asked = nodes[first : first + at_once]
        group = _with_neighbors(asked, list(relations.values()), dataset.nodes)
        views = {}
        for name, view in dataset.views.items():
            table = rows[name]
            own = None if table is None else table.filter(np.isin(table["node"], group))
            encoders = stored.views[name].encoders if name in stored.views else []
            views[name] = rows_of_nodes(view, own, encoders, group, view.values)
        joining = {
            name: _edges_of(group, table, stored.relations.get(name), dataset.nodes)
            for name, table in relations.items()
        }
        yield NewNodes(list(map(str, group)), views, joining), np.searchsorted(group, asked)


def _with_neighbors(nodes: Ints, relations: Sequence[pa.Table], old_nodes: int) -> Ints:
    found = [nodes]
    for edges in relations:
        sources, targets = (positions_in(edges, end) for end in _ENDS)
        found += [sources[np.isin(targets, nodes)], targets[np.isin(sources, nodes)]]
    group = np.unique(np.concatenate(found))
    return group[group >= old_nodes]


def _edges_of(
    group: Ints, edges: pa.Table, encoding: RelationEncoding | None, old_nodes: int
) -> NewEdges:
    """Those within the group, and between it and the dataset."""
    ends = np.stack([positions_in(edges, end) for end in _ENDS])
    is_old, is_inside = ends < old_nodes, np.isin(ends, group)
    kept = (is_old | is_inside).all(0) & is_inside.any(0)
    sources, targets = np.where(is_old, ends, old_nodes + np.searchsorted(group, ends))[:, kept]
    edges = edges.filter(kept)
    columns = edge_columns(edges, encoding.encoders) if encoding and len(edges) else ()
    return NewEdges(sources, targets, np.array(edges["weight"]), columns)
