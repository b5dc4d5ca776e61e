"""A PyG graph's tensors and edges, wherever its transforms have put them."""

from typing import Any

import numpy as np
from scipy import sparse

from graphlabel.core.errors import InvalidInputError

_WEIGHTS = ("edge_weight", "weight", "edge_weights", "weights")
_READ_ELSEWHERE = ("x", "y", "edge_index", "adj_t", "adj")


def as_array(tensor: Any) -> Any:
    """A torch tensor as a numpy or scipy array."""
    if not hasattr(tensor, "detach"):
        return tensor
    # An EdgeIndex is a tensor that numpy cannot read.
    tensor = (tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor).detach().cpu()
    # numpy has no bfloat16.
    tensor = tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    if not _is_sparse(tensor):
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sparse.csr_array((entries.values().numpy(), entries.indices().numpy()), tensor.shape)


def edge_arguments(data: Any) -> dict[str, Any]:
    """The keywords of `from_arrays` that describe the graph's edges."""
    pairs, entries = _pairs_and_entries(data)
    if pairs is None or not len(pairs):
        return {}
    held = {name: as_array(data[name]) for name in data.keys() if _is_by_edge(data, name, pairs)}  # noqa: SIM118
    weights: Any = next((held.pop(name) for name in _WEIGHTS if name in held), None)
    if entries is not None and entries.ndim > 1:
        held.setdefault("edge_attr", entries)
    elif entries is not None and weights is None and (entries != 1).any():
        weights = entries
    if getattr(weights, "shape", ())[1:] == (1,):
        weights = np.ravel(weights)
    columns: dict[str, Any] = {}
    for name in sorted(held):
        columns |= _columns(name, held[name])
    directed = data.is_directed() if "edge_index" in data else _lacks_a_reverse(pairs)
    return {
        "edges": pairs,
        "weights": weights,
        "directed": directed,
        "edge_attributes": columns or None,
    }


def _pairs_and_entries(data: Any) -> tuple[Any, Any]:
    """The edges' ends, and the entries of the adjacency matrix if that is where they were."""
    if "edge_index" in data:
        return as_array(data.edge_index).T, None
    name = next((name for name in ("adj_t", "adj") if name in data), None)
    if name is None:
        return None, None
    matrix = data[name]
    if hasattr(matrix, "coo"):  # A SparseTensor of the package torch_sparse.
        rows, columns, entries = map(as_array, matrix.coo())
    elif _is_sparse(matrix):
        stored = matrix.detach().to_sparse_coo().coalesce()
        (rows, columns), entries = as_array(stored.indices()), as_array(stored.values())
    else:
        dense = as_array(matrix)
        rows, columns = np.nonzero(dense.reshape(*dense.shape[:2], -1).any(2))
        entries = dense[rows, columns]
    return np.c_[columns, rows] if name == "adj_t" else np.c_[rows, columns], entries


def _is_by_edge(data: Any, name: str, pairs: Any) -> bool:
    """Other values, such as those that `from_networkx` copies, are known by their number."""
    shape = getattr(data[name], "shape", None)
    if shape is None and isinstance(data[name], list):
        shape = (len(data[name]),)
    has_one_an_edge = shape is not None and shape[:1] == (len(pairs),)
    if name in ("edge_attr", "edge_weight") and not has_one_an_edge:
        if shape and 0 in shape[1:]:
            return False
        detail = f"`{name}` must hold a value for each of the {len(pairs):,} edges."
        raise InvalidInputError("invalid_attribute" if "attr" in name else "invalid_weight", detail)
    is_for_a_task = name.startswith("edge_label") or name.endswith(("_mask", "_index", "_id"))
    if name in _READ_ELSEWHERE or is_for_a_task:
        return False
    could_be_by_node = len(pairs) == data.num_nodes and not ("edge" in name or name in _WEIGHTS)
    return has_one_an_edge and not could_be_by_node


def _columns(name: str, values: Any) -> dict[str, Any]:
    if isinstance(values, list):
        return {name: values}
    values = values.toarray() if sparse.issparse(values) else values
    if name == "edge_type":  # Numbers that name kinds, and have no order.
        return {name: values.ravel().astype(str)}
    if values.ndim == 1 and name != "edge_attr":
        return {name: values}
    columns = values.reshape(len(values), -1).T if values.size else ()
    return {f"{name}_{index}": column for index, column in enumerate(columns)}


def _lacks_a_reverse(pairs: Any) -> bool:
    return not np.array_equal(np.unique(pairs, axis=0), np.unique(pairs[:, ::-1], axis=0))


def _is_sparse(tensor: Any) -> bool:
    return "sparse" in str(getattr(tensor, "layout", ""))
