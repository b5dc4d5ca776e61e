"""Comparing every query with every point, a block of queries at a time."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix, to_dense

NOT_FOUND = -1
_PAIRS_IN_A_BLOCK = 2**20
_FEWEST_QUERIES_IN_A_BLOCK = 16


def squared_norms(matrix: Matrix) -> Floats:
    if isinstance(matrix, np.ndarray):
        norms: Floats = np.einsum("ij,ij->i", matrix, matrix)
    else:
        norms = matrix.power(2).sum(1)
    return norms


def tie_breakers(queries: Matrix | None, points: Matrix) -> tuple[Ints, Ints]:
    """A fixed shuffle of the points, since the order of a file often follows its classes.

    Also a salt for each query. Points that ask each get their own, or a thousand duplicates would
    all pick the same few.
    """
    random = np.random.default_rng(0)
    shuffled = random.permutation(points.shape[0]).astype(np.int32)
    if queries is None:
        return shuffled, random.integers(2**32, size=(points.shape[0], 1))
    return shuffled, np.zeros((queries.shape[0], 1), np.int64)


def exact_search(queries: Matrix | None, points: Matrix, count: int) -> Ints:
    """[queries, count], the nearest first. Without `queries`, points ask, and find themselves."""
    shuffled, salts = tie_breakers(queries, points)
    queries = points if queries is None else queries
    points = points[shuffled]
    columns = points.T if isinstance(points, np.ndarray) else points.T.tocsr()
    point_norms, query_norms = squared_norms(points), squared_norms(queries)
    found = np.empty((queries.shape[0], count), np.int32)
    step = max(_FEWEST_QUERIES_IN_A_BLOCK, _PAIRS_IN_A_BLOCK // len(shuffled))
    for start in range(0, len(found), step):
        block = slice(start, start + step)
        squares = to_dense((-2 * queries[block]) @ columns)
        squares += point_norms
        squares += query_norms[block, None]
        found[block] = shuffled[_smallest(squares, salts[block], count)]
    return found


def _smallest(squares: Floats, salts: Ints, count: int) -> Ints:
    """The columns of each row's smallest values. Ties go by the column's number XOR the salt."""
    # Floats that are not negative sort as their bits do, so one integer holds value and column.
    keys = np.maximum(squares, 0, dtype=np.float32).view(np.int32).astype(np.int64)
    keys <<= 32
    keys |= np.arange(keys.shape[1])
    keys ^= salts
    keys.partition(count - 1, axis=1)
    columns: Ints = (np.sort(keys[:, :count], axis=1) ^ salts) & 0xFFFFFFFF
    return columns
