"""Matrices of features: their gaps, their storage, and the order of their rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, Matrix, density
from graphlabel.core.data.dataset import View
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.kinds import Array
from graphlabel.ingest.content.matrices import real_matrix
from graphlabel.ingest.context import FileContext
from graphlabel.ingest.findings import NO_FINDINGS, Findings
from graphlabel.ingest.messages import count

NOT_FINITE = "is infinite or too large. Features must lie within ±3.4e38: correct or clear it."


def matrix_features(array: Array, context: FileContext) -> tuple[Matrix, Findings]:
    """A matrix that the user sent, as finite float32 with its gaps filled."""
    values = real_matrix(array)
    context.limits.check("dimensions", values.shape[1], array.file)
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
    gaps, findings = np.isnan(entries), NO_FINDINGS
    if gaps.any():
        detail = f"filled in {count(int(gaps.sum()), 'missing value')}."
        findings = context.warning("missing_values", detail)
        np.copyto(entries, fill_values(entries) if entries is matrix else 0, where=gaps)
    return dense_or_sparse(matrix), findings


def fill_values(values: Floats) -> Floats:
    """For each column, zero if it is mostly zero and otherwise its mean."""
    present = np.count_nonzero(~np.isnan(values), axis=0)
    means = np.nansum(values, axis=0, dtype=np.float64) / np.maximum(present, 1)
    usual: Floats = np.where(2 * (values == 0).sum(axis=0) > present, 0, means)
    return usual


def dense_or_sparse(matrix: Matrix) -> Matrix:
    """Sparse or dense as the values call for, and not as the file happened to hold them."""
    share = density(matrix)
    if isinstance(matrix, np.ndarray):
        return sparse.csr_array(matrix) if share < 0.1 else np.ascontiguousarray(matrix)
    matrix.eliminate_zeros()
    return matrix.toarray() if share > 0.5 else matrix


def side_by_side(blocks: list[Matrix]) -> Matrix:
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    return sparse.csr_array(sparse.hstack([sparse.csr_array(block) for block in blocks], "csr"))


def neutral_row(matrix: Matrix) -> Floats:
    """What a node without features gets: zero among sparse rows, and otherwise the mean."""
    if not isinstance(matrix, np.ndarray) or density(matrix) < 0.5:
        return np.zeros(matrix.shape[1], np.float32)
    mean: Floats = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    return mean


def place_rows(view: View, rows: Ints, nodes: int, like: Matrix) -> View:
    """Row i goes to node `rows[i]`. The other nodes get the neutral row of `like`."""
    if np.array_equal(rows, np.arange(nodes)):
        return view
    matrix, origins = view.values, np.full(nodes, -1)
    origins[rows] = np.arange(len(rows))
    missing = np.flatnonzero(origins < 0).astype(np.int32)
    if isinstance(matrix, np.ndarray):
        values = np.empty((nodes, matrix.shape[1]), np.float32)
        values[rows] = matrix
        values[missing] = neutral_row(like) if len(missing) else 0
    else:
        empty = sparse.csr_array((1, matrix.shape[1]), dtype=np.float32)
        values = sparse.csr_array(sparse.vstack([matrix, empty], "csr")[origins])
    columns = tuple(column.take(origins) for column in view.columns)
    return replace(view, values=values, missing=missing, columns=columns)
