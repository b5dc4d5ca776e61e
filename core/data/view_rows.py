"""Some rows of a view as a view of their own, at a cost that does not grow with the dataset."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Ints, Matrix, to_dense
from graphlabel.core.data.columns import CategoryColumn, Column, NumberColumn, TextColumn
from graphlabel.core.data.dataset import View


def rows_of(view: View, nodes: Ints) -> View:
    return replace(
        view,
        values=view.values[nodes],
        missing=np.flatnonzero(np.isin(nodes, view.missing)),
        columns=tuple(_cells_of(column, nodes) for column in view.columns),
    )


def _cells_of(column: Column, nodes: Ints) -> Column:
    if isinstance(column, NumberColumn):
        return replace(column, values=column.values[nodes])
    if isinstance(column, CategoryColumn):
        return replace(column, codes=column.codes[nodes])
    vectors = None if column.vectors is None else column.vectors[nodes]
    return replace(column, texts=[column.texts[node] for node in nodes.tolist()], vectors=vectors)


def stack_rows(new: Matrix, old: Matrix) -> Matrix:
    """Dense or sparse as `old` is."""
    if isinstance(old, np.ndarray):
        return np.vstack([to_dense(new), old])
    return sparse.vstack([sparse.csr_array(new), old], format="csr")


def stack_views(upper: View, lower: View) -> View:
    """Rows that came as plain vectors have no typed columns, and then the whole has none."""
    return replace(
        upper,
        values=stack_rows(upper.values, lower.values),
        missing=np.r_[upper.missing, upper.values.shape[0] + lower.missing],
        columns=tuple(map(stacked, upper.columns, lower.columns)),
    )


def stacked(upper: Column, lower: Column) -> Column:
    """The categories of `lower` must begin with those of `upper`."""
    match upper, lower:
        case NumberColumn(), NumberColumn():
            return replace(lower, values=np.concatenate([upper.values, lower.values]))
        case CategoryColumn(), CategoryColumn():
            return replace(lower, codes=np.concatenate([upper.codes, lower.codes]))
        case TextColumn(), TextColumn():
            vectors = None
            if upper.vectors is not None and lower.vectors is not None:
                vectors = np.vstack([upper.vectors, lower.vectors])
            return replace(lower, texts=[*upper.texts, *lower.texts], vectors=vectors)
    raise TypeError(f"The two parts of {upper.name} are of different kinds.")
