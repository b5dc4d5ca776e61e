"""A dataset as two folders: its graph, which relabelled datasets share, and its labels.

A manifest that lacks `view_tables`, `edge_rows` or `related` describes a graph that has none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from graphlabel.core.arrays import Matrix, Sparse
from graphlabel.core.data.columns import EdgeColumn
from graphlabel.core.data.dataset import Dataset, RelationShape, View
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import Notice
from graphlabel.store.datasets.column_tables import to_columns, to_table
from graphlabel.store.datasets.related import write_lookups, write_related
from graphlabel.store.files.folder import Folder

GRAPHS = "graphs"
LABELS = "labels"


@dataclass(frozen=True)
class NewDataset:
    """A dataset to store. The store keeps the last four fields without looking inside."""

    dataset: Dataset
    name: str | None = None
    warnings: Sequence[Notice] = ()
    report: Mapping[str, Any] = field(default_factory=dict)
    """How the upload was understood, as JSON."""
    encoding: Mapping[str, Any] = field(default_factory=dict)
    """How raw attributes became features, as JSON."""
    attributes: pa.Table | None = None
    """The raw attributes, a row a node."""
    lookups: Mapping[str, pa.Table] = field(default_factory=dict)
    """What finds the rows of related tables by their keys, and names them."""


def write_graph(folder: Folder, new: NewDataset) -> None:
    dataset = new.dataset
    ids = pa.array(dataset.node_ids, pa.large_string())
    folder.write_table("nodes", pa.table({"node_id": ids}))
    parts = write_parts(folder, dataset.views, dataset.relations, dataset.edge_rows)
    if dataset.related:
        parts["related"] = write_related(folder, dataset.related)
        parts["lookups"] = write_lookups(folder, new.lookups)
    has_attributes = new.attributes is not None and new.attributes.num_columns > 0
    if has_attributes:
        folder.write_parquet("attributes", new.attributes)
    folder.write_json("encoding", dict(new.encoding))
    folder.write_manifest(has_attributes=has_attributes, **parts)


def write_parts(
    folder: Folder,
    views: Mapping[str, View],
    relations: Mapping[str, Sparse],
    edge_rows: Mapping[str, EdgeRows],
) -> dict[str, Any]:
    """Returns their entries in the manifest."""
    # Users' names stay out of paths: files go by position, and the manifest has the names.
    view_tables, row_entries = {}, {}
    for index, (name, view) in enumerate(views.items()):
        folder.write_arrays(f"view-{index}", _pack(view.values) | {"missing": view.missing})
        if view.columns:
            view_tables[name] = _write_view_table(folder, index, view)
    for index, (name, relation) in enumerate(relations.items()):
        folder.write_arrays(f"relation-{index}", _pack(relation))
        if name in edge_rows:
            row_entries[name] = _write_edge_rows(folder, index, edge_rows[name])
    return {
        "views": list(views),
        "relations": list(relations),
        "view_tables": view_tables,
        "edge_rows": row_entries,
    }


def _write_view_table(folder: Folder, index: int, view: View) -> dict[str, Any]:
    """Returns its entry in the manifest."""
    folder.write_parquet(f"view-{index}-columns", to_table(view.columns))
    return {
        kind: {name: (span.start, span.stop) for name, span in spans.items()}
        for kind, spans in (("words", view.words), ("lists", view.lists))
    }


def _write_edge_rows(folder: Folder, index: int, rows: EdgeRows) -> dict[str, Any]:
    """Returns their entry in the manifest."""
    weights = {} if rows.weights is None else {"weights": rows.weights}
    folder.write_arrays(
        f"relation-{index}-rows", {"sources": rows.sources, "targets": rows.targets} | weights
    )
    if rows.columns:
        folder.write_parquet(f"relation-{index}-columns", to_table(rows.columns))
    return {"directed": rows.directed, "has_columns": bool(rows.columns)}


def read_node_ids(folder: Folder) -> list[str]:
    node_ids: list[str] = folder.read_table("nodes")["node_id"].to_pylist()
    return node_ids


def read_views(folder: Folder, *, with_columns: bool) -> dict[str, View]:
    manifest, views = folder.manifest(), {}
    for index, name in enumerate(manifest["views"]):
        arrays = folder.read_arrays(f"view-{index}")
        views[name] = View(_unpack(arrays), arrays["missing"])
        if with_columns and (entry := manifest.get("view_tables", {}).get(name)):
            views[name] = replace(
                views[name],
                columns=to_columns(folder.read_parquet(f"view-{index}-columns")),
                words={column: range(*span) for column, span in entry["words"].items()},
                lists={column: range(*span) for column, span in entry["lists"].items()},
            )
    return views


def read_relations(folder: Folder) -> dict[str, Sparse]:
    return {
        name: _unpack(folder.read_arrays(f"relation-{index}"))
        for index, name in enumerate(folder.manifest()["relations"])
    }


def read_relation_shapes(folder: Folder) -> tuple[RelationShape, ...]:
    return tuple(
        RelationShape(name=name, edges=folder.array_length(f"relation-{index}", "data") // 2)
        for index, name in enumerate(folder.manifest()["relations"])
    )


def read_edge_rows(folder: Folder) -> dict[str, EdgeRows]:
    manifest, edge_rows = folder.manifest(), {}
    for name, entry in manifest.get("edge_rows", {}).items():
        prefix = f"relation-{manifest['relations'].index(name)}"
        arrays = folder.read_arrays(f"{prefix}-rows")
        columns = (
            to_columns(folder.read_parquet(f"{prefix}-columns")) if entry["has_columns"] else ()
        )
        edge_rows[name] = EdgeRows(
            arrays["sources"],
            arrays["targets"],
            arrays.get("weights"),
            entry["directed"],
            cast(tuple[EdgeColumn, ...], columns),
        )
    return edge_rows


def write_labels(folder: Folder, labels: Labels) -> None:
    folder.write_arrays(
        "labels",
        {"targets": labels.targets, "splits": labels.splits, "machine_made": labels.machine_made},
    )
    folder.write_manifest(classes=labels.classes, separator=labels.separator)


def read_labels(folder: Folder) -> Labels:
    manifest, arrays = folder.manifest(), folder.read_arrays("labels")
    return Labels(
        tuple(manifest["classes"]),
        arrays["targets"],
        arrays["splits"],
        arrays["machine_made"],
        manifest.get("separator"),
    )


def _pack(matrix: Matrix) -> dict[str, Any]:
    if isinstance(matrix, sparse.sparray):
        return {part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    return {"dense": matrix}


def _unpack(arrays: Mapping[str, NDArray[Any]]) -> Matrix:
    if "dense" in arrays:
        return arrays["dense"]
    parts = arrays["data"], arrays["indices"], arrays["indptr"]
    return sparse.csr_array(parts, shape=tuple(arrays["shape"].tolist()))
