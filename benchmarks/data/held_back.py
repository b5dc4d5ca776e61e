"""Splitting a dataset into the part that is trained on and nodes that arrive later."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.new_nodes import NewEdges, NewNodes
from graphlabel.core.data.view_rows import rows_of


def _only(rows, kept):
    return replace(
        rows,
        sources=rows.sources[kept],
        targets=rows.targets[kept],
        weights=None if rows.weights is None else rows.weights[kept],
        columns=tuple(column.take(np.flatnonzero(kept)) for column in rows.columns),
    )


def hold_back(dataset, late):
    """The dataset without the `late` nodes, and those nodes with all their edges."""
    early = np.setdiff1d(np.arange(dataset.nodes), late)
    order, labels = np.r_[early, late], dataset.labels

    def views(nodes):
        return {name: rows_of(view, nodes) for name, view in dataset.views.items()}

    def late_edges(adjacency):
        edges = sparse.tril(adjacency[order][:, order]).tocoo()
        kept = edges.row >= len(early)
        return NewEdges(edges.row[kept], edges.col[kept], edges.data[kept])

    trained_on = Dataset(
        [dataset.node_ids[node] for node in early],
        views(early),
        {name: adjacency[early][:, early] for name, adjacency in dataset.relations.items()},
        replace(
            labels,
            targets=labels.targets[early],
            splits=labels.splits[early],
            machine_made=labels.machine_made[early],
        ),
    )
    edges = {name: late_edges(adjacency) for name, adjacency in dataset.relations.items()}
    edge_rows, position = {}, np.argsort(order)
    for name, rows in dataset.edge_rows.items():
        rows = replace(rows, sources=position[rows.sources], targets=position[rows.targets])
        is_late = np.maximum(rows.sources, rows.targets) >= len(early)
        edge_rows[name], later = _only(rows, ~is_late), _only(rows, is_late)
        weights = np.ones(len(later.sources), np.float32) if rows.weights is None else later.weights
        edges[name] = NewEdges(later.sources, later.targets, weights, later.columns)
    trained_on = replace(trained_on, edge_rows=edge_rows)
    return trained_on, NewNodes([dataset.node_ids[node] for node in late], views(late), edges)
