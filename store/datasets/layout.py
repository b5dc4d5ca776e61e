"""A dataset as two folders: its graph, which relabelled datasets share, and its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import Notice
from graphlabel.store.files.folder import Folder

GRAPHS = "graphs"
LABELS = "labels"


@dataclass(frozen=True)
class NewDataset:
    """A dataset to store. The store keeps the last three fields without looking inside."""

    dataset: Dataset
    name: str | None = None
    warnings: Sequence[Notice] = ()
    report: Mapping[str, Any] = field(default_factory=dict)
    """How the upload was understood, as JSON."""
    encoding: Mapping[str, Any] = field(default_factory=dict)
    """How raw attributes became features, as JSON."""
    attributes: pa.Table | None = None
    """The raw attributes, a row a node."""


def write_graph(folder: Folder, new: NewDataset) -> None:
    dataset = new.dataset
    ids = pa.array(dataset.node_ids, pa.large_string())
    folder.write_table("nodes", pa.table({"node_id": ids}))
    # Users' names stay out of paths: files go by position, and the manifest has the names.
    for index, view in enumerate(dataset.views.values()):
        folder.write_arrays(f"view-{index}", _pack(view.values) | {"missing": view.missing})
    for index, relation in enumerate(dataset.relations.values()):
        folder.write_arrays(f"relation-{index}", _pack(relation))
    has_attributes = new.attributes is not None and new.attributes.num_columns > 0
    if has_attributes:
        folder.write_parquet("attributes", new.attributes)
    folder.write_json("encoding", dict(new.encoding))
    folder.write_manifest(
        views=list(dataset.views), relations=list(dataset.relations), has_attributes=has_attributes
    )


def read_node_ids(folder: Folder) -> list[str]:
    node_ids: list[str] = folder.read_table("nodes")["node_id"].to_pylist()
    return node_ids


def read_views(folder: Folder) -> dict[str, View]:
    names = folder.manifest()["views"]
    stored = {name: folder.read_arrays(f"view-{index}") for index, name in enumerate(names)}
    return {name: View(_unpack(arrays), arrays["missing"]) for name, arrays in stored.items()}


def read_relations(folder: Folder) -> dict[str, Sparse]:
    return {
        name: _unpack(folder.read_arrays(f"relation-{index}"))
        for index, name in enumerate(folder.manifest()["relations"])
    }


def write_labels(folder: Folder, labels: Labels) -> None:
    folder.write_arrays(
        "labels",
        {"targets": labels.targets, "splits": labels.splits, "machine_made": labels.machine_made},
    )
    folder.write_manifest(classes=labels.classes)


def read_labels(folder: Folder) -> Labels:
    return Labels(tuple(folder.manifest()["classes"]), **folder.read_arrays("labels"))


def _pack(matrix: Matrix) -> dict[str, Any]:
    if isinstance(matrix, sparse.sparray):
        return {part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    return {"dense": matrix}


def _unpack(arrays: Mapping[str, NDArray[Any]]) -> Matrix:
    if "dense" in arrays:
        return arrays["dense"]
    parts = arrays["data"], arrays["indices"], arrays["indptr"]
    return sparse.csr_array(parts, shape=tuple(arrays["shape"].tolist()))
