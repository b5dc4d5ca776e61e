from dataclasses import replace

import numpy as np
import pytest

from graphlabel.core import from_arrays, label

FAST = {"effort": "fast"}


def communities(nodes=240):
    """Three of them, with 15% of the edges at random, and their truth."""
    random = np.random.default_rng(0)
    sources = random.integers(0, nodes, 4 * nodes)
    within = (sources + 3 * random.integers(1, nodes // 3, len(sources))) % nodes
    targets = np.where(random.random(len(sources)) < 0.85, within, random.permutation(sources))
    return np.c_[sources, targets], np.arange(nodes) % 3


def overlapping(nodes):
    """Two classes that no model tells apart more than 69 times in 100."""
    truth = np.arange(nodes) % 2
    features = np.random.default_rng(0).standard_normal((nodes, 4))
    features[:, 0] += truth
    return features, truth


def weighted(first, others):
    edges, truth = communities()
    weights = np.r_[first, np.full(len(edges) - 1, others)]
    return from_arrays(edges=edges, weights=weights, labels=dict(enumerate(truth[:15]))), truth


@pytest.mark.parametrize(("first", "others"), [(1e6, 1), (1e30, 1), (1e-10, 1e-30)])
def test_one_heavy_edge_does_not_silence_the_others(first, others):
    dataset, truth = weighted(first, others)
    assert (label(dataset, FAST).targets == truth).mean() > 0.95


@pytest.mark.parametrize(("first", "others"), [(1e38, 1e-38), (1e-42, 1e-42)])
def test_weights_at_the_ends_of_float32_give_finite_answers(first, others):
    assert np.isfinite(label(weighted(first, others)[0], FAST).probabilities).all()


def test_with_every_node_labelled_the_estimate_is_the_held_out_accuracy():
    features, truth = overlapping(400)
    estimate = label(from_arrays(features=features, labels=truth), FAST).metrics.estimate
    assert 0.55 < estimate.low < estimate.accuracy < estimate.high < 0.8


def test_checks_of_two_classes_do_not_vouch_for_twenty_with_one_label():
    random = np.random.default_rng(0)
    truth = np.r_[np.arange(200) % 2, 2 + np.arange(600) % 20]
    centers = random.standard_normal((22, 16)) * np.r_[3, 3, np.full(20, 0.6)][:, None]
    features = centers[truth] + random.standard_normal((800, 16))
    labels = {node: truth[node] for node in (*range(80), *range(200, 220))}
    estimate = label(from_arrays(features=features, labels=labels), FAST).metrics.estimate
    assert estimate.high - estimate.low > 0.4


def test_uploaded_pseudo_labels_are_ranked_again():
    edges, truth = communities()
    uploaded = np.where(np.arange(240) < 200, truth, (truth + 1) % 3)
    dataset = from_arrays(edges=edges, labels=uploaded)
    labels = replace(dataset.labels, machine_made=np.arange(240) >= 60)
    result = label(replace(dataset, labels=labels), FAST | {"target_precision": 0.8})
    assert result.metrics.expansion.coverage > 0.5
    assert result.metrics.estimate.checked == 60
