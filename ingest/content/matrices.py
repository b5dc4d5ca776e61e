"""Matrices as views, as edges and as labels."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, density
from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.numerals import FLOAT32_MAX
from graphlabel.ingest.content.tables import AnyMatrix, Array, Table, by_position
from graphlabel.ingest.messages import count, library_errors
from graphlabel.ingest.reading import Reading

NOT_FINITE = "is infinite or too large. Features must lie within ±3.4e38: correct or clear it."


def numeric(array: Array) -> AnyMatrix:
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


def matrix_features(array: Array, reading: Reading) -> Matrix:
    values = numeric(array)
    reading.limits.check("dimensions", values.shape[1], array.file)
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = values.astype(np.float32, copy=False)
    if not isinstance(matrix, np.ndarray):
        matrix.sum_duplicates()
    entries = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if np.isinf(entries).any():
        at = int(np.isinf(entries).argmax())
        row, column = (
            divmod(at, matrix.shape[1])
            if isinstance(matrix, np.ndarray)
            else (np.searchsorted(matrix.indptr, at, "right") - 1, matrix.indices[at])
        )
        raise InvalidInputError(
            "invalid_feature",
            f"{array.file}, row {row}, column {column} (counted from 0): the value {NOT_FINITE}",
        )
    gaps = np.isnan(entries)
    if gaps.any():
        reading.warn("missing_values", f"filled in {count(int(gaps.sum()), 'missing value')}.")
        np.copyto(entries, usual_values(entries) if entries is matrix else 0, where=gaps)
    return compact(matrix)


def usual_values(values: Floats) -> Floats:
    """For each column, zero if it is mostly zero and otherwise its mean."""
    present = np.count_nonzero(~np.isnan(values), axis=0)
    means = np.nansum(values, axis=0, dtype=np.float64) / np.maximum(present, 1)
    usual: Floats = np.where(2 * (values == 0).sum(axis=0) > present, 0, means)
    return usual


def compact(matrix: Matrix) -> Matrix:
    """Sparse or dense as the values call for, and not as the file happened to hold them."""
    share = density(matrix)
    if isinstance(matrix, np.ndarray):
        return sparse.csr_array(matrix) if share < 0.1 else np.ascontiguousarray(matrix)
    matrix.eliminate_zeros()
    return matrix.toarray() if share > 0.5 else matrix


def neutral_row(matrix: Matrix) -> Floats:
    """What a node without features gets: zero among sparse rows, and otherwise the mean."""
    if not isinstance(matrix, np.ndarray) or density(matrix) < 0.5:
        return np.zeros(matrix.shape[1], np.float32)
    mean: Floats = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    return mean


def place_rows(matrix: Matrix, rows: Ints, nodes: int, like: Matrix) -> View:
    """Row i goes to node `rows[i]`. The other nodes get the neutral row of `like`."""
    if np.array_equal(rows, np.arange(nodes)):
        return View(matrix)
    origins = np.full(nodes, len(rows))
    origins[rows] = np.arange(len(rows))
    missing = np.flatnonzero(origins == len(rows)).astype(np.int32)
    if isinstance(matrix, np.ndarray):
        values = np.empty((nodes, matrix.shape[1]), np.float32)
        values[rows] = matrix
        values[missing] = neutral_row(like) if len(missing) else 0
        return View(values, missing)
    empty = sparse.csr_array((1, matrix.shape[1]), dtype=np.float32)
    return View(sparse.csr_array(sparse.vstack([matrix, empty], "csr")[origins]), missing)


def matrix_edges(array: Array) -> tuple[Ints, Ints, Floats]:
    """The entries of a square matrix."""
    values = numeric(array)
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


def edge_table(array: Array) -> Table:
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


def label_cells(array: Array) -> pa.Array:
    """From a vector of classes, or from one-hot rows."""
    values = array.values
    if isinstance(values, np.ndarray) and values.size == max(values.shape, default=0) > 0:
        return _cells(values.ravel(), array.file)
    if values.ndim == 2 and all(values.shape) and values.dtype.kind in "biuf":
        rows, classes = values.nonzero()
        if len(np.unique(rows)) == len(rows) and values.sum() == len(rows):
            labels = np.full(values.shape[0], -1)
            labels[rows] = classes
            return pa.array(labels, mask=labels < 0)
    raise InvalidInputError(
        "invalid_matrix",
        f"{array.file} has the shape {values.shape}, and does not give one class for each node. "
        "Send a vector of labels, or a table of id and label.",
    )


def _cells(vector: np.ndarray, file: str) -> pa.Array:
    with library_errors(file, "ids or labels"):
        if vector.dtype.kind in "SU":
            return pa.array(vector.astype(str).tolist(), pa.string())
        if vector.dtype.kind not in "biuf":
            raise ValueError(f"it holds {vector.dtype.name}, and not numbers or text")
        return pa.array(vector.astype(np.float32) if vector.dtype == np.float16 else vector)
