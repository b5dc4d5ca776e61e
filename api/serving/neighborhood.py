"""One node and its neighbours, with what the dataset and the job say of each."""

from typing import Any

import numpy as np
from scipy import sparse

from graphlabel.api.schemas.rows import Neighbor, NodeDetail, SimilarNode
from graphlabel.api.serving.cache import MemoryCache
from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.labels import UNLABELED, Labels, Split
from graphlabel.core.features.neighbors.exact import squared_norms
from graphlabel.core.features.neighbors.search import nearest
from graphlabel.store import DatasetRecord, JobRecord, LabelFilter, NotFoundError, Store

_MOST_SIMILAR = 10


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
    """
    points = cache.points(dataset.id) if dataset.shape.views else None
    if points is not None and node not in points.missing:
        own = points.values[[node]]
        shared = points.values @ (own if isinstance(own, np.ndarray) else own.toarray())[0]
        closeness = 2 * shared - squared_norms(points.values)
    else:
        shared = closeness = _two_steps(cache.graph(dataset.id), node)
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


def _similar(graph: Dataset, points: Matrix, node: int) -> list[SimilarNode]:
    labels = graph.labels
    labeled = np.setdiff1d(np.flatnonzero(labels.trusted(Split.TRAIN)), [node])
    (found,), (distances,) = nearest(points[[node]], points[labeled], _MOST_SIMILAR, threads=1)
    return [
        SimilarNode(
            node_id=graph.node_ids[other],
            label=labels.classes[labels.targets[other]],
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
    if labels.targets[node] == UNLABELED:
        return {"given_label": None, "split": None}
    split = Split(labels.splits[node]).name.lower()
    return {"given_label": labels.classes[labels.targets[node]], "split": split}
