from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from graphlabel.core import from_arrays, label
from graphlabel.core.data.dataset import View
from graphlabel.core.data.task import Task
from graphlabel.core.features.joining import joined_features, joined_graph
from graphlabel.core.specs.methods import MethodSpec

CLASSES = np.arange(60) % 2


def dataset(**more):
    random = np.random.default_rng(0)
    sizes = 1e6 * (8 * CLASSES[:, None] + random.standard_normal((60, 3)))
    words = sparse.csr_array(np.eye(8)[4 * CLASSES + random.integers(4, size=60)])
    return from_arrays(features={"sizes": sizes, "words": words}, labels={0: 0, 1: 1}, **more)


def test_views_stand_side_by_side_with_measurements_standardised():
    features = joined_features(Task.of(dataset()), MethodSpec()).toarray()
    np.testing.assert_allclose(features[:, :3].std(0), 1, 1e-5)
    np.testing.assert_array_equal(features[:, 3:], dataset().views["words"].values.toarray())


def test_uploaded_edges_are_the_graph():
    assert joined_graph(Task.of(dataset(edges=[[0, 1]])), MethodSpec()).nnz == 2


@pytest.mark.parametrize("normalize", ["auto", "none"])
def test_a_node_missing_from_one_view_is_joined_by_the_others(normalize):
    task = Task.of(dataset())
    views = {name: View(view.values, np.array([4])) for name, view in task.views.items()}
    views["sizes"] = View(views["sizes"].values, np.array([4, 5]))
    graph = joined_graph(replace(task, views=views), MethodSpec(normalize=normalize))
    assert graph[[4]].nnz == 0
    assert set(CLASSES[graph[[5]].indices]) == {CLASSES[5]}


@pytest.mark.parametrize(
    "spec", [{"method": "label_propagation"}, {"method": "rank_self_training", "runs": 1}]
)
def test_graph_methods_label_a_dataset_without_edges(spec):
    np.testing.assert_array_equal(label(dataset(), spec, device="cpu").targets, CLASSES)
