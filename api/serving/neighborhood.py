"""One node and its neighbours, with what the dataset and the job say of each."""

from typing import Any

import numpy as np
from scipy import sparse

from graphlabel.api.schemas.rows import Neighbor, NodeDetail, SimilarNode
from graphlabel.api.serving.cache import MemoryCache
from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.data.related import NO_ROW, RelatedTables
from graphlabel.core.features.neighbors.exact import squared_norms
from graphlabel.core.features.neighbors.search import nearest
from graphlabel.store import DatasetRecord, JobRecord, LabelFilter, NotFoundError, Store
from graphlabel.store.files.tag_lists import list_field

_MOST_SIMILAR = 10
# To a row two links away and back, through a join table each way.
_STEPS_ALONG_LINKS = 6


def find_node(store: Store, job: JobRecord, node_id: str) -> int:
    """Its position in the dataset of a job that has succeeded."""
    job.published()
    (node,) = store.datasets.nodes(store.datasets.get(job.dataset_id)).find([node_id])
    if node < 0:
        raise NotFoundError("node_not_found", f"This job's dataset has no node {node_id!r}.")
    return int(node)


def describe_node(
    store: Store, cache: MemoryCache, job: JobRecord, node_id: str, limit: int
) -> NodeDetail:
    results, datasets = store.results, store.datasets
    node = find_node(store, job, node_id)
    own_rows = results.labels(job, LabelFilter([node_id]), probabilities=True).page(1).items
    graph = cache.graph(job.dataset_id)

    others, weights = _edges_of(graph, node)
    listed = np.lexsort((-weights, graph.labels.targets[others] == UNLABELED))[:limit]
    rows = results.labels_at(job, others[listed]) if len(listed) else []
    neighbors = [
        Neighbor(**row | given_label(graph.labels, others[edge]), weight=weights[edge])
        for row, edge in zip(rows, listed, strict=True)
    ]

    record, similar = datasets.get(job.dataset_id), []
    if record.shape.views and not record.shape.edges:
        similar = _similar(graph, cache.points(record.id).values, node)

    attributes = datasets.attributes(record, [node])
    return NodeDetail(
        **own_rows[0] | given_label(graph.labels, node),
        attributes={} if attributes is None else attributes.to_pylist()[0],
        degree=len(others),
        neighbors=neighbors,
        similar=similar,
    )


def unlabeled_like(
    store: Store, cache: MemoryCache, dataset: DatasetRecord, node: int, count: int
) -> Ints:
    """The nodes without a real label that have something in common with `node`, the most first.

    That is judged by features, or if the node has none, by where a walk of two steps from it ends.
    The rows that they share in related tables count as much.
    """
    points = cache.points(dataset.id) if dataset.shape.views else None
    if points is not None and node not in points.missing:
        own = points.values[[node]]
        shared = points.values @ (own if isinstance(own, np.ndarray) else own.toarray())[0]
        closeness = 2 * shared - squared_norms(points.values)
    else:
        shared = closeness = _two_steps(cache.graph(dataset.id), node)
    if dataset.shape.related:
        sharing = _through_shared_rows(cache.related(dataset.id), node, dataset.shape.nodes)
        shared, closeness = np.maximum(shared, sharing), closeness + sharing
    labels = store.datasets.labels(dataset)
    is_candidate = (shared > 0) & ((labels.targets == UNLABELED) | labels.machine_made)
    is_candidate[node] = False
    candidates = np.flatnonzero(is_candidate)
    return candidates[np.argsort(-closeness[candidates], kind="stable")[:count]]


def _two_steps(graph: Dataset, node: int) -> Floats:
    """How much of a walk from the node is at each other one, after one step and after two."""
    visits = np.zeros(graph.nodes, np.float32)
    walk = sparse.csr_array(([1.0], ([0], [node])), shape=(1, graph.nodes))
    for _ in range(2):
        walk = sum((walk @ edges for edges in graph.relations.values()), walk * 0)
        visits += walk.toarray()[0] / (walk.sum() or 1)
    return visits


def _through_shared_rows(related: RelatedTables, node: int, nodes: int) -> Floats:
    """How much of a walk along the links reaches each other node, where the most is 1.

    A row hands what it has to its parents, and divides it among its children, so a hub says little.
    """
    sizes = {related.target: nodes} | {name: table.rows for name, table in related.tables.items()}
    walk, visits = {related.target: np.eye(1, nodes, node)[0]}, np.zeros(nodes)
    for _ in range(_STEPS_ALONG_LINKS):
        moved = {name: np.zeros(size) for name, size in sizes.items()}
        for link in related.links:
            children = np.flatnonzero(link.rows != NO_ROW)
            parents, size = link.rows[children], sizes[link.target]
            if link.source in walk:
                moved[link.target] += np.bincount(parents, walk[link.source][children], size)
            if link.target in walk:
                siblings = np.bincount(parents, minlength=size)[parents]
                moved[link.source][children] += walk[link.target][parents] / siblings
        moved[related.target][node] = 0
        visits += moved[related.target]
        # What has come back to a node goes no further, as it would only fade into noise.
        walk = {k: rows for k, rows in moved.items() if k != related.target and rows.any()}
    scaled: Floats = visits / (visits.max() or 1)
    return scaled


def _similar(graph: Dataset, points: Matrix, node: int) -> list[SimilarNode]:
    labels = graph.labels
    labeled = np.setdiff1d(np.flatnonzero(labels.trusted(Split.TRAIN)), [node])
    (found,), (distances,) = nearest(points[[node]], points[labeled], _MOST_SIMILAR, threads=1)
    return [
        SimilarNode(
            node_id=graph.node_ids[other],
            **own_label(labels, other),
            distance=distance,
        )
        for other, distance in zip(labeled[found], distances, strict=True)
    ]


def _edges_of(graph: Dataset, node: int) -> tuple[Ints, Floats]:
    """Its neighbours in any relation, and their weights summed over the relations."""
    rows = (relation[node : node + 1] for relation in graph.relations.values())
    summed = sum(rows, sparse.csr_array((1, graph.nodes)))
    return summed.indices, summed.data


def given_label(labels: Labels, node: int) -> dict[str, Any]:
    label, split = None, None
    if labels.targets[node] != UNLABELED:
        label, split = labels.classes[labels.targets[node]], Split(labels.splits[node]).name.lower()
    lists = list_field(label, labels.separator, "given_labels")
    return {"given_label": label, **lists, "split": split}


def own_label(labels: Labels, node: int) -> dict[str, Any]:
    """The `label` of a node that was given one, and with tags its `labels`."""
    label = labels.classes[labels.targets[node]]
    return {"label": label, **list_field(label, labels.separator)}
