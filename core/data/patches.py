"""A grown graph as its difference from a smaller one, whose nodes keep their positions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.data.columns import TextColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.data.related import NO_ROW, NewRelatedRows, RelatedTables
from graphlabel.core.data.view_rows import stacked


@dataclass(frozen=True, eq=False)
class ViewPatch:
    nodes: Ints
    """In rising order: the nodes whose rows are replaced, and then every new node."""
    rows: View
    """A row for each of them. It may have more features and categories than the old rows."""
    old_features: Ints
    """Where each feature of the old rows is among those."""


@dataclass(frozen=True, eq=False)
class RelatedPatch:
    rows: NewRelatedRows = field(default_factory=NewRelatedRows)
    """Positions in its links are those of the grown tables."""
    replaced: Mapping[str, Ints] = field(default_factory=dict)
    """By table, the target's too: the old rows whose place its first rows in `rows` take."""


@dataclass(frozen=True, eq=False)
class GraphPatch:
    node_ids: Sequence[str]
    """Of the new nodes."""
    views: Mapping[str, ViewPatch]
    """For every view."""
    relations: Mapping[str, Sparse]
    """For every relation, over all nodes: the pairs that are new or have become heavier."""
    edge_rows: Mapping[str, EdgeRows]
    """The rows that follow the old ones."""
    related: RelatedPatch = field(default_factory=RelatedPatch)


def patched(old: Dataset, patch: GraphPatch) -> Dataset:
    """The grown graph, with no labels."""
    nodes = old.nodes + len(patch.node_ids)
    return Dataset(
        [*old.node_ids, *patch.node_ids],
        patched_views(old.views, patch.views),
        patched_relations(old.relations, patch.relations),
        Labels((), np.full(nodes, UNLABELED), np.zeros(nodes, np.int8), np.zeros(nodes, bool)),
        patched_edge_rows(old.edge_rows, patch.edge_rows),
        old.related and patched_related(old.related, patch.related, len(patch.node_ids)),
    )


def patched_views(old: Mapping[str, View], patches: Mapping[str, ViewPatch]) -> dict[str, View]:
    return {name: _patched_view(view, patches[name]) for name, view in old.items()}


def patched_relations(old: Mapping[str, Sparse], more: Mapping[str, Sparse]) -> dict[str, Sparse]:
    relations = dict(more)
    for name, matrix in old.items():
        starts = np.pad(matrix.indptr, (0, more[name].shape[0] - matrix.shape[0]), "edge")
        padded = sparse.csr_array((matrix.data, matrix.indices, starts), more[name].shape)
        relations[name] = sparse.csr_array(padded.maximum(more[name]))
    return relations


def patched_edge_rows(
    old: Mapping[str, EdgeRows], more: Mapping[str, EdgeRows]
) -> dict[str, EdgeRows]:
    both = {name: _followed_by(old[name], more[name]) for name in old if name in more}
    return {**old, **more, **both}


def patched_related(old: RelatedTables, patch: RelatedPatch, new_nodes: int) -> RelatedTables:
    new, replaced, no_rows = patch.rows, patch.replaced, np.empty(0, np.int32)
    tables, added = dict(old.tables), {old.target: new_nodes}
    for name, more in new.tables.items():
        table, gone = old.tables[name], replaced.get(name, no_rows)
        added[name] = more.rows - len(gone)
        origins = _origins(table.rows, gone, added[name])
        pairs = zip(table.columns, more.columns, strict=True)
        tables[name] = replace(
            table,
            rows=len(origins),
            columns=tuple(stacked(*pair).take(origins) for pair in pairs),
            ids=[*table.ids, *more.ids[len(gone) :]],
        )
    links = []
    for link in old.links:
        gone, count = replaced.get(link.source, no_rows), added.get(link.source, 0)
        named = new.links.get(link.name, np.full(len(gone) + count, NO_ROW))
        rows = np.r_[link.rows, named].astype(np.int32)
        orphans, parents = new.adopted.get(link.name, (no_rows, no_rows))
        rows[orphans] = parents
        links.append(replace(link, rows=rows[_origins(len(link.rows), gone, count)]))
    return RelatedTables(old.target, tables, tuple(links))


def _origins(old_rows: int, replaced: Ints, added: int) -> Ints:
    """Where each row of the grown table is, among the old rows followed by those sent."""
    origins = np.r_[np.arange(old_rows), old_rows + len(replaced) + np.arange(added)]
    origins[replaced] = old_rows + np.arange(len(replaced))
    return np.asarray(origins)


def edge_weights(rows: EdgeRows) -> Floats:
    return np.ones(len(rows.sources), np.float32) if rows.weights is None else rows.weights


def _patched_view(old: View, patch: ViewPatch) -> View:
    rows, old_nodes = patch.rows, old.values.shape[0]
    origins = np.arange(max(old_nodes, patch.nodes.max(initial=-1) + 1))
    origins[patch.nodes] = old_nodes + np.arange(len(patch.nodes))
    missing = np.union1d(np.setdiff1d(old.missing, patch.nodes), patch.nodes[rows.missing])
    pairs = zip(old.columns, rows.columns, strict=True)
    return replace(
        rows,
        values=_patched_values(old.values, patch, origins),
        missing=missing.astype(np.int32),
        columns=tuple(stacked(*pair).take(origins) for pair in pairs),
    )


def _patched_values(old: Matrix, patch: ViewPatch, origins: Ints) -> Matrix:
    """Dense or sparse as the patch's rows are."""
    new, old_nodes = patch.rows.values, old.shape[0]
    if isinstance(new, np.ndarray):
        values = np.zeros((len(origins), new.shape[1]), np.float32)
        is_as_wide = old.shape[1] == new.shape[1]
        values[:old_nodes, slice(None) if is_as_wide else patch.old_features] = to_dense(old)
        values[patch.nodes] = new
        return values
    old = sparse.csr_array(old)
    features = patch.old_features.astype(old.indices.dtype)[old.indices]
    widened = sparse.csr_array((old.data, features, old.indptr), (old_nodes, new.shape[1]))
    return sparse.csr_array(sparse.vstack([widened, new], "csr")[origins])


def _followed_by(old: EdgeRows, more: EdgeRows) -> EdgeRows:
    is_weighted = old.weights is not None or more.weights is not None
    columns = (stacked(*pair) for pair in zip(old.columns, more.columns, strict=True))
    return EdgeRows(
        np.concatenate([old.sources, more.sources]),
        np.concatenate([old.targets, more.targets]),
        np.concatenate([edge_weights(old), edge_weights(more)]) if is_weighted else None,
        old.directed,
        tuple(column for column in columns if not isinstance(column, TextColumn)),
    )
