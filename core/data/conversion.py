"""Datasets from what a Python caller already holds: arrays, or a PyG `Data`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix, Sparse
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import build_adjacency
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.errors import InvalidInputError

ByNode = Mapping[int, Any] | Sequence[Any] | np.ndarray[Any, Any]


def from_arrays(
    *,
    labels: ByNode,
    edges: Any = None,
    weights: ArrayLike | None = None,
    features: Any = None,
    splits: ByNode | None = None,
    node_ids: Sequence[Any] | None = None,
) -> Dataset:
    """A dataset whose nodes are the rows 0 to n - 1.

    - `labels`: a class for each node, with None or NaN for none, or a mapping from row to class.
    - `edges`: a scipy sparse adjacency matrix, or an [m, 2] array of rows, with any `weights`.
    - `features`: a numpy or scipy matrix, or a mapping from a view's name to one.
    - `splits`: "train" (the default), "val" or "test", by node like `labels`.
    - `node_ids`: names for the rows.
    """
    # One of scipy's formats is a dict too.
    has_names = isinstance(features, Mapping) and not sparse.issparse(features)
    named = features if has_names else {"features": features}
    views = {name: View(_matrix(name, each)) for name, each in named.items() if each is not None}
    sizes = {f"the view {name!r}": view.values.shape[0] for name, view in views.items()}
    for name, values in {"labels": labels, "splits": splits, "node_ids": node_ids}.items():
        if values is not None and not isinstance(values, Mapping):
            sizes[name] = len(values)
    if sparse.issparse(edges):
        if weights is not None:
            raise InvalidInputError("invalid_weight", "A matrix holds its own `weights`.")
        sizes["the adjacency's rows"], sizes["the adjacency's columns"] = edges.shape
        entries = edges.tocoo()
        edges, weights = np.c_[entries.row, entries.col], entries.data
    pairs = _pairs(edges)
    if len(set(sizes.values())) > 1:
        counts = ", ".join(f"{size} in {name}" for name, size in sizes.items())
        raise InvalidInputError("row_count_mismatch", f"The numbers of nodes differ: {counts}.")
    nodes = next(iter(sizes.values()), int(pairs.max(initial=-1)) + 1)
    ids = [str(each) for each in (range(nodes) if node_ids is None else node_ids)]
    if len(set(ids)) < nodes:
        raise InvalidInputError("repeated_id", "`node_ids` holds an id twice.")
    return Dataset(
        node_ids=ids,
        views=views,
        relations={"edges": _adjacency(pairs, weights, nodes)} if len(pairs) else {},
        labels=Labels.from_names(
            [_class_name(value) for value in _by_node(labels, nodes)],
            np.array([_split(name) for name in _by_node({} if splits is None else splits, nodes)]),
        ),
    )


def from_pyg(data: Any) -> Dataset:
    """Reads `x`, `edge_index`, `edge_weight`, `y` and the train, val and test masks.

    With masks, a node outside them is unlabelled. A negative `y` always is.
    """

    def array(name: str) -> Any:
        tensor = getattr(data, name, None)
        if tensor is None:
            return None
        tensor = tensor.detach().cpu()
        if tensor.is_sparse or tensor.is_sparse_csr:
            entries = tensor.to_sparse_coo().coalesce()
            return sparse.csr_array(
                (entries.values().numpy(), entries.indices().numpy()), tensor.shape
            )
        return tensor.numpy()

    def column(name: str) -> Any:
        values = array(name)
        if values.size != data.num_nodes:
            raise InvalidInputError("invalid_labels", f"`{name}` must hold one value a node.")
        return values.ravel()

    names = [name for name in ("train", "val", "test") if f"{name}_mask" in data]
    # In this order, a node that is in several masks is kept out of training.
    splits = {int(row): name for name in names for row in np.flatnonzero(column(f"{name}_mask"))}
    targets = column("y") if "y" in data else np.empty(0)
    edge_index = array("edge_index")
    labeled = (row for row in np.flatnonzero(targets >= 0) if row in splits or not names)
    return from_arrays(
        labels={int(row): targets[row] for row in labeled},
        edges=None if edge_index is None else edge_index.T,
        weights=array("edge_weight"),
        features=array("x"),
        splits=splits,
        node_ids=range(data.num_nodes),
    )


def _matrix(name: str, values: Any) -> Matrix:
    refusal = InvalidInputError(
        "invalid_features",
        f"The view {name!r} must be a matrix of finite numbers, with a row for each node.",
    )
    if sparse.issparse(values):
        matrix = sparse.csr_array(values, copy=True)
        matrix.data = _numbers(matrix.data, refusal)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        stored = matrix.data
    else:
        stored = matrix = _numbers(values, refusal)
    if matrix.ndim != 2 or not matrix.shape[1] or not np.isfinite(stored).all():
        raise refusal
    return matrix


def _numbers(values: Any, refusal: InvalidInputError) -> Floats:
    try:
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(values, np.float32)
    except (TypeError, ValueError):
        raise refusal from None


def _pairs(edges: Any) -> Any:
    try:
        pairs = np.asarray([] if edges is None else edges)
    except ValueError:  # The rows differ in length.
        pairs = np.asarray(edges, object)
    if pairs.size == 0:
        return np.empty((0, 2), np.int32)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InvalidInputError(
            "invalid_edges",
            "`edges` must be whole numbers of shape [m, 2], or a scipy sparse matrix, "
            f"not {pairs.dtype} of shape {list(pairs.shape)}.",
        )
    return pairs


def _adjacency(pairs: Any, weights: ArrayLike | None, nodes: int) -> Sparse:
    _check_rows("`edges`", pairs, nodes)
    refusal = InvalidInputError("invalid_weight", "`weights` must hold one number an edge.")
    values = None if weights is None else _numbers(weights, refusal)
    if values is not None and values.shape != (len(pairs),):
        raise refusal
    return build_adjacency(pairs[:, 0], pairs[:, 1], values, nodes).matrix


def _check_rows(what: str, rows: Any, nodes: int) -> None:
    outside = rows[(rows < 0) | (rows >= nodes)]
    if outside.size:
        detail = f"{what} names the row {outside[0]}, but the rows are 0 to {nodes - 1}."
        raise InvalidInputError("unknown_id", detail)


def _by_node(values: ByNode, nodes: int) -> list[Any]:
    if not isinstance(values, Mapping):
        # A pandas column has its own marks for an empty cell.
        to_numpy = getattr(values, "to_numpy", None)
        return list(to_numpy(dtype=object, na_value=None) if to_numpy else values)
    if not all(isinstance(row, int | np.integer) for row in values):
        raise InvalidInputError("unknown_id", "A mapping's keys must be row numbers.")
    _check_rows("A label or split", np.array(list(values)), nodes)
    return [values.get(row) for row in range(nodes)]


def _class_name(value: Any) -> str | None:
    if isinstance(value, list | tuple | set) or getattr(value, "shape", None):
        detail = "`labels` must hold one class a node. From one-hot rows, take `argmax(1)`."
        raise InvalidInputError("invalid_labels", detail)
    if hasattr(value, "item") and not isinstance(value, np.generic):  # An entry of a tensor.
        value = value.item()
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        number = float(value)
        return None if np.isnan(number) else str(int(value) if number.is_integer() else value)
    return None if value is None or value == "" else str(value)


def _split(name: Any) -> Split:
    if name not in (None, "", "train", "val", "test"):
        raise InvalidInputError("invalid_split", f"The split {name!r} is not train, val or test.")
    return Split[(name or "train").upper()]
