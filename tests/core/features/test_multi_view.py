from dataclasses import replace

import numpy as np
import pytest

from graphlabel.core import from_arrays
from graphlabel.core.data.task import Task
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.specs.methods import MethodSpec

PAIRS, OTHER_PAIRS = np.eye(2)[[0, 0, 1, 1]], np.eye(2)[[0, 1, 0, 1]]


def sources(features, edges=None, **relations):
    task = Task.of(from_arrays(features=features, edges=edges, labels=[0, 1, None, None]))
    more = {
        name: from_arrays(edges=pairs, labels=[0] * 4).relations["edges"]
        for name, pairs in relations.items()
    }
    return Sources.of(replace(task, relations=task.relations | more), MethodSpec())


def pairs_of(graph):
    return {(first, second) for first, second in np.transpose(graph.nonzero()) if first < second}


def test_distances_are_frobenius_norms_of_normalised_adjacencies():
    distances = sources({"a": PAIRS, "b": OTHER_PAIRS}, [[0, 1], [2, 3], [2, 3]]).distances()
    # Each graph is two separate edges, so four entries of 1, whatever its weights.
    assert distances == pytest.approx(
        8**0.5 * np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), abs=1e-6
    )


def test_each_relation_is_a_graph_and_together_they_are_one_view():
    found = sources({"a": PAIRS}, cites=[[0, 3]], quotes=[[1, 2]])
    assert list(found.graphs) == ["a", "cites", "quotes"]
    assert (
        pairs_of(found.features["edges"]) == pairs_of(found.own_graph("edges")) == {(0, 3), (1, 2)}
    )
    assert pairs_of(found.own_graph("a")) == {(0, 1), (2, 3)}


def test_edges_that_are_not_a_view_join_each_views_own_graph():
    found = sources({"a": PAIRS, "b": OTHER_PAIRS}, [[0, 3]])
    assert pairs_of(found.own_graph("b")) == {(0, 2), (1, 3), (0, 3)}
