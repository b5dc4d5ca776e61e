"""An inverted file: points are clustered into cells, and a query visits the nearest cells.

faiss's own IVF index scans for one query at a time. Here all the queries that visit a cell
share one matrix product, which is what makes data without clusters affordable.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import faiss
import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse
from graphlabel.core.features.neighbors.exact import NOT_FOUND, exact_search, squared_norms

TARGET_RECALL = 0.95
MOST_POINTS_VISITED = 120_000
SKETCH_DIMENSIONS = 128
_SKETCH_CANDIDATES = 60
_SKETCH_SAMPLE = 20_000
_TRIAL_QUERIES = 400
_POINTS_THAT_PLACE_A_CELL = 256
_VISITS_IN_A_BATCH = 2**19
_MOST_QUERIES_IN_A_BATCH = 2**13
_MOST_POINTS_IN_A_PRODUCT = 2**10


def approximate_search(queries: Matrix | None, points: Matrix, count: int, threads: int) -> Ints:
    """At least `count` candidates for each query, or for each point, padded with NOT_FOUND."""
    # One core for each library call and a plain pool around them: the answer then does not
    # depend on the number of threads, and faiss starts no OpenMP team to spin against torch's.
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(threads, initializer=faiss.omp_set_num_threads, initargs=(1,)) as pool,
    ):
        if sparse.issparse(points):
            queries, points = _sketch(queries, points)
            count = min(count + _SKETCH_CANDIDATES, len(points))
        queries = points if queries is None else queries
        cells = _Cells(points)
        visits = cells.visits_needed(_sample(queries, _TRIAL_QUERIES), count)
        step = min(_MOST_QUERIES_IN_A_BATCH, max(1, _VISITS_IN_A_BATCH // visits))
        batches = (queries[start : start + step] for start in range(0, len(queries), step))
        return np.vstack(list(pool.map(lambda batch: cells.search(batch, count, visits), batches)))


def _sample(matrix: Matrix, rows: int) -> Matrix:
    return matrix[np.random.default_rng(0).permutation(matrix.shape[0])[:rows]]


def _sketch(queries: Sparse | None, points: Sparse) -> tuple[Floats | None, Floats]:
    """Sparse rows along their leading singular directions, each at its own length."""
    sample: Sparse = _sample(points, _SKETCH_SAMPLE)
    used = np.unique(sample.indices)
    directions = randomized_svd(sample[:, used], SKETCH_DIMENSIONS, n_iter=2, random_state=0)[2]

    def project(matrix: Sparse) -> Floats:
        sketch: Floats = matrix[:, used] @ directions.T
        # A row that the sketch shortens would otherwise seem near to every other.
        faiss.normalize_L2(sketch)
        sketch *= sparse.linalg.norm(matrix, axis=1)[:, None]
        return sketch

    return None if queries is None else project(queries), project(points)


class _Cells:
    def __init__(self, points: Floats) -> None:
        self._points = points
        clustering = faiss.Kmeans(
            points.shape[1],
            math.isqrt(len(points)),
            niter=12,
            min_points_per_centroid=1,
            max_points_per_centroid=_POINTS_THAT_PLACE_A_CELL,
        )
        clustering.train(points)
        self._centers = np.asarray(clustering.centroids)
        self._cell_of = self._nearest_cells(points, 1)[:, 0]
        self._members = self._positions_by_cell(self._cell_of)
        self._scorers = [_scorers(points[members]) for members in self._members]

    def _nearest_cells(self, queries: Floats, count: int) -> Ints:
        cells: Ints = faiss.knn(queries, self._centers, count)[1]
        return cells

    def _positions_by_cell(self, cells: Ints) -> list[Ints]:
        ends = np.cumsum(np.bincount(cells, minlength=len(self._centers)))
        return np.split(np.argsort(cells, kind="stable"), ends[:-1])

    def visits_needed(self, trial: Floats, count: int) -> int:
        """How many cells hold TARGET_RECALL of the true neighbours of these queries."""
        order = self._nearest_cells(trial, len(self._centers))
        places = np.argsort(order, axis=1)
        true_cells = self._cell_of[exact_search(trial, self._points, count)]
        needed = np.quantile(np.take_along_axis(places, true_cells, 1), TARGET_RECALL) + 1
        points_visited = np.array([len(each) for each in self._members])[order].mean(0).cumsum()
        return max(1, min(math.ceil(needed), int((points_visited <= MOST_POINTS_VISITED).sum())))

    def search(self, queries: Floats, count: int, visits: int) -> Ints:
        visited = self._nearest_cells(queries, visits)
        extended = np.pad(queries, [(0, 0), (0, 1)], constant_values=1)
        shortlist = _Shortlist(len(queries), count)
        # The nearest cells go first and set a bar that few of the others clear.
        for cells in np.hsplit(visited, [visits // 16]):
            for cell, slots in enumerate(self._positions_by_cell(cells.ravel())):
                if len(slots):
                    self._scan(cell, extended, slots // cells.shape[1], shortlist)
        return shortlist.found

    def _scan(self, cell: int, extended: Floats, asking: Ints, shortlist: "_Shortlist") -> None:
        members, scorers, queries = self._members[cell], self._scorers[cell], extended[asking]
        for start in range(0, len(members), _MOST_POINTS_IN_A_PRODUCT):
            part = slice(start, start + _MOST_POINTS_IN_A_PRODUCT)
            shortlist.offer(asking, members[part], queries @ scorers[part].T)


def _scorers(points: Floats) -> Floats:
    """Times [query, 1], these give half the squared distance, less the query's own part."""
    return np.column_stack([-points, squared_norms(points) / 2])


class _Shortlist:
    """The lowest scores that each query has met so far, with the worst of them last."""

    def __init__(self, queries: int, count: int) -> None:
        self._scores = np.full((queries, count), np.inf, np.float32)
        self.found = np.full((queries, count), NOT_FOUND, np.int32)

    def offer(self, queries: Ints, points: Ints, scores: Floats) -> None:
        # Most cells hold nothing better, and a minimum is far cheaper than a partition.
        gaining = scores.min(1) < self._scores[queries, -1]
        queries, count = queries[gaining], self.found.shape[1]
        scores = np.hstack([self._scores[queries], scores[gaining]])
        best = np.argpartition(scores, count - 1, axis=1)[:, :count]
        kept = np.take_along_axis(self.found[queries], np.minimum(best, count - 1), 1)
        self.found[queries] = np.where(best < count, kept, points[np.maximum(best - count, 0)])
        self._scores[queries] = np.take_along_axis(scores, best, 1)
