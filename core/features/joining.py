"""One feature matrix and one graph from any dataset, for the methods that take just that."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.data.dataset import View
from graphlabel.core.data.task import Task
from graphlabel.core.features.neighbors import NeighborGraph, NeighborRule, build_graph
from graphlabel.core.features.normalization import normalize, unit_rows
from graphlabel.core.specs.methods import MethodSpec


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    if len(matrices) == 1:
        return matrices[0]
    if all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.hstack(matrices)
    return sparse.hstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")


def normalized_views(task: Task, spec: MethodSpec) -> dict[str, View]:
    return {
        name: View(normalize(view, spec.normalize), view.missing)
        for name, view in task.views.items()
    }


def joined_features(task: Task, spec: MethodSpec) -> Matrix:
    """All views. Without any, each node is its own feature, and learns an embedding."""
    if not task.views:
        return sparse.eye_array(task.nodes, dtype=np.float32, format="csr")
    return side_by_side([view.values for view in normalized_views(task, spec).values()])


def joined_points(views: Sequence[View]) -> View:
    """Normalised views as the rows of one neighbour search, in which each has the same say."""
    if len(views) == 1:
        return views[0]
    return View(side_by_side([unit_rows(_without_missing(view)) for view in views]))


def _without_missing(view: View) -> Matrix:
    if not len(view.missing):
        return view.values
    present = np.ones(view.values.shape[0], np.float32)
    present[view.missing] = 0
    return sparse.diags_array(present, format="csr") @ view.values


def joined_neighbors(task: Task, spec: MethodSpec, threads: int | None = None) -> NeighborGraph:
    """One graph over all views. Its rule links the `joined_points` of new nodes to the old."""
    if len(task.views) > 1 and spec.metric == "auto":
        spec = spec.model_copy(update={"metric": "cosine"})
    return build_graph(joined_points(list(normalized_views(task, spec).values())), spec, threads)


def summed_relations(task: Task) -> Sparse:
    return reduce(operator.add, task.relations.values())


def graph_and_rule(
    task: Task, spec: MethodSpec, threads: int | None = None
) -> tuple[Sparse, NeighborRule | None]:
    """The sum of all relations. Without any, a graph of each node's nearest, and its rule."""
    if task.relations:
        return summed_relations(task), None
    built = joined_neighbors(task, spec, threads)
    return built.adjacency, built.rule


def joined_graph(task: Task, spec: MethodSpec, threads: int | None = None) -> Sparse:
    return graph_and_rule(task, spec, threads)[0]
