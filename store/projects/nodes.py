"""A project's nodes and their starting labels, without reading the graph for each request.

A node keeps its position for the life of the project, and a job covers the first `job.nodes`.
"""

from graphlabel.core.data.labels import Labels
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.datasets.nodes import StoredNodes
from graphlabel.store.growth.graphs import GrownGraphs
from graphlabel.store.projects.memo import Memo
from graphlabel.store.projects.records import ProjectRecord


class ProjectNodes:
    def __init__(self, datasets: Datasets, graphs: GrownGraphs, memo: Memo) -> None:
        self._datasets = datasets
        self._graphs = graphs
        self._memo = memo

    def of(self, project: ProjectRecord) -> StoredNodes:
        return self._graphs.nodes(project.id, project.dataset_id).nodes

    def starting_labels(self, project: ProjectRecord) -> Labels:
        """Under their first names, and for the first nodes alone if more were added."""
        return self._memo.get(
            ("labels", project.dataset_id),
            lambda: self._datasets.labels(self._datasets.get(project.dataset_id)),
        )
