"""Whatever a caller holds, as the files of an upload. The service reads them like any others."""

import io
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from graphlabel.client.answers.output import check_not_url
from graphlabel.client.databases.database import as_database
from graphlabel.client.inputs import graphs, values
from graphlabel.client.inputs.labels import holds_lists, labels_part
from graphlabel.client.inputs.row_order import check_row_order
from graphlabel.client.inputs.tables import named_tables
from graphlabel.core.data.from_python.conversion import from_pyg
from graphlabel.core.data.labels import Split
from graphlabel.core.data.tags import split_tags
from graphlabel.core.errors import InvalidInputError

EDGE_COLUMNS = ("source", "target", "weight")
_COLUMNS_BY_POSITION = {"edges": EDGE_COLUMNS, "labels": ("id", "label", "split")}


class File(NamedTuple):
    part: str
    name: str
    content: IO[bytes]


@contextmanager
def upload_of(
    given: Mapping[str, Any], options: Mapping[str, Any] | None
) -> Iterator[tuple[list[File], dict[str, Any]]]:
    """Open, seekable files and their options. `splits` joins `labels`, and `database` `tables`."""
    parts = {part: value for part, value in given.items() if value is not None}
    how = values.plain(options or {})
    if values.is_a(parts.get("graph"), "torch_geometric.data.data", "BaseData"):
        held = _pyg_parts(parts.pop("graph"), with_labels="labels" not in parts)
        parts = held | parts
    if not parts.keys() & {"nodes", "graph"}:
        views = [view for _, view in _named("features", parts.get("features"))]
        check_row_order(views, parts.get("labels"))
    if "labels" in parts or "splits" in parts:
        labels = parts.get("labels")
        parts["labels"] = labels_part(labels, parts.pop("splits", None), how)
        # In a file, the service takes lists of one item each for classes.
        if parts["labels"] is not labels and holds_lists(parts["labels"]):
            how.setdefault("multi_label", True)
    if not parts:
        raise InvalidInputError(
            "empty_dataset",
            "There is no data. Give edges, features, labels, nodes, a graph, tables or a database.",
        )
    with ExitStack() as opened:
        database = parts.pop("database", None)
        files = [
            _file(part, name, content, opened)
            for part, value in parts.items()
            for name, content in _named(part, value)
        ]
        if database is not None:  # Last, so that a fault in the rest costs no wait.
            from graphlabel.client.databases.reading import copy_tables

            folder = opened.enter_context(tempfile.TemporaryDirectory(prefix="graphlabel-"))
            copy = Path(folder, "database.sqlite")
            how = copy_tables(as_database(database), copy, how, is_alone="tables" not in parts)
            files.append(_file("tables", None, copy, opened))
        yield files, how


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


def _named(part: str, value: Any) -> list[tuple[str | None, Any]]:
    """Relations and views may be several: a mapping by name, or a list of whole ones."""
    if part == "tables":
        return named_tables(value)
    if part in ("edges", "features", "files"):
        if _is_by_name(value):
            return [(str(name), each) for name, each in value.items()]
        if isinstance(value, list | tuple) and value and all(map(values.is_whole, value)):
            return [
                (None if values.is_path(each) else f"{part}{number}", each)
                for number, each in enumerate(value, 1)
            ]
    return [(None, value)]


def _is_by_name(value: Any) -> bool:
    """A mapping may instead give each node's features, or its neighbours."""
    # networkx's view of its edges is a mapping too.
    is_mapping = values.is_mapping(value) and not hasattr(value, "data")
    return is_mapping and all(map(_holds_rows, value.values()))


def _holds_rows(value: Any) -> bool:
    if values.is_whole(value) or graphs.has_named_attributes(value) or isinstance(value, Iterator):
        return True
    first = next(iter(value), None) if np.iterable(value) else None
    return np.iterable(first) and not isinstance(first, str)


def _file(part: str, name: str | None, value: Any, opened: ExitStack) -> File:
    if name is not None and not (name.isprintable() and set(name).isdisjoint('/\\"')):
        raise InvalidInputError("invalid_name", f"{name!r} holds a character that no name may.")
    if values.is_path(value):
        check_not_url(value)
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


def _pyg_parts(data: Any, with_labels: bool) -> dict[str, Any]:
    dataset = from_pyg(data)
    labels, separator = dataset.labels, dataset.labels.separator
    parts: dict[str, Any] = {
        "nodes": dataset.node_ids,
        "edges": dict(dataset.relations)
        | {name: graphs.edge_rows_table(rows) for name, rows in dataset.edge_rows.items()},
        "features": {name: view.values for name, view in dataset.views.items()},
    }
    if with_labels:
        parts["labels"] = {
            node: name if name is None or separator is None else split_tags(name, separator)
            for node, name in zip(dataset.node_ids, labels.names(), strict=True)
        }
        splits = (Split(split).name.lower() for split in labels.splits)
        parts["splits"] = dict(zip(dataset.node_ids, splits, strict=True))
    return parts
