import numpy as np

from graphlabel.core import from_arrays, label
from graphlabel.core.data.edges import normalize_adjacency

SPEC = {"method": "label_propagation"}


def path(nodes):
    return np.c_[np.arange(nodes - 1), np.arange(1, nodes)]


def test_probabilities_are_personalised_pagerank_with_classes_of_equal_mass():
    dataset = from_arrays(edges=path(5), labels=["a", "a", None, None, "b"])
    step = 0.9 * normalize_adjacency(dataset.relations["edges"], self_loops=True).toarray()
    mass = seeds = np.array([[1, 0], [1, 0], [0, 0], [0, 0], [0, 1]])
    for _ in range(30):
        mass = step @ mass + 0.1 * seeds
    mass /= mass.sum(0)
    found = label(dataset, SPEC, device="cpu").probabilities
    np.testing.assert_allclose(found, mass / mass.sum(1, keepdims=True), 1e-5)


def test_labels_reach_the_middle_of_a_long_path():
    result = label(from_arrays(edges=path(200), labels={0: "a", 199: "b"}), SPEC, device="cpu")
    assert result.labels == ["a"] * 100 + ["b"] * 100
    assert not result.warnings


def test_an_unreached_node_gets_the_commonest_class_and_is_never_pseudo_labelled():
    dataset = from_arrays(edges=path(4), labels=["a", None, "b", "b", None])
    result = label(dataset, SPEC | {"alpha": 1}, device="cpu")
    assert (result.labels[4], result.expansion.nodes.tolist()) == ("b", [1])
    assert [notice.code for notice in result.warnings] == ["unreached_nodes"]
