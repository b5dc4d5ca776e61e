import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from graphlabel.core.data.dataset import View
from graphlabel.core.features.neighbors import build_graph
from graphlabel.core.specs.methods import MethodSpec

METRICS = ["cosine", "euclidean"]


def graph_of(values, missing=(), **spec):
    if not sparse.issparse(values):
        values = np.asarray(values, np.float32)
    return build_graph(View(values, np.array(missing, np.int32)), MethodSpec(**spec))


def rows(density=1.0, shape=(60, 12), seed=0):
    random = np.random.default_rng(seed)
    return (random.random(shape) * (random.random(shape) < density)).astype(np.float32)


def nearest_weights(distances, count, sigma):
    threshold = np.sort(distances, axis=1)[:, count - 1, None]
    return np.where(distances <= threshold, np.exp(-distances / sigma**2), 0)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("values", [rows(), rows(0.08, (60, 300))], ids=["dense", "sparse"])
def test_edges_are_those_of_the_definition(values, metric):
    distances = cdist(values, values, metric) + np.diag(np.full(len(values), np.inf))
    directed = nearest_weights(distances, 4, 0.8)
    graph = graph_of(values, neighbors=4, metric=metric, sigma=0.8)
    np.testing.assert_allclose(graph.adjacency.toarray(), np.maximum(directed, directed.T), 1e-5)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("values", [rows(), rows(0.08, (60, 300))], ids=["dense", "sparse"])
def test_new_rows_are_linked_by_the_same_rule(values, metric):
    old, new = values[:50], values[50:]
    rule = graph_of(old, neighbors=3, metric=metric).rule
    expected = nearest_weights(cdist(new, old, metric), 3, rule.sigma)
    np.testing.assert_allclose(rule.link(View(new), View(old)).toarray(), expected, 1e-5)


@pytest.mark.parametrize("density", [0.05, 0.3, 1])
def test_storage_does_not_change_a_graph(density):
    values = np.ceil(3 * rows(density, (80, 40)))
    dense, stored_sparsely = graph_of(values), graph_of(sparse.csr_array(values))
    assert dense.rule == stored_sparsely.rule
    assert (dense.adjacency != stored_sparsely.adjacency).nnz == 0


def test_measurements_get_euclidean_distance_and_counts_cosine():
    assert graph_of(rows()).rule.metric == "euclidean"
    assert graph_of(rows(0.2)).rule.metric == "cosine"


@pytest.mark.parametrize(("scale", "shift"), [(2.0**100, 0), (2.0**-100, 0), (1, 4096)])
def test_neither_unit_nor_origin_changes_a_graph(scale, shift):
    values = np.round(rows() * 1024) / 1024
    moved = graph_of(values * scale + shift).adjacency
    np.testing.assert_allclose(moved.toarray(), graph_of(values).adjacency.toarray(), 1e-5)


@pytest.mark.parametrize("metric", METRICS)
def test_missing_and_all_zero_rows_have_no_edges(metric):
    values = rows()
    values[3] = 0
    degrees = np.diff(graph_of(values, missing=[7], metric=metric).adjacency.indptr)
    assert list(np.flatnonzero(degrees < 9)) == [3, 7]
    assert degrees[3] == degrees[7] == 0


@pytest.mark.parametrize("metric", METRICS)
def test_duplicates_are_joined_without_making_hubs(metric):
    adjacency = graph_of(np.ones((500, 3)), metric=metric).adjacency
    assert (adjacency.data == 1).all()
    assert not adjacency.diagonal().any()
    assert 9 <= np.diff(adjacency.indptr).min() <= np.diff(adjacency.indptr).max() < 50


def test_ties_do_not_follow_the_order_of_the_rows():
    sources, targets = graph_of(np.ones((500, 3))).adjacency.nonzero()
    assert np.mean((sources < 250) == (targets < 250)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("nodes", [1, 2, 5])
def test_fewer_rows_than_neighbours_are_all_joined(nodes):
    assert graph_of(rows(shape=(nodes, 3))).adjacency.nnz == nodes * (nodes - 1)


@pytest.mark.parametrize("values", [np.zeros((20, 3)), np.eye(20)], ids=["zeros", "one-hot"])
def test_rows_with_nothing_in_common_are_not_joined(values):
    assert graph_of(values).adjacency.nnz == 0


@pytest.mark.parametrize(("sigma", "weights"), [(1e-300, set()), (1e300, {1})])
def test_an_extreme_sigma_gives_finite_weights(sigma, weights):
    assert set(graph_of(rows(), sigma=sigma).adjacency.data) == weights
