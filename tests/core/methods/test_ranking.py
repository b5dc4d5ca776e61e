"""Values worked out by hand from the paper's equations."""

import numpy as np
import pytest

from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.methods.ranking import (
    expand,
    expand_by_margin,
    fuse,
    margin,
    top_ranked,
    with_pseudo_labels,
)


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ([1 / 2, 1 / 4, 1 / 4], (2 - 1) / (1 + 2 + 2)),
        ([1 / 8, 1 / 2, 1 / 8, 1 / 4], (2 - 1) / (3 + 1 + 3 + 2)),
        ([0.4, 0.2, 0.4], 0),
    ],
)
def test_margin_is_equation_5(probabilities, expected):
    assert margin(np.log([probabilities])) == pytest.approx([expected])


def test_margin_leaves_its_input_alone():
    values = np.array([[-3.0, -1, -2]])
    margin(values)
    assert values.tolist() == [[-3, -1, -2]]


@pytest.mark.parametrize(
    ("alpha", "nodes", "count"), [(0, 9, 0), (0.4, 9, 3), (0.29, 100, 29), (1, 9, 9)]
)
def test_the_threshold_is_the_floor_of_alpha_n(alpha, nodes, count):
    assert top_ranked(np.arange(nodes), alpha).tolist() == list(range(nodes))[::-1][:count]


def test_given_labels_take_up_ranks_and_win():
    train = np.array([0, UNLABELED, UNLABELED, UNLABELED, 1])
    expansion = expand(train, np.array([1, 1, 0, 0, 0]), np.array([9, 2, 3, 1, 0]), alpha=0.6)
    assert expansion.nodes.tolist() == [2, 1]
    assert expansion.scores.tolist() == [3, 2]
    assert with_pseudo_labels(train, expansion).tolist() == [0, 1, 0, UNLABELED, 1]


def test_fusion_is_equation_8_and_disagreement_keeps_a_node_out():
    first = -np.array([[1, 2, 2], [4, 1, 5], [1, 9, 10]], np.float32)
    second = -np.array([[1, 3, 4], [3, 1, 4], [9, 1, 10]], np.float32)
    scores, answers, agreed = fuse([first, second])
    assert np.exp(scores[:2]) == pytest.approx([1.2 * 1.25, 1.3 * 1.25])
    assert scores[2] == 0
    expansion = expand(np.full(3, UNLABELED), answers, scores, alpha=1, eligible=agreed)
    assert (expansion.nodes.tolist(), expansion.targets.tolist()) == ([1, 0], [1, 0])


def test_a_probability_of_zero_still_ranks():
    probabilities = np.array([[0.6, 0.4], [0, 1]], np.float32)
    expansion = expand_by_margin(np.full(2, UNLABELED), probabilities, alpha=0.5)
    assert (expansion.nodes.tolist(), expansion.scores.tolist()) == ([1], [1])
