"""A stored graph: a whole one, or a patch on a whole one, which then needs both folders.

A patch has the files of a whole graph, for its own rows alone. Its graph's id is `whole+patch`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints, Sparse
from graphlabel.core.data import patches
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.patches import GraphPatch, ViewPatch
from graphlabel.core.data.related import RelatedTables
from graphlabel.store.datasets import layout
from graphlabel.store.datasets.layout import GRAPHS
from graphlabel.store.datasets.nodes import AddedNodes, StoredNodes, graph_nodes, patch_nodes
from graphlabel.store.datasets.related import (
    read_lookups,
    read_related,
    read_related_patch,
    write_lookups,
    write_related_patch,
)
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.storage import Files

_JOINT = "+"


def folders_of(graph_id: str) -> list[str]:
    return graph_id.split(_JOINT)


def patched_graph_id(graph_id: str, patch_name: str) -> str:
    """Of a new patch on the same whole graph."""
    return f"{folders_of(graph_id)[0]}{_JOINT}{patch_name}"


@dataclass(frozen=True)
class StoredGraph:
    whole: Folder
    patch: Folder | None = None

    @classmethod
    def of(cls, files: Files, graph_id: str) -> Self:
        return cls(*(Folder(files, f"{GRAPHS}/{name}") for name in folders_of(graph_id)))

    @property
    def own(self) -> Folder:
        """The folder that was written for this graph."""
        return self.patch or self.whole

    def load(self, labels: Labels) -> Dataset:
        views, relations = self.views(with_columns=True), self.relations()
        return Dataset(self.node_ids(), views, relations, labels, self.edge_rows(), self.related())

    def node_ids(self) -> list[str]:
        added = AddedNodes.read_ids(self.patch).to_pylist() if self.patch else []
        return [*layout.read_node_ids(self.whole), *added]

    def nodes(self) -> StoredNodes:
        return StoredNodes(graph_nodes(self.whole), patch_nodes(self.patch))

    def views(self, *, with_columns: bool) -> dict[str, View]:
        views = layout.read_views(self.whole, with_columns=with_columns)
        if not self.patch:
            return views
        rows, places = (
            layout.read_views(self.patch, with_columns=with_columns),
            self.patch.read_arrays("places"),
        )
        changes = {
            name: ViewPatch(places[f"nodes-{index}"], view, places[f"features-{index}"])
            for index, (name, view) in enumerate(rows.items())
        }
        return patches.patched_views(views, changes)

    def relations(self) -> dict[str, Sparse]:
        relations = layout.read_relations(self.whole)
        if not self.patch:
            return relations
        return patches.patched_relations(relations, layout.read_relations(self.patch))

    def edge_rows(self) -> dict[str, EdgeRows]:
        more = layout.read_edge_rows(self.patch) if self.patch else {}
        return patches.patched_edge_rows(layout.read_edge_rows(self.whole), more)

    def related(self) -> RelatedTables | None:
        related = read_related(self.whole)
        if not related or not self.patch:
            return related
        new_nodes = len(AddedNodes.read_ids(self.patch))
        return patches.patched_related(related, read_related_patch(self.patch), new_nodes)

    def lookups(self) -> list[dict[str, pa.Table]]:
        """Those of the whole graph, and then those of the patch."""
        return [read_lookups(folder) for folder in (self.whole, self.patch) if folder]

    def encoding(self) -> dict[str, Any]:
        return dict(self.own.read_json("encoding"))

    def patched_nodes(self) -> Ints:
        """In rising order, the nodes that have a row in the patch."""
        nodes: Ints = self.own.read_arrays("places")["nodes"]
        return nodes


def write_patch(
    folder: Folder,
    patch: GraphPatch,
    cells: pa.Table,
    encoding: Mapping[str, Any],
    lookups: Mapping[str, pa.Table],
) -> None:
    """`cells` are the attributes, as `AddedNodes` holds them."""
    AddedNodes(pa.array(patch.node_ids, pa.large_string()), cells).write(folder)
    places: dict[str, Ints] = {"nodes": np.empty(0, np.int64)}
    for index, view in enumerate(patch.views.values()):
        places |= {f"nodes-{index}": view.nodes, f"features-{index}": view.old_features}
        places["nodes"] = np.union1d(places["nodes"], view.nodes)
    folder.write_arrays("places", places)
    folder.write_json("encoding", dict(encoding))
    rows = {name: view.rows for name, view in patch.views.items()}
    parts = layout.write_parts(folder, rows, patch.relations, patch.edge_rows)
    if encoding.get("related"):
        parts["related"] = write_related_patch(folder, patch.related)
        parts["lookups"] = write_lookups(folder, lookups)
    folder.write_manifest(**parts)
