import numpy as np
import pytest
from scipy import sparse

from graphlabel import core

FEATURES = np.array([[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.9]])
PETS = {"features": FEATURES, "edges": [[0, 1], [2, 3]], "labels": {0: "cat", 2: "dog"}}


def predict(dataset, method, **new):
    model = core.label(dataset, method).model
    return core.Predictor(dataset, model).predict(core.new_nodes(dataset, **new))


def test_the_heavier_edge_decides():
    dataset = core.from_arrays(**PETS | {"features": None})
    edges = [[4, 0], [2, 4], [5, 0], [5, 2]]

    found = predict(dataset, {"method": "label_propagation"}, edges=edges, weights=[9, 1, 1, 9])

    assert found.labels == ["cat", "dog"]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_features_alone_will_do_in_any_order_of_views(form):
    dataset = core.from_arrays(features={"a": FEATURES, "b": FEATURES}, labels=PETS["labels"])
    rows = form(FEATURES[[3, 1]])

    found = predict(dataset, {"effort": "fast"}, features={"b": rows, "a": rows})

    assert found.labels == ["dog", "cat"]


@pytest.mark.parametrize(
    ("stored", "new", "code"),
    [
        ({}, {"features": None, "edges": [[4, 0]]}, "invalid_features"),
        ({}, {"features": [[1, 0, 0]]}, "invalid_features"),
        ({}, {"features": {"other": [[1, 0]]}}, "invalid_features"),
        ({}, {"node_ids": ["a", "b"]}, "row_count_mismatch"),
        ({}, {"features": np.eye(2), "node_ids": ["a", "a"]}, "repeated_id"),
        ({}, {"edges": [[0, 2]]}, "invalid_edge"),
        ({}, {"edges": [[5, 0]]}, "unknown_id"),
        ({}, {"edges": [[4, -1]]}, "unknown_id"),
        ({}, {"edges": [[4, 0]], "weights": [-1]}, "invalid_weight"),
        ({"edges": None}, {"edges": [[4, 0]]}, "unknown_relation"),
        ({"features": None}, {"features": None}, "invalid_input"),
    ],
)
def test_nodes_that_do_not_fit_the_dataset_are_refused(stored, new, code):
    with pytest.raises(core.InvalidInputError) as refusal:
        core.new_nodes(core.from_arrays(**PETS | stored), **{"features": [[1, 0]]} | new)

    assert refusal.value.code == code
