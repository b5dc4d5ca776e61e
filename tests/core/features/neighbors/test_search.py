import numpy as np
import pytest
from scipy import sparse

from graphlabel import core
from graphlabel.core.features.neighbors import search

pytest.importorskip("faiss")


@pytest.fixture
def approximately(monkeypatch):
    def nearest(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(search, "MOST_EXACT_PAIRS", 0)
            return search.nearest(*arguments, **options)

    return nearest


def noise(rows=1500):
    return np.random.default_rng(rows).standard_normal((rows, 16), np.float32)


def topics(rows=1500):
    random = np.random.default_rng(rows)
    columns = 30 * random.integers(20, size=(rows, 1)) + random.integers(30, size=(rows, 8))
    ends = np.repeat(np.arange(rows), 8), columns.ravel()
    return sparse.csr_array((random.random(8 * rows, np.float32), ends), (rows, 600))


@pytest.mark.parametrize("make", [noise, topics])
@pytest.mark.parametrize("new_rows", [False, True])
def test_the_index_finds_nine_neighbours_in_ten(approximately, make, new_rows):
    queries, points = make(200) if new_rows else None, make()
    found, distances = approximately(queries, points, 9)
    assert np.mean(distances <= search.nearest(queries, points, 9)[1][:, -1:]) > 0.9
    assert new_rows or (found != np.arange(1500)[:, None]).all()


def test_threads_do_not_change_the_answer(approximately):
    alone, shared = (approximately(None, noise(), 9, threads=count)[0] for count in (1, 2))
    np.testing.assert_array_equal(alone, shared)


def test_the_index_copes_with_identical_rows(approximately):
    found, distances = approximately(None, np.ones((400, 4), np.float32), 9)
    assert found.shape == (400, 9)
    assert not distances.any()


@pytest.mark.parametrize("method", ["label_propagation", "auto"])
def test_a_job_warns_when_its_graph_misses_true_neighbours(monkeypatch, method):
    def warnings(features):
        dataset = core.from_arrays(features=features, labels={0: "a", 1: "b"})
        result = core.label(
            dataset, {"method": method} | ({"effort": "fast"} if method == "auto" else {})
        )
        return [each.detail for each in result.warnings if each.code == "approximate_neighbors"]

    monkeypatch.setattr(search, "MOST_EXACT_PAIRS", 0)
    assert not warnings(noise(300))
    monkeypatch.setattr("graphlabel.core.features.neighbors.approximate.MOST_POINTS_VISITED", 1)
    [detail] = warnings(noise(300))
    assert "recall of about" in detail


@pytest.mark.parametrize("make", [noise, topics])
def test_a_sample_gives_the_recall_of_all_rows(monkeypatch, make):
    points = make()
    true = search.nearest(None, points, 9)[1]
    monkeypatch.setattr(search, "MOST_EXACT_PAIRS", 0)
    monkeypatch.setattr("graphlabel.core.features.neighbors.approximate.MOST_POINTS_VISITED", 1)
    distances = search.nearest(None, points, 9)[1]

    recall = np.mean(distances <= true[:, -1:])
    assert recall < 0.95
    assert search.sampled_recall(points, distances) == pytest.approx(recall, abs=0.04)
