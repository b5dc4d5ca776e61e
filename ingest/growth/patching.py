"""Additions as a patch of the graph that they were added to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Ints, Matrix, Sparse
from graphlabel.core.data.additions import Addition
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows, build_adjacency, kept_edge_rows
from graphlabel.core.data.patches import GraphPatch, ViewPatch, edge_weights
from graphlabel.ingest.additions.addition import all_edges, latest_rows, positions_in
from graphlabel.ingest.additions.outline import relation_outlines
from graphlabel.ingest.columns.encoders import Encoder, Encoding, RelationEncoding
from graphlabel.ingest.columns.encoding import feature_spans
from graphlabel.ingest.columns.feature_matrices import neutral_row, place_rows
from graphlabel.ingest.growth.rows import edge_columns, encoded_view
from graphlabel.ingest.growth.vocabulary import extended, fitted_again
from graphlabel.ingest.schemas.limits import Limits


def to_patch(
    old: Dataset,
    encoding: Mapping[str, Any],
    additions: Sequence[Addition],
    node_ids: Sequence[str],
    new_relations: Mapping[str, Any],
    limits: Limits,
) -> tuple[GraphPatch, dict[str, Any]]:
    """The patch, and the encoding of the grown graph. `node_ids` are those of the new nodes."""
    grown, nodes = Encoding.model_validate(encoding), old.nodes + len(node_ids)
    views, relations, edge_rows = {}, {}, {}
    for name, view in old.views.items():
        rows = latest_rows(additions, name)
        before = after = grown.views[name].encoders if name in grown.views else []
        if before and rows is not None:
            after = grown.views[name].encoders = extended(before, rows, nodes, limits)
        views[name] = _view_patch(view, rows, before, after, nodes)
    directed = {name: rows.directed for name, rows in old.edge_rows.items()}
    for name, relation in relation_outlines(new_relations).items():
        if name not in old.relations:
            grown.relations[name] = relation.encoding
            if relation.directed or relation.encoding.encoders:
                directed[name] = relation.directed
    for name in dict.fromkeys([*old.relations, *new_relations]):
        relations[name] = sparse.csr_array((nodes, nodes), dtype=np.float32)
        if (edges := all_edges(additions, name)) is None:
            continue
        relations[name] = _adjacency(edges, old.edge_rows.get(name), nodes)
        if name in directed:
            own = grown.relations.setdefault(name, RelationEncoding())
            own.encoders = extended(own.encoders, edges, nodes, limits)
            ends = positions_in(edges, "source"), positions_in(edges, "target")
            columns = edge_columns(edges, own.encoders)
            sent = EdgeRows(*ends, np.array(edges["weight"]), directed[name], columns)
            edge_rows[name] = kept_edge_rows(sent)
    return GraphPatch(node_ids, views, relations, edge_rows), grown.model_dump()


def encode_again(dataset: Dataset, encoding: Mapping[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """With its words weighed and its numbers scaled as if all its rows had come at once."""
    fitted, views = Encoding.model_validate(encoding), dict(dataset.views)
    for name, view in fitted.views.items():
        views[name], view.encoders = fitted_again(views[name], view.encoders)
    return replace(dataset, views=views), fitted.model_dump()


def rows_of_nodes(
    like: View, rows: pa.Table | None, encoders: Sequence[Encoder], nodes: Ints, neutral: Matrix
) -> View:
    """A row for each of `nodes`, which rise. Those that `rows` lacks get the `neutral` one."""
    if rows is None or not len(rows):
        nobody = np.empty(0, int)
        columns = tuple(column.take(nobody) for column in like.columns)
        sent = replace(like, values=like.values[:0], missing=like.missing[:0], columns=columns)
        places = nobody
    else:
        sent = encoded_view(rows, encoders, like)
        places = np.searchsorted(nodes, positions_in(rows, "node"))
    return place_rows(sent, places, len(nodes), neutral)


def _view_patch(
    old: View,
    rows: pa.Table | None,
    before: Sequence[Encoder],
    after: Sequence[Encoder],
    nodes: int,
) -> ViewPatch:
    old_nodes, width = old.values.shape
    changed = np.arange(old_nodes, nodes)
    if rows is not None:
        changed = np.union1d(changed, positions_in(rows, "node"))
    old_features, spans = np.arange(width), feature_spans(after)
    if before:
        old_features = np.concatenate(
            [spans[each.column].start + np.arange(each.dimensions) for each in before]
        )
        width = sum(map(len, spans.values()))
    neutral = np.zeros((1, width), np.float32)
    neutral[0, old_features] = neutral_row(old.values)
    return ViewPatch(changed, rows_of_nodes(old, rows, after, changed, neutral), old_features)


def _adjacency(edges: pa.Table, old: EdgeRows | None, nodes: int) -> Sparse:
    """Where a relation keeps its rows, a pair's old rows add up with its new ones."""
    sources, targets = positions_in(edges, "source"), positions_in(edges, "target")
    weights, is_summed = np.array(edges["weight"]), np.array(edges["summed"])
    heaviest = build_adjacency(sources, targets, weights, nodes, "max").matrix
    sources, targets, weights = sources[is_summed], targets[is_summed], weights[is_summed]
    if old is not None:
        pairs = old.sources.astype(np.int64) * nodes + old.targets
        again = np.flatnonzero(np.isin(pairs, sources * nodes + targets))
        sources, targets = np.r_[sources, old.sources[again]], np.r_[targets, old.targets[again]]
        weights = np.r_[weights, edge_weights(old)[again]]
    summed = build_adjacency(sources, targets, weights, nodes).matrix
    return sparse.csr_array(summed.maximum(heaviest))
