"""Datasets from what a Python caller already holds: arrays, or a PyG `Data`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphlabel.core.arrays import Floats, Matrix, Sparse
from graphlabel.core.data.columns import EdgeColumn
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import EdgeRows, build_adjacency, kept_edge_rows
from graphlabel.core.data.from_python.doubts import (
    check_not_rounded,
    index_of,
    unclear_row_order,
    with_their_type,
)
from graphlabel.core.data.from_python.edge_attributes import edge_columns, edge_columns_like
from graphlabel.core.data.from_python.label_values import label_names, lists_if_matrix
from graphlabel.core.data.from_python.pyg import as_array, edge_arguments
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.data.new_nodes import NewEdges, NewNodes
from graphlabel.core.data.view_rows import rows_of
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
    directed: bool = False,
    edge_attributes: Mapping[str, Any] | None = None,
    label_separator: str | None = None,
) -> Dataset:
    """Make a dataset whose nodes are the rows 0 to n - 1.

    Parameters
    ----------
    labels : sequence, mapping or matrix
        A class for each node, or a mapping from row to class. None, NaN and "" mean unlabelled,
        and -1 is a class like any other. Classes become text. For tags, give each labelled node
        a list or a set, which may be empty. Or give a matrix or data frame of 0 and 1 with a column
        for each tag, in which a row of NaN is unlabelled.
    edges : array of shape [m, 2] or scipy sparse matrix, optional
        Pairs of rows, or an adjacency matrix. Without any, a job builds a graph from the
        features.
    weights : array of shape [m], optional
        A weight for each pair in `edges`. None may be negative.
    features : matrix or mapping, optional
        A numpy, scipy or torch matrix with a row for each node, or a mapping from a view's name
        to one.
    splits : sequence or mapping, optional
        "train" (the default), "val" or "test", by node like `labels`.
    node_ids : sequence, optional
        A name for each row.
    directed : bool, default=False
        Whether an edge runs only from its first row to its second. The method `auto` uses the
        direction, and the others see an undirected graph.
    edge_attributes : mapping or data frame, optional
        By name, a value for each pair in `edges`: numbers, booleans, dates, or texts that name
        categories. None and NaN are missing. Only `auto` uses them.
    label_separator : str, optional
        Makes the labels tags, and splits a text such as "red;round". It joins a node's tags in
        results, where the default is "|". A matrix with at most one 1 in each row needs it.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(
    ...     features={"size": [[4.0], [30.0], [5.0]], "sound": [[1, 0], [0, 1], [1, 0]]},
    ...     labels=["cat", "dog", None],
    ...     node_ids=["tom", "rex", "felix"],
    ... )
    >>> dataset.nodes, list(dataset.views), dataset.labels.classes
    (3, ['size', 'sound'], ('cat', 'dog'))
    >>> core.from_arrays(edges=[[0, 1], [1, 2]], labels=[["pet", "cat"], [], None]).labels.names()
    ['cat|pet', '', None]
    """
    views, indexed_labels = _views(features), labels
    labels = lists_if_matrix(labels, are_tags=label_separator is not None)
    sizes = {f"the view {name!r}": view.values.shape[0] for name, view in views.items()}
    for name, values in {"labels": labels, "splits": splits, "node_ids": node_ids}.items():
        if values is not None and not isinstance(values, Mapping):
            sizes[name] = len(values)
    if sparse.issparse(edges):
        if weights is not None:
            raise InvalidInputError("invalid_weight", "A matrix holds its own `weights`.")
        if edge_attributes is not None:
            detail = "`edge_attributes` go with `edges` that are pairs, not with a matrix."
            raise InvalidInputError("invalid_attribute", detail)
        sizes["the adjacency's rows"], sizes["the adjacency's columns"] = edges.shape
        entries = edges.tocoo()
        edges, weights = np.c_[entries.row, entries.col], entries.data
    pairs = _pairs(edges)
    nodes = _agreed_size(sizes, default=int(pairs.max(initial=-1)) + 1)
    ids = _ids(range(nodes) if node_ids is None else node_ids)
    _check_row_order({"labels": indexed_labels, "splits": splits}, features, ids)
    columns = edge_columns(edge_attributes, len(pairs))
    names, separator = label_names(_by_node(labels, nodes), label_separator)
    relations, edge_rows = {}, {}
    if len(pairs):
        relations["edges"] = _adjacency(pairs, weights, nodes)
        if directed or columns:
            edge_rows["edges"] = _edge_rows(pairs, weights, directed, columns)
    return Dataset(
        node_ids=ids,
        views=views,
        relations=relations,
        edge_rows=edge_rows,
        labels=Labels.from_names(
            names,
            np.array([_split(name) for name in _by_node({} if splits is None else splits, nodes)]),
            separator=separator,
        ),
    )


def from_pyg(data: Any) -> Dataset:
    """Make a dataset from a PyTorch Geometric graph.

    Parameters
    ----------
    data : torch_geometric.data.Data
        Its `x`, `y`, `train_mask`, `val_mask` and `test_mask` are read, each if it is there. With
        masks, a node outside them is unlabelled. A node with a negative `y` always is. The edges
        come from `edge_index`, `adj_t` or `adj`, and their weights from `edge_weight`, `weight` or
        that matrix. The graph is directed unless every edge has its reverse. Whatever else has a
        value for each edge is a column. Those of `edge_attr` are `edge_attr_0`, `edge_attr_1`, ….
        A `y` of 0 and 1 in which some row has several 1s marks tags.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import torch
    >>> from torch_geometric.data import Data
    >>> from graphlabel import core
    >>> edge_index, y = torch.tensor([[0, 1], [1, 2]]), torch.tensor([0, -1, 1])
    >>> core.from_pyg(Data(x=torch.eye(3), edge_index=edge_index, y=y)).labels.names()
    ['0', None, '1']
    """

    if hasattr(data, "node_types"):
        detail = "A HeteroData has several kinds of node. Pass `data.to_homogeneous()`."
        raise InvalidInputError("invalid_input", detail)

    def column(name: str) -> Any:
        values = np.asarray(as_array(data[name]))
        if values.size != data.num_nodes:
            raise InvalidInputError("invalid_labels", f"`{name}` must hold one value a node.")
        return values.ravel()

    names = [name for name in ("train", "val", "test") if f"{name}_mask" in data]
    # In this order, a node that is in several masks is kept out of training.
    splits = {int(row): name for name in names for row in np.flatnonzero(column(f"{name}_mask"))}
    y = as_array(getattr(data, "y", None))
    is_wide = getattr(y, "ndim", 0) == 2 and y.shape[0] == data.num_nodes and y.shape[1] > 1
    if is_wide and ((y == 1).sum(1) > 1).any():
        labels = dict(enumerate(lists_if_matrix(y, are_tags=True)))
    else:
        targets = column("y") if "y" in data else np.empty(0)
        labels = {int(row): targets[row] for row in np.flatnonzero(targets >= 0)}
    return from_arrays(
        labels={row: label for row, label in labels.items() if row in splits or not names},
        features=as_array(getattr(data, "x", None)),
        splits=splits,
        node_ids=range(data.num_nodes),
        **edge_arguments(data),
    )


def new_nodes(
    dataset: Dataset,
    *,
    features: Any = None,
    edges: Any = None,
    weights: ArrayLike | None = None,
    node_ids: Sequence[Any] | None = None,
    edge_attributes: Mapping[str, Any] | None = None,
    rescore: Sequence[int] = (),
) -> NewNodes:
    """Describe nodes that a dataset does not have, for `Predictor.predict`.

    The new nodes continue the dataset's rows: if it has n nodes, they are n, n + 1 and so on.

    Parameters
    ----------
    dataset : Dataset
        The dataset that the model was trained on.
    features : matrix or mapping, optional
        A row for each new node in every view of the dataset, in the form that `from_arrays` took.
    edges : array of shape [m, 2], optional
        Pairs of rows, of which one at least is new or rescored. The dataset must have edges.
    weights : array of shape [m], optional
        A weight for each pair in `edges`. None may be negative.
    node_ids : sequence, optional
        A name for each new node, by which warnings refer to it.
    edge_attributes : mapping or data frame, optional
        A value for each pair in `edges`, for any of the dataset's edge attributes.
    rescore : sequence of int, optional
        Rows of the dataset to answer for again, with `edges` beside their own. There then need be
        no new nodes.

    Returns
    -------
    NewNodes

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(features=[[1, 0], [0, 1]], edges=[[0, 1]], labels=["cat", "dog"])
    >>> core.new_nodes(dataset, features=[[1, 0], [1, 1]], edges=[[2, 0], [3, 2]]).node_ids
    ['2', '3']
    """
    views, pairs, old = _views(features), _pairs(edges), dataset.nodes
    known = np.array(rescore, int)
    _check_rows("`rescore`", known, old)
    if len(known) and not views:
        views = {name: rows_of(view, known[:0]) for name, view in dataset.views.items()}
    if _widths(views) != _widths(dataset.views):
        raise InvalidInputError(
            "invalid_features",
            "`features` must have the dataset's views and numbers of columns, "
            f"{_widths(dataset.views)}, not {_widths(views)}.",
        )
    sizes = {f"the view {name!r}": view.values.shape[0] for name, view in views.items()}
    if node_ids is not None:
        sizes["node_ids"] = len(node_ids)
    if ((pairs < old) & ~np.isin(pairs, known)).all(1).any():
        detail = (
            f"Each edge needs a new node, or one to rescore, at one end. New rows start at {old}."
        )
        raise InvalidInputError("invalid_edge", detail)
    nodes = old + _agreed_size(sizes, default=int(pairs.max(initial=old - 1)) + 1 - old)
    if nodes == old and not len(known):
        raise InvalidInputError("invalid_input", "Give the new nodes' features, edges or ids.")
    ids = _ids(range(old, nodes) if node_ids is None else node_ids)
    if not len(pairs):
        return NewNodes(ids, views, {}, rescore=known)
    if len(dataset.relations) != 1:
        detail = f"`edges` need a dataset with one relation, and this has {len(dataset.relations)}."
        raise InvalidInputError("unknown_relation", detail)
    (relation,) = dataset.relations
    adjacency, old_rows = _adjacency(pairs, weights, nodes), dataset.edge_rows.get(relation)
    columns = edge_columns_like(old_rows.columns if old_rows else (), edge_attributes, len(pairs))
    if old_rows is None:
        merged = sparse.tril(adjacency, format="coo")
        added = NewEdges(merged.row, merged.col, merged.data)
        return NewNodes(ids, views, {relation: added}, rescore=known)
    rows = _edge_rows(pairs, weights, old_rows.directed, columns)
    kept = np.ones(len(rows.sources), np.float32) if rows.weights is None else rows.weights
    added = NewEdges(rows.sources, rows.targets, kept, rows.columns)
    return NewNodes(ids, views, {relation: added}, rescore=known)


def _views(features: Any) -> dict[str, View]:
    # One of scipy's formats is a dict too.
    has_names = isinstance(features, Mapping) and not sparse.issparse(features)
    named = features if has_names else {"features": features}
    return {name: View(_matrix(name, each)) for name, each in named.items() if each is not None}


def _widths(views: Mapping[str, View]) -> dict[str, int]:
    return {name: view.values.shape[1] for name, view in views.items()}


def _agreed_size(sizes: Mapping[str, int], default: int) -> int:
    if len(set(sizes.values())) > 1:
        counts = ", ".join(f"{size} in {name}" for name, size in sizes.items())
        raise InvalidInputError("row_count_mismatch", f"The numbers of nodes differ: {counts}.")
    return next(iter(sizes.values()), default)


def _ids(names: Sequence[Any]) -> list[str]:
    for name in with_their_type(names):
        check_not_rounded(name)
    ids = [str(each) for each in names]
    if len(set(ids)) < len(ids):
        raise InvalidInputError("repeated_id", "`node_ids` holds an id twice.")
    return ids


def _check_row_order(columns: Mapping[str, Any], features: Any, ids: list[str]) -> None:
    """Everything goes by position, which is in doubt if an index has the rows in another order."""
    views = features.values() if isinstance(features, Mapping) else [features]
    frames = [index for index in map(index_of, views) if index is not None]
    for name, column in columns.items():
        if (index := index_of(column)) is None:
            continue
        own = list(map(str, index))
        orders = [list(map(str, each)) for each in frames]
        for order in orders or ([ids] if own == ids else [ids, list(map(str, range(len(ids))))]):
            if own != order and set(own) == set(order):
                raise unclear_row_order(f"`{name}`", "the other rows")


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


def _edge_rows(
    pairs: Any, weights: ArrayLike | None, directed: bool, columns: tuple[EdgeColumn, ...]
) -> EdgeRows:
    values = None if weights is None else np.array(weights, np.float32)
    sources, targets = np.array(pairs.T, np.int32, order="C")
    return kept_edge_rows(EdgeRows(sources, targets, values, bool(directed), columns))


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


def _split(name: Any) -> Split:
    if name not in (None, "", "train", "val", "test"):
        raise InvalidInputError("invalid_split", f"The split {name!r} is not train, val or test.")
    return Split[(name or "train").upper()]
