"""Whatever a caller holds, as the files of an upload. The service reads them like any others."""

import io
import json
import os
import tempfile
from collections.abc import ItemsView, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from graphlabel.client.answers.records import Record
from graphlabel.client.answers.rows import Rows
from graphlabel.client.inputs import graphs, values
from graphlabel.client.inputs.row_order import check_row_order
from graphlabel.core.data.from_python.conversion import from_pyg
from graphlabel.core.data.labels import Split
from graphlabel.core.errors import InvalidInputError

EDGE_COLUMNS = ("source", "target", "weight")
_COLUMNS_BY_POSITION = {"edges": EDGE_COLUMNS, "labels": ("id", "label", "split")}


class File(NamedTuple):
    part: str
    name: str
    content: IO[bytes]


@contextmanager
def files_of(**given: Any) -> Iterator[list[File]]:
    """Open, seekable files for the parts of an upload, and for `splits`."""
    parts = {part: value for part, value in given.items() if value is not None}
    if values.is_a(parts.get("graph"), "torch_geometric.data.data", "BaseData"):
        held = _pyg_parts(parts.pop("graph"), with_labels="labels" not in parts)
        parts = held | parts
    if not parts.keys() & {"nodes", "graph"}:
        views = [view for _, view in _named("features", parts.get("features"))]
        check_row_order(views, parts.get("labels"))
    if "labels" in parts or "splits" in parts:
        parts["labels"] = _labels(parts.get("labels"), parts.pop("splits", None))
    if not parts:
        raise InvalidInputError(
            "empty_dataset", "There is no data. Give edges, features, labels, nodes or a graph."
        )
    with ExitStack() as opened:
        yield [
            _file(part, name, content, opened)
            for part, value in parts.items()
            for name, content in _named(part, value)
        ]


def edge_table(edges: Any) -> pa.Table:
    """From rows of source, target, and optionally a weight or a mapping of attributes."""
    rows = [_edge_cells(edge) for edge in graphs.without_edge_keys(edges)]
    for number, row in enumerate(rows):
        if len(row) not in (2, 3):
            raise InvalidInputError(
                "invalid_edges",
                f"edges[{number}] must be (source, target) or (source, target, weight).",
            )
    # networkx gives an edge's attributes in place of a weight.
    thirds = [(*row, None)[2] for row in rows]
    weights = [each.get("weight") if isinstance(each, Mapping) else each for each in thirds]
    table = {
        end: values.name_column(row[at] for row in rows) for at, end in enumerate(EDGE_COLUMNS[:2])
    }
    table["weight"] = values.text_column(weights)
    names = {name: None for each in thirds if isinstance(each, Mapping) for name in each}
    for name in names:
        if name not in EDGE_COLUMNS:
            cells = (each.get(name) if isinstance(each, Mapping) else None for each in thirds)
            table[str(name)] = values.cell_column(cells)
    return pa.table(table)


def _edge_cells(edge: Any) -> tuple[Any, ...]:
    if isinstance(edge, Mapping):
        ends = [edge[name] for name in EDGE_COLUMNS[:2] if name in edge]
        others = {name: value for name, value in edge.items() if name != "attributes"}
        return (*ends, {**others, **(edge.get("attributes") or {})}) if len(ends) == 2 else ()
    return tuple(edge) if np.iterable(edge) and not isinstance(edge, str) else ()


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _named(part: str, value: Any) -> list[tuple[str | None, Any]]:
    """Relations and views may be several: a mapping by name, or a list of whole ones."""
    if part in ("edges", "features", "files"):
        if _is_by_name(value):
            return [(str(name), each) for name, each in value.items()]
        if isinstance(value, list | tuple) and value and all(map(_is_whole, value)):
            return [
                (None if _is_path(each) else f"{part}{number}", each)
                for number, each in enumerate(value, 1)
            ]
    return [(None, value)]


def _is_by_name(value: Any) -> bool:
    """A mapping may instead give each node's features, or its neighbours."""
    # networkx's view of its edges is a mapping too.
    is_mapping = values.is_mapping(value) and not hasattr(value, "data")
    return is_mapping and all(map(_holds_rows, value.values()))


def _holds_rows(value: Any) -> bool:
    if _is_whole(value) or graphs.has_named_attributes(value) or isinstance(value, Iterator):
        return True
    first = next(iter(value), None) if np.iterable(value) else None
    return np.iterable(first) and not isinstance(first, str)


def _is_whole(value: Any) -> bool:
    return _is_path(value) or hasattr(value, "read") or len(getattr(value, "shape", ())) == 2


def _file(part: str, name: str | None, value: Any, opened: ExitStack) -> File:
    if name is not None and not (name.isprintable() and set(name).isdisjoint('/\\"')):
        raise InvalidInputError("invalid_name", f"{name!r} holds a character that no name may.")
    if _is_path(value):
        path = Path(value).expanduser()
        content: IO[bytes] = opened.enter_context(path.open("rb"))
        if not content.seekable():  # A pipe, which a retry could not read again.
            content = io.BytesIO(content.read())
        filename = path.name if name is None else name + (path.suffix or ".data")
        return File(part, filename.encode(errors="replace").decode(), content)
    if hasattr(value, "read"):
        data = value.read()
        content = io.BytesIO(data.encode() if isinstance(data, str) else data)
        return File(part, f"{name or part}.data", content)
    content = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    extension = _write(_sendable(part, value), content)
    content.flush()
    return File(part, f"{name or part}.{extension}", content)


def _sendable(part: str, value: Any) -> Any:
    """A table, a matrix, or JSON: records, or a graph in node-link form."""
    value = values.without_torch(value)
    if part in ("graph", "edges") and graphs.has_named_attributes(value):
        return graphs.node_link(value)
    if values.is_frame(value):
        return (
            edge_frame(value)
            if part == "edges"
            else _titled(values.frame_table(value), _COLUMNS_BY_POSITION.get(part, ()))
        )
    if part == "graph" or not np.iterable(value):
        raise InvalidInputError(
            "invalid_input",
            f"`{part}` cannot be a {type(value).__name__}. `graph` takes a path, a PyG Data, "
            "or a graph of networkx or igraph. The other parts take paths, data frames or arrays.",
        )
    if values.is_list_of(value, Mapping):
        return values.plain(value)
    if isinstance(value, dict) and not sparse.issparse(value):
        return _keyed_by_id(part, value)
    if part == "nodes":
        return pa.table({"id": values.name_column(value)})
    is_numbers = sparse.issparse(value) or (
        isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    )
    if part == "edges" and not is_numbers:
        return edge_table(value)
    return values.matrix(value, f"`{part}`")


def _keyed_by_id(part: str, by_id: dict[Any, Any]) -> Any:
    if part == "edges":
        if not all(map(np.iterable, by_id.values())):
            raise InvalidInputError("invalid_edges", "Map each id to a list of its neighbours.")
        return edge_table(graphs.neighbor_edges(by_id))
    records = (row if isinstance(row, Mapping) else {"features": row} for row in by_id.values())
    return [
        values.plain(record) | {"id": values.name_text(node)}
        for node, record in zip(by_id, records, strict=True)
    ]


def edge_frame(frame: Any) -> pa.Table:
    table = values.frame_table(frame)
    # Filtering leaves gaps in pandas' row numbers, and that does not make them ids.
    if table.column_names[:3] == ["index", "0", "1"] and table.num_columns <= 4:
        table = table.drop_columns("index")
    return _titled(table, EDGE_COLUMNS)


def _titled(table: pa.Table, titles: tuple[str, ...]) -> pa.Table:
    """A frame that was made from rows has numbers for titles."""
    if table.column_names in (["0", "1"], ["0", "1", "2"]) and titles:
        return table.rename_columns(titles[: table.num_columns])
    return table


def _write(content: Any, file: IO[bytes]) -> str:
    if isinstance(content, pa.Table):
        pq.write_table(content, file)
        return "parquet"
    if isinstance(content, dict | list):
        file.write(json.dumps(content).encode())
        return "json"
    if sparse.issparse(content):
        sparse.save_npz(file, content, compressed=False)
        return "npz"
    np.save(file, content, allow_pickle=False)
    return "npy"


def _labels(labels: Any, splits: Any) -> Any:
    """Labels by id or by position, as one table with their splits."""
    labels = values.without_torch(labels)
    if isinstance(labels, Iterator | ItemsView) and not _is_whole(labels):
        labels = list(labels)
    if isinstance(labels, Rows):
        labels = labels.to_arrow()
    if values.is_list_of(labels, Record):
        labels = [row.model_dump(exclude={"probabilities", "attributes"}) for row in labels]
    if values.is_list_of(labels, tuple | list):
        if any(len(pair) != 2 for pair in labels):
            raise InvalidInputError("invalid_labels", "Rows of `labels` must be (id, label).")
        columns = map(values.name_column, zip(*labels, strict=True))
        labels = pa.table(list(columns), names=["id", "label"])
    if _is_whole(labels) or values.is_list_of(labels, Mapping) or not np.iterable(labels):
        if splits is not None:
            raise InvalidInputError(
                "invalid_input",
                "`splits` goes with `labels` that are a mapping or a list. In a table of labels, "
                "add a column named split.",
            )
        return labels
    ids, cells = _by_node(labels)
    table = {"label": cells} if ids is None else {"id": ids, "label": cells}
    if splits is not None:
        split_ids, split_cells = _by_node(splits)
        if ids is not None and split_ids is not None:
            if pc.index_in(split_ids, ids).null_count:
                raise InvalidInputError("unknown_id", "`splits` has an id that `labels` lacks.")
            split_cells = split_cells.take(pc.index_in(ids, split_ids))
        elif ids is not None or split_ids is not None or len(split_cells) != len(cells):
            raise InvalidInputError(
                "row_count_mismatch",
                "`labels` and `splits` must both be mappings, or lists of the same length.",
            )
        table["split"] = split_cells
    return pa.table(table)


def _by_node(column: Any) -> tuple[pa.Array | None, pa.Array]:
    """The ids, unless the values go by position, and the values."""
    if isinstance(column, Mapping):
        return values.name_column(column.keys()), values.name_column(column.values())
    if values.is_a(column, "pandas", "Series") and not values.counts_rows(column.index):
        return values.name_column(column.index), values.name_column(column)
    return None, values.name_column(column)


def _pyg_parts(data: Any, with_labels: bool) -> dict[str, Any]:
    dataset = from_pyg(data)
    labels = dataset.labels
    parts: dict[str, Any] = {
        "nodes": dataset.node_ids,
        "edges": dict(dataset.relations)
        | {name: graphs.edge_rows_table(rows) for name, rows in dataset.edge_rows.items()},
        "features": {name: view.values for name, view in dataset.views.items()},
    }
    if with_labels:
        parts["labels"] = labels.names()
        parts["splits"] = [Split(split).name.lower() for split in labels.splits]
    return parts
