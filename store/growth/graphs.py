"""A project's graph as it has grown, and its nodes as they are now.

A round after added rows stores a patch on the last whole graph. A new whole one is stored only once
the patch is a large part of it, so months of rounds take the room of a few copies.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
from cachetools import LRUCache
from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, delete, insert, select

from graphlabel.core.data.dataset import Dataset, DatasetShape
from graphlabel.core.data.patches import GraphPatch
from graphlabel.store.datasets import layout
from graphlabel.store.datasets.catalog import DatasetRecord, Datasets
from graphlabel.store.datasets.graph import StoredGraph, patched_graph_id, write_patch
from graphlabel.store.datasets.layout import NewDataset
from graphlabel.store.datasets.nodes import AddedNodes, StoredNodes
from graphlabel.store.datasets.vectors import write_origin
from graphlabel.store.files.folder import new_id
from graphlabel.store.files.storage import Files
from graphlabel.store.growth.batches import Batches, BatchRecord
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.growth_tables import project_graphs
from graphlabel.store.sql.project_tables import projects

_PROJECTS_KEPT = 64
_BATCHES = "batches"


class GrownGraph(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    graph_id: str
    shape: DatasetShape
    batches: int = 0
    whole_batches: int = 0
    """Those that are in its whole graph. The others are in its patch."""

    def as_dataset(self, start: DatasetRecord) -> DatasetRecord:
        """A parent for a dataset that shares this graph."""
        return start.model_copy(update={"graph_id": self.graph_id, "shape": self.shape})


@dataclass(frozen=True)
class NodesNow:
    nodes: StoredNodes
    batches: int


class GrownGraphs:
    def __init__(
        self, database: Database, files: Files, datasets: Datasets, batches: Batches
    ) -> None:
        self._database = database
        self._files = files
        self._datasets = datasets
        self._batches = batches
        self._nodes: LRUCache[tuple[str, str], NodesNow] = LRUCache(_PROJECTS_KEPT)
        self._keeping = Lock()

    def latest(self, project_id: str, dataset_id: str) -> GrownGraph:
        """The starting dataset's own, until one is built."""
        with self._database.read() as connection:
            grown = _find_graph(connection, project_id)
        return grown or GrownGraph.model_validate(self._datasets.get(dataset_id))

    def open(self, graph: GrownGraph) -> StoredGraph:
        return StoredGraph.of(self._files, graph.graph_id)

    def base_of_next(self, graph: GrownGraph) -> StoredGraph:
        """What the batches after `whole_batches` are added to.

        It has a patch only if the project started from the dataset of another project's round.
        """
        stored = self.open(graph)
        return StoredGraph(stored.whole) if graph.batches else stored

    def batches_lacking(
        self, project_id: str, dataset_id: str, of_round: DatasetRecord
    ) -> list[BatchRecord]:
        """Those that may tell a round's model of a node that it does not know."""
        if not of_round.shape.related:
            return self._batches.beyond(project_id, of_round.shape.nodes)
        # A related row can come long before the first node that refers to it.
        if of_round.graph_id == self._datasets.get(dataset_id).graph_id:
            return self._batches.after(project_id, 0)
        own = StoredGraph.of(self._files, of_round.graph_id).own
        return self._batches.after(project_id, own.read_json(_BATCHES))

    def nodes(self, project_id: str, dataset_id: str) -> NodesNow:
        """It reads only the batches that came since this process last looked."""
        graph = self.latest(project_id, dataset_id)
        key = project_id, graph.graph_id
        with self._keeping:
            known = self._nodes.get(key)
        known = known or NodesNow(self.open(graph).nodes(), graph.batches)
        if later := self._batches.after(project_id, known.batches):
            nodes = known.nodes.with_added([self._batches.nodes(batch) for batch in later])
            known = NodesNow(nodes, later[-1].number)
            with self._keeping:
                for outdated in [each for each in self._nodes if each[0] == project_id]:
                    del self._nodes[outdated]
                self._nodes[key] = known
        return known

    def write(
        self,
        earlier: GrownGraph,
        grown: Dataset,
        patch: GraphPatch | None,
        encoding: Mapping[str, Any],
        added: AddedNodes,
        batches: int,
        lookups: Mapping[str, pa.Table],
    ) -> GrownGraph:
        """As `patch`, or whole without one. `added` is all that `base_of_next` lacks.

        `lookups` are those of the patch, or of the whole.
        """
        graph_id = patched_graph_id(earlier.graph_id, new_id()) if patch else new_id()
        stored = StoredGraph.of(self._files, graph_id)
        try:
            if patch:
                write_patch(stored.own, patch, added.cells, encoding, lookups)
            else:
                nodes = self.base_of_next(earlier).nodes().with_added([added])
                attributes = nodes.attributes(np.arange(nodes.count))
                whole = NewDataset(grown, encoding=encoding, attributes=attributes, lookups=lookups)
                layout.write_graph(stored.own, whole)
            write_origin(stored, grown, earlier.graph_id)
            stored.own.write_json(_BATCHES, batches)
        except BaseException:
            stored.own.remove()
            raise
        in_whole = earlier.whole_batches if patch else batches
        return GrownGraph(
            graph_id=graph_id, shape=grown.shape(), batches=batches, whole_batches=in_whole
        )

    def publish(self, project_id: str, graph: GrownGraph) -> GrownGraph:
        """Returns the project's latest graph, which is another if that was built meanwhile."""
        try:
            with self._database.write(exclusive=True) as connection:
                latest = _find_graph(connection, project_id)
                if latest and latest.batches >= graph.batches:
                    return latest
                connection.execute(delete(project_graphs).filter_by(project_id=project_id))
                # A project that has just been deleted takes no row, and its round is refused.
                if connection.scalar(select(projects.c.id).filter_by(id=project_id)):
                    row = {"project_id": project_id, **graph.model_dump()}
                    connection.execute(insert(project_graphs), row)
                return graph
        finally:
            self._datasets.remove_graph_unless_used(graph.graph_id)


def _find_graph(connection: Connection, project_id: str) -> GrownGraph | None:
    row = connection.execute(select(project_graphs).filter_by(project_id=project_id)).first()
    return None if row is None else GrownGraph.model_validate(row)
