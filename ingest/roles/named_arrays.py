"""Which of the named arrays in an .npz or MATLAB file are the views, the edges and the labels."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content import column_names as names
from graphlabel.ingest.content.matrices import edge_table, label_cells
from graphlabel.ingest.content.tables import AnyMatrix, Array, Bundle, Content, Table
from graphlabel.ingest.messages import examples, quote
from graphlabel.ingest.reading import Reading
from graphlabel.ingest.schemas.options import LimitExceededError

_EDGES = r"adj|adjmatrix|adjacency|a|w|network|edges|edgeindex"
_VIEWS = r"(x|attr|attrmatrix|attributes|features?|nodefeatures|feats?|fea|data)\d*"
_LABELS = r"y|labels?|nodelabels|gt|gnd|truth|truelabels?|group"
_SPLITS = {"train": "train", "val": "val(id)?", "test": "test"}


def check_shape(rows: int, columns: int, values: int, reading: Reading) -> None:
    """A few bytes can declare a sparse matrix of any size."""
    reading.limits.check("nodes", rows, reading.file)
    reading.limits.check("values", values, reading.file)
    reading.limits.check("nodes" if rows == columns else "dimensions", columns, reading.file)
    if rows > 100 * values + 100_000:
        raise LimitExceededError(
            "limit_exceeded",
            f"{reading.file} declares {rows:,} rows but holds only {values:,} values. "
            "Correct its shape.",
        )


def interpret(matrices: Mapping[str, AnyMatrix], reading: Reading) -> Content:
    def named(pattern: str) -> list[str]:
        found = [name for name in matrices if re.fullmatch(pattern, names.plain(name))]
        return sorted(found, key=lambda name: (len(name), name))

    def array(name: str) -> Array:
        return Array(f"{reading.file} ({quote(name)})" if name else reading.file, matrices[name])

    if len(matrices) == 1 and (reading.part != "graph" or not named(_VIEWS)):
        return array(next(iter(matrices)))
    edges, views = named(_EDGES)[:1], named(_VIEWS)
    label_name = reading.options.label_column
    labels = [name for name in matrices if name == label_name] or named(_LABELS)[:1]
    if label_name in labels:
        reading.matched.add(("label_column", label_name))
    if not edges and not views:
        raise InvalidInputError(
            "unknown_arrays",
            f"{reading.file} holds the arrays {examples(matrices, 12) or '(none)'}. Name the "
            "features X or attr, the adjacency matrix A or adj, and the labels y or labels.",
        )
    table, splits = None, []
    if labels:
        cells = {"label": label_cells(array(labels[0]))}
        for split, word in _SPLITS.items():
            for name in named(rf"(idx|mask)?{word}(idx|mask|index)?")[:1]:
                cells[f"{split}_mask"] = _mask(array(name), len(cells["label"]))
                splits.append(name)
        table = Table(array(labels[0]).file, cells)
    roles = {"edges": edges, "features": views, "labels": labels, "splits": splits}
    unused = [name for name in matrices if name not in edges + views + labels + splits]
    for role, used in (roles | {"nothing": unused}).items():
        if used:
            reading.note(f"Read {role} from {examples(used, 12)}.")
    reading.limits.check("files", len(views), reading.file)
    nodes = len(table) if table else None
    return Bundle(
        [_nodes_down(array(name), nodes, reading) for name in views],
        _as_edges(array(edges[0]), edges[0]) if edges else None,
        table,
    )


def _as_edges(edges: Array, name: str) -> Array | Table:
    return edge_table(edges) if names.plain(name) == "edgeindex" else edges


def _nodes_down(view: Array, nodes: int | None, reading: Reading) -> Array:
    """MATLAB code often keeps a column for each node."""
    shape = view.values.shape
    if len(shape) != 2 or shape[0] == nodes or shape[1] != nodes:
        return view
    reading.note(f"{view.file} has a column for each node, and was transposed.")
    return Array(view.file, view.values.T)


def _mask(split: Array, nodes: int) -> pa.Array:
    """From a mask, or from a list of rows."""
    values = split.values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        values = values.ravel()
        if len(values) == nodes and np.isin(values, (0, 1)).all():
            return pa.array(values.astype(bool))
        is_from_zero = ".mat" not in split.file.lower()
        if is_from_zero and np.isin(values, np.arange(nodes)).all():
            return pa.array(np.isin(np.arange(nodes), values))
    raise InvalidInputError(
        "invalid_split", f"{split.file} is not one split. Give a mask with an entry for each node."
    )
