from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree

from graphlabel.core import embed, from_arrays
from graphlabel.core.results import embedding
from tests.support.graphs import CLASSES, planted_dataset

NODES = 90
TRUTH = np.arange(NODES) % CLASSES


def share_beside_own_class(layout):
    nearest = KDTree(layout.points).query(layout.points, 2)[1][:, 1]
    return np.mean(TRUTH[layout.nodes] == TRUTH[layout.nodes[nearest]])


def test_confident_answers_fall_into_a_cluster_for_each_class():
    layout = embed(planted_dataset(NODES), np.eye(CLASSES, dtype=np.float32)[TRUTH], 0)
    assert layout.points.shape == (NODES, 2)
    assert share_beside_own_class(layout) == 1


def test_a_column_with_large_units_does_not_hide_the_others():
    random = np.random.default_rng(0)
    telling = np.eye(CLASSES)[TRUTH] + random.normal(0, 0.05, (NODES, CLASSES))
    dataset = from_arrays(features=np.c_[telling, random.normal(0, 1e6, NODES)], labels=TRUTH)
    assert share_beside_own_class(embed(dataset, None, 0)) == 1


def test_wide_sparse_views_are_joined():
    words = sparse.csr_array((np.ones(NODES), (np.arange(NODES), 1000 * TRUTH)), (NODES, 5000))
    noise = sparse.random_array((NODES, 200), density=0.05, format="csr", rng=0)
    dataset = from_arrays(features={"words": words, "noise": noise}, labels=TRUTH)
    assert share_beside_own_class(embed(dataset, None, 0)) == 1


def test_without_features_the_edges_are_laid_out():
    dataset = replace(planted_dataset(NODES), views={})
    assert share_beside_own_class(embed(dataset, None, 0)) > 0.75


def test_a_seed_fixes_the_layout_and_one_sample_for_every_space(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_NODES", 20)
    dataset, answers = planted_dataset(NODES), np.full((NODES, CLASSES), 1 / CLASSES)
    first, again, other = (embed(dataset, None, seed) for seed in (2**62, 2**62, 1))
    assert len(set(first.nodes)) == 20
    assert np.array_equal(first.points, again.points)
    assert np.array_equal(first.nodes, embed(dataset, answers, 2**62).nodes)
    assert not np.array_equal(first.nodes, other.nodes)


@pytest.mark.parametrize("nodes", [1, 2, 3, 4])
@pytest.mark.parametrize("value", [0, 7])
def test_tiny_graphs_of_equal_rows_get_finite_points(nodes, value):
    column = np.full((nodes, 1), value, np.float32)
    for features in (column, sparse.csr_array(column)):
        points = embed(from_arrays(features=features, labels=["a"] * nodes), None, 0).points
        assert points.shape == (nodes, 2)
        assert np.isfinite(points).all()
