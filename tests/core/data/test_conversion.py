import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

from graphlabel.core import InvalidInputError, from_arrays, from_pyg
from graphlabel.core.arrays import to_dense

EDGES = [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["007", "NA", ""], ["007", "NA", None]),
        (np.array([12.0, np.nan, 0.5]), ["12", None, "0.5"]),
        (np.array([True, False, True]), ["true", "false", "true"]),
        (torch.tensor([0, 1, 12]), ["0", "1", "12"]),
        ({2: "b", np.int64(0): "a"}, ["a", None, "b"]),
    ],
)
def test_classes_become_text(labels, expected):
    assert from_arrays(edges=EDGES, labels=labels).labels.names() == expected


def test_a_pandas_column_may_have_empty_cells():
    labels = pytest.importorskip("pandas").Series([1, None, 12], dtype="Int64")
    assert from_arrays(edges=EDGES, labels=labels).labels.names() == ["1", None, "12"]


@pytest.mark.parametrize("kind", [np.array, torch.tensor, sparse.csc_matrix, sparse.dok_array])
def test_any_kind_of_matrix_is_a_view(kind):
    values = np.array([[1, 0], [0, 2], [3, 0]])
    found = from_arrays(features=kind(values), labels={}).views["features"].values
    assert found.dtype == np.float32
    np.testing.assert_array_equal(to_dense(found), values)


def test_an_adjacency_matrix_equals_its_edge_list():
    listed = from_arrays(edges=EDGES, weights=[2, 3], labels={}).relations["edges"]
    given = from_arrays(edges=sparse.triu(listed), labels={}).relations["edges"]
    assert given.toarray().tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ({"edges": [[0, 9]]}, "unknown_id", "row 9"),
        ({"edges": [[0, -1]]}, "unknown_id", "row -1"),
        ({"edges": [[0, 1, 1], [1, 2, 0]]}, "invalid_edges", r"\[2, 3\]"),
        ({"edges": [[0.5, 1]]}, "invalid_edges", "whole numbers"),
        ({"edges": [[0, 1], [2]]}, "invalid_edges", "whole numbers"),
        ({"weights": [1, -2]}, "invalid_weight", "-2"),
        ({"weights": [1, np.nan]}, "invalid_weight", "nan"),
        ({"weights": [1]}, "invalid_weight", "one number an edge"),
        ({"weights": ["a", "b"]}, "invalid_weight", "one number an edge"),
        ({"edges": sparse.eye_array(3), "weights": [1] * 3}, "invalid_weight", "its own"),
        ({"features": np.ones((5, 2))}, "row_count_mismatch", "5 in the view 'features'"),
        ({"features": {"size": [[1], [np.inf], [2]]}}, "invalid_features", "'size'"),
        ({"features": [[1], [1e300], [2]]}, "invalid_features", "finite"),
        ({"features": [["a"], ["b"], ["c"]]}, "invalid_features", "numbers"),
        ({"features": [1, 2, 3]}, "invalid_features", "matrix"),
        ({"labels": np.eye(3)}, "invalid_labels", "argmax"),
        ({"labels": {"ann": "a"}}, "unknown_id", "row numbers"),
        ({"labels": {7: "a"}}, "unknown_id", "row 7"),
        ({"splits": {0: "dev"}}, "invalid_split", "'dev'"),
        ({"node_ids": ["x", "y", "x"]}, "repeated_id", "twice"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(arguments, code, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        from_arrays(**{"edges": EDGES, "labels": ["a", None, "b"]} | arguments)
    assert raised.value.code == code


def test_a_pyg_graph_keeps_its_weights_and_masks():
    data = Data(
        x=torch.eye(4).to_sparse(),
        edge_index=torch.tensor([[0, 1], [1, 0]]),
        edge_weight=torch.tensor([2.0, 2.0]),
        y=torch.tensor([[0], [1], [1], [-1]]),
        train_mask=torch.tensor([True, True, False, True]),
        test_mask=torch.tensor([False, True, False, False]),
    )
    dataset = from_pyg(data)
    assert dataset.labels.names() == ["0", "1", None, None]
    assert (dataset.shape().train, dataset.shape().test) == (1, 1)
    assert dataset.relations["edges"].data.tolist() == [2, 2]
    np.testing.assert_array_equal(dataset.views["features"].values.toarray(), np.eye(4))


@pytest.mark.parametrize(
    ("fields", "name"),
    [({"y": torch.eye(3)}, "y"), ({"y": torch.ones(3), "val_mask": torch.eye(3)}, "val_mask")],
)
def test_a_pyg_graph_needs_one_label_and_one_split_a_node(fields, name):
    with pytest.raises(InvalidInputError, match=f"`{name}` must hold one value a node"):
        from_pyg(Data(x=torch.eye(3), **fields))


def test_a_pyg_graph_may_have_no_labels():
    assert from_pyg(Data(x=torch.eye(3))).labels.names() == [None] * 3
