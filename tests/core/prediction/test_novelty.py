import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from graphlabel.core import Predictor, from_arrays, label, new_nodes
from graphlabel.core.prediction.novelty import rank

SPEC = {"method": "label_propagation"}
OLD, NEW = np.arange(600) % 3, np.arange(300) % 3
LABELS = [group if node < 240 and group < 2 else None for node, group in enumerate(OLD)]


def rows(groups, random):
    return 3 * np.eye(3, 8)[groups] + random.normal(size=(len(groups), 8))


def edges(groups, first, random):
    """Six from each node, nearly all to old nodes of its own group."""
    sources = np.repeat(np.arange(len(groups)), 6)
    group = (groups[sources] + (random.random(len(sources)) < 0.03)) % 3
    return np.c_[first + sources, 3 * random.integers(200, size=len(sources)) + group]


@pytest.mark.parametrize("parts", [["features"], ["edges"], ["features", "edges"]])
def test_a_group_without_labels_stands_out_and_a_threshold_keeps_its_meaning(parts):
    random = np.random.default_rng(0)

    def described(groups, first):
        both = {"features": rows(groups, random), "edges": edges(groups, first, random)}
        return {part: both[part] for part in parts}

    dataset = from_arrays(**described(OLD, 0), labels=LABELS)
    predictor = Predictor(dataset, label(dataset, SPEC).model)
    novelty = predictor.predict(new_nodes(dataset, **described(NEW, 600))).novelty
    assert roc_auc_score(NEW == 2, novelty) > 0.95
    assert 0.02 < (novelty[NEW < 2] > 0.9).mean() < 0.2


def test_a_copy_of_a_labelled_row_has_none_and_a_wild_or_empty_row_has_all():
    old = np.abs(rows(OLD, np.random.default_rng(0))).round() * (np.arange(8) < 3)
    dataset = from_arrays(features=old, labels=LABELS)
    predictor = Predictor(dataset, label(dataset, SPEC).model)
    new = new_nodes(dataset, features=[old[0], 100 * old[0], np.zeros(8)])
    assert predictor.predict(new).novelty.tolist() == [0, 1, 1]


def test_a_label_for_each_class_is_enough_for_a_novelty():
    dataset = from_arrays(features=[[1, 0], [1, 1]], edges=[[0, 1]], labels=["a", "b"])
    new = new_nodes(dataset, features=[[0, 1]], edges=[[2, 1]])
    assert 0 <= Predictor(dataset, label(dataset, SPEC).model).predict(new).novelty[0] <= 1


def test_ranks_rise_from_0_to_1_through_ties_and_past_the_farthest():
    ranks = rank(np.array([0, 0.5, 1, 2, 3, 30, np.inf]), np.array([0, 0, 1, 1, 2, np.inf]))
    assert (ranks[0], ranks[-1]) == (0, 1)
    assert (np.diff(ranks) > 0).all()
