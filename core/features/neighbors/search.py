"""The nearest rows by Euclidean distance: exactly where that is quick, else through an index."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.features.neighbors.exact import NOT_FOUND, exact_search, squared_norms
from graphlabel.core.offloading import ELEMENTWISE, offloadable
from graphlabel.core.resources import usable_cores

MOST_EXACT_PAIRS = 20_000**2
# Beyond these, the index on the host is likely to be faster than comparing every pair on a GPU.
_MOST_DENSE_PAIRS_ON_A_GPU = 2_000_000**2
_MOST_SPARSE_PAIRS_ON_A_GPU = 300_000**2
_ROWS_IN_A_SAMPLE = 400
_VALUES_IN_A_BLOCK = 2**21


def nearest(
    queries: Matrix | None, points: Matrix, count: int, threads: int | None = None
) -> tuple[Ints, Floats]:
    """Each query's nearest points and their distances, as [queries, count], the nearest first.

    Without `queries`, each point looks for others. Where there are too few, the rest of a row is
    at an infinite distance, or left out. Both matrices are dense, or both sparse.
    """
    among_themselves = queries is None
    asking = points if queries is None else queries
    count = min(count, points.shape[0] - among_themselves)
    if count < 1 or not asking.shape[0]:
        return np.empty((asking.shape[0], 0), np.int32), np.empty((asking.shape[0], 0))
    wanted, threads = count + among_themselves, threads or usable_cores()
    found = _candidates(*_conditioned(queries, points), wanted, threads)
    distances = _measure(asking, points, found)
    distances[found == NOT_FOUND] = np.inf
    if among_themselves:
        distances[found == np.arange(len(found))[:, None]] = np.inf
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(found, order, 1), np.take_along_axis(distances, order, 1)


def sampled_recall(points: Matrix, distances: Floats) -> float:
    """The share of true neighbours among those that `nearest(None, points, ...)` gave.

    A point counts if it is as near as the last true one, since ties may fall either way.
    """
    if _is_exact(points, points) or not distances.size:
        return 1
    rows = np.random.default_rng(1).permutation(points.shape[0])[:_ROWS_IN_A_SAMPLE]
    # One more, as each row finds itself.
    true = exact_search(*_conditioned(points[rows], points), distances.shape[1] + 1)
    farthest = _measure(points[rows], points, true).max(1, keepdims=True)
    return float(np.mean(distances[rows] <= farthest * (1 + 1e-6)))


def _is_exact(queries: Matrix, points: Matrix) -> bool:
    return bool(queries.shape[0] * points.shape[0] <= MOST_EXACT_PAIRS)


def _work_for_a_gpu(queries: Matrix | None, points: Matrix, *_: int) -> int:
    pairs = int((points if queries is None else queries).shape[0]) * int(points.shape[0])
    is_dense = isinstance(points, np.ndarray)
    most = _MOST_DENSE_PAIRS_ON_A_GPU if is_dense else _MOST_SPARSE_PAIRS_ON_A_GPU
    return ELEMENTWISE * pairs if pairs <= most else 0


@offloadable("nearest_points", _work_for_a_gpu)
def _candidates(queries: Matrix | None, points: Matrix, count: int, threads: int) -> Ints:
    if _is_exact(points if queries is None else queries, points):
        return exact_search(queries, points, count)
    # Imported here because it loads faiss, which small datasets never need.
    from graphlabel.core.features.neighbors.approximate import approximate_search

    return approximate_search(queries, points, count, threads)


def _conditioned(queries: Matrix | None, points: Matrix) -> tuple[Matrix | None, Matrix]:
    """Moved near the origin and scaled to at most 1, since searches square float32 values."""
    largest = max(max(m.max(), -m.min()) for m in (queries, points) if m is not None)
    scale = np.float32(2.0 ** -max(int(np.frexp(largest)[1]), -126))
    points = points * scale
    queries = None if queries is None else queries * scale
    if isinstance(points, np.ndarray):
        center = np.median(points[:: max(1, len(points) // 1000)], axis=0)
        points -= center
        queries = None if queries is None else queries - center
    return queries, points


def _measure(queries: Matrix, points: Matrix, found: Ints) -> Floats:
    """Distances from differences, in float64: a search's own are too coarse for near rows."""
    stored = points.size // points.shape[0]
    step = max(1, _VALUES_IN_A_BLOCK // max(1, stored))
    targets = found.ravel()
    squares = np.empty(len(targets))
    for start in range(0, len(targets), step):
        pairs = np.arange(start, min(start + step, len(targets)))
        sources = queries[pairs // found.shape[1]].astype(np.float64)
        squares[pairs] = squared_norms(sources - points[targets[pairs]])
    return np.sqrt(squares).reshape(found.shape)
