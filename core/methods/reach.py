"""Which nodes the data says anything about."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from graphlabel.core.arrays import Bools, Ints, Sparse
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice
from graphlabel.core.features.joining import summed_relations


class Reach:
    def __init__(
        self, task: Task, adjacency: Sparse | None = None, edges_describe: bool = False
    ) -> None:
        """`adjacency` is the graph that the method used, if that is not the uploaded one.

        With `edges_describe`, the method learns from a node's own edges as it does from features.
        """
        self._task = task
        self._described: Bools = np.zeros(task.nodes, bool)
        for view in task.views.values():
            self._described |= view.described()
        for edges in task.relations.values() if edges_describe else ():
            self._described |= np.diff(edges.indptr) > 0
        self._components: Ints = np.zeros(task.nodes, np.int32)
        if not self._described.all() and (adjacency is not None or task.relations):
            graph = summed_relations(task) if adjacency is None else adjacency
            # The graph is symmetric, and "strong" spares a transposed copy of it.
            _, self._components = connected_components(graph, connection="strong")

    def _labels_in_component(self, labeled: Bools) -> Ints:
        counts = np.bincount(self._components[labeled], minlength=self._task.nodes)
        return counts[self._components]

    def known(self) -> Bools:
        """The nodes with features, or with a path to a label."""
        return self._described | (self._labels_in_component(self._task.train != UNLABELED) > 0)

    def known_without_own_label(self) -> Bools:
        return self._described | (self._labels_in_component(self._task.given) > self._task.given)


def unreached_warnings(known: Bools) -> list[Notice]:
    if known.all():
        return []
    detail = (
        f"{np.count_nonzero(~known):,} of the nodes have no features and no path to a label, "
        "so their labels are guesses. Label one in each component."
    )
    return [Notice(code="unreached_nodes", detail=detail)]
