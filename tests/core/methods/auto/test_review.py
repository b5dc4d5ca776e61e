from dataclasses import replace

import numpy as np
import pytest

from graphlabel.core import from_arrays, review
from graphlabel.core.data.labels import Labels
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.reporting import review as rules
from tests.support.graphs import planted_dataset


def cliques(count, labels, **options):
    """Separate groups of ten nodes, without features."""
    edges = [(a, b) for a in range(10 * count) for b in range(a - a % 10, a)]
    return from_arrays(edges=edges, labels=labels, node_ids=range(10 * count), **options)


def test_flipped_labels_lead_the_suspects_and_get_their_class_back():
    labels = {node: "ab"[node // 10] for node in range(20)} | {3: "b", 14: "a", 20: "only"}
    found = review(cliques(3, labels))
    assert sorted(found.suspects) == list(range(21))
    assert dict(zip(found.suspects[:2], found.suggested_targets, strict=False)) == {3: 0, 14: 1}
    assert found.suspect_scores[1] > 0.5 > found.suspect_scores[2]
    assert (found.suspects[-1], found.suspect_scores[-1]) == (20, 0)


def test_suggestions_visit_each_group_without_a_label_before_any_twice():
    found = review(cliques(6, {0: "a", 1: "a", 10: "b", 11: "b"}))
    assert sorted(found.suggestions[:4] // 10) == [2, 3, 4, 5]
    assert (np.diff(found.suggestion_scores) <= 0).all()


def test_no_node_with_a_real_label_is_suggested():
    dataset = planted_dataset()
    names, machine_made = dataset.labels.names(), np.isin(np.arange(150), [11, 20, 100])
    labels = Labels.from_names([*names[:140], *[None] * 10], dataset.labels.splits, machine_made)
    found = review(replace(dataset, labels=labels))
    assert sorted(found.suggestions) == [11, 20, 100, *range(140, 150)]
    assert sorted(found.suspects) == list(range(11))


def test_nothing_is_suggested_when_all_is_labelled():
    found = review(cliques(2, {node: node // 10 for node in range(20)}))
    assert len(found.suggestions) == len(found.suggestion_scores) == 0


def test_the_updates_pick_what_solving_afresh_would():
    random, labeled = np.random.default_rng(0), [0, 10]
    points = random.normal(size=(20, 6)).astype(np.float32)
    probabilities = random.dirichlet([1, 1], 20).astype(np.float32)
    task = Task.of(cliques(2, dict(zip(labeled, "ab", strict=True))))
    picks, scores = rules.suggestions(task, probabilities.max(1), points)
    doubt = 1 - probabilities.max(1)

    def variance(nodes):
        covariance = np.linalg.inv(points[nodes].T @ points[nodes] + np.eye(6))
        return (doubt * (points @ covariance * points).sum(1))[~task.given].mean()

    for pick, score in zip(picks[:5], scores, strict=False):
        free = np.setdiff1d(range(20), labeled)
        gains = [doubt[n] ** 0.5 * (variance(labeled) - variance([*labeled, n])) for n in free]
        assert (pick, score) == (free[np.argmax(gains)], pytest.approx(max(gains), rel=1e-3))
        labeled.append(pick)
