"""One feature matrix and one graph from any dataset, for the methods that take just that."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.normalization import normalize
from graphlabel.core.specs import MethodSpec
from graphlabel.core.task import Task


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    if len(matrices) == 1:
        return matrices[0]
    if all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.hstack(matrices)
    return sparse.hstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")


def joined_features(task: Task, spec: MethodSpec) -> Matrix:
    """All views. Without any, each node is its own feature, and learns an embedding."""
    if not task.views:
        return sparse.eye_array(task.nodes, dtype=np.float32, format="csr")
    return side_by_side([normalize(view, spec.normalize) for view in task.views.values()])


def joined_graph(task: Task, spec: MethodSpec) -> Sparse:
    """The sum of all relations."""
    if not task.relations:
        return sparse.csr_array((task.nodes, task.nodes), dtype=np.float32)
    return reduce(operator.add, task.relations.values())
