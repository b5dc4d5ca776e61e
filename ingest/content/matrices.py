"""Matrices as numbers, as edges and as labels."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.tags import marked_columns
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import AnyMatrix, Array
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.tables import Table, by_position
from graphlabel.ingest.messages import library_errors


def real_matrix(array: Array) -> AnyMatrix:
    """Real numbers in rows and columns."""
    values = array.values
    if values.dtype.kind not in "biuf" or values.ndim not in (1, 2) or 0 in values.shape:
        raise InvalidInputError(
            "invalid_matrix",
            f"{array.file} holds {values.dtype.name} in the shape {values.shape}. "
            "Send real numbers, with a row for each node.",
        )
    if isinstance(values, np.ndarray):
        return values.reshape(len(values), -1)
    return sparse.csr_array(values)


def matrix_edges(array: Array) -> tuple[Ints, Ints, Floats]:
    """The entries of a square matrix."""
    values = real_matrix(array)
    if values.dtype == np.float16 or values.dtype.itemsize > 8:
        with np.errstate(over="ignore"):
            values = values.astype(np.float64)
    entries = sparse.coo_array(values)
    weights = entries.data.astype(np.float64)
    faulty = ~((weights >= 0) & (weights <= FLOAT32_MAX))
    if faulty.any():
        at = faulty.argmax()
        raise InvalidInputError(
            "invalid_weight",
            f"{array.file}, row {entries.row[at]}, column {entries.col[at]} (counted from 0): "
            f"the weight is {weights[at]:g}. Weights must be finite and not negative.",
        )
    return entries.row, entries.col, weights


def is_adjacency(array: Array) -> bool:
    shape = array.values.shape
    return len(shape) == 2 and shape[0] == shape[1] and array.values.dtype.kind in "biuf"


def edge_table_from(array: Array) -> Table:
    """An array of pairs, with or without weights, or PyG's `edge_index`."""
    values = array.values
    if isinstance(values, np.ndarray) and values.ndim == 2:
        rows = values if values.shape[1] in (2, 3) and values.shape[0] != 2 else values.T
        if rows.shape[1] in (2, 3):
            columns = by_position(_cells(column, array.file) for column in rows.T)
            return Table(array.file, columns, header=False, row_noun="edge")
    raise InvalidInputError(
        "invalid_matrix",
        f"{array.file} has the shape {values.shape}. Edges are a square adjacency matrix, "
        "or rows of source, target and optional weight.",
    )


def label_cells_from(array: Array, *, are_tags: bool = False) -> pa.Array:
    """From a vector of classes, from one-hot rows, or from rows of 0 and 1 that mark tags."""
    values = array.values
    if isinstance(values, np.ndarray) and values.size == max(values.shape, default=0) > 0:
        return _cells(values.ravel(), array.file)
    if values.ndim == 2 and all(values.shape) and values.dtype.kind in "biuf":
        rows, classes = values.nonzero()
        if not are_tags and len(np.unique(rows)) == len(rows) and values.sum() == len(rows):
            labels = np.full(values.shape[0], -1)
            labels[rows] = classes
            return pa.array(labels, mask=labels < 0)
        marked = marked_columns(values)
        if marked is not None and (are_tags or any(len(row or ()) > 1 for row in marked)):
            return pa.array(marked, pa.list_(pa.int32()))
    raise InvalidInputError(
        "invalid_matrix",
        f"{array.file} has the shape {values.shape}, and does not give one class for each node. "
        "Send a vector of labels, rows of 0 and 1 for tags, or a table of id and label.",
    )


def _cells(vector: np.ndarray, file: str) -> pa.Array:
    with library_errors(file, "ids or labels"):
        if vector.dtype.kind in "SU":
            return pa.array(vector.astype(str).tolist(), pa.string())
        if vector.dtype.kind not in "biuf":
            raise ValueError(f"it holds {vector.dtype.name}, and not numbers or text")
        return pa.array(vector.astype(np.float32) if vector.dtype == np.float16 else vector)
