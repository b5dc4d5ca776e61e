import numpy as np
import pytest

from graphlabel.core import InvalidInputError
from graphlabel.core.data.edges import build_adjacency, mean_weight, normalize_adjacency


def build(edges, repeated="sum"):
    sources, targets, weights = np.array(edges).T
    return build_adjacency(sources.astype(int), targets.astype(int), weights, 3, repeated)


@pytest.mark.parametrize(("repeated", "weight"), [("sum", 5), ("max", 4)])
def test_repeats_merge_and_the_heavier_direction_wins(repeated, weight):
    built = build([(0, 1, 2), (0, 1, 3), (1, 0, 4), (2, 2, 1), (1, 2, 0)], repeated)
    assert built.matrix.toarray().tolist() == [[0, weight, 0], [weight, 0, 0], [0, 0, 0]]
    assert (built.repeats, built.reciprocal, built.self_loops, built.zero_weights) == (1, 1, 1, 1)


def test_weights_that_overflow_as_they_add_up_are_refused():
    with pytest.raises(InvalidInputError, match="finite"):
        build([(0, 1, 3e38), (0, 1, 3e38)])


@pytest.mark.parametrize(
    ("self_loops", "expected"),
    [
        (True, [[1 / 4, 3 / 4, 0], [3 / 4, 1 / 4, 0], [0, 0, 1]]),
        (False, [[0, 1, 0], [1, 0, 0], [0, 0, 0]]),
    ],
)
def test_normalisation_divides_by_the_roots_of_both_degrees(self_loops, expected):
    found = normalize_adjacency(build([(0, 1, 3)]).matrix, self_loops=self_loops)
    np.testing.assert_allclose(found.toarray(), expected, 1e-6)


def test_the_smallest_weights_can_be_divided_by_their_mean():
    matrix = build([(0, 1, 1e-42)]).matrix
    assert np.isfinite((matrix / np.float32(mean_weight(matrix))).data).all()
