"""Ridge regression on weighted blocks, for classes or for tags."""

from collections.abc import Callable, Sequence

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.related.embedding import Block, some_columns
from graphlabel.core.methods.auto.related.relevance import Relevance
from graphlabel.core.saved.records import Array, Record

_MOST_ITERATIONS, _TOLERANCE = 50, 1e-3


class BlockWeights(Record):
    """A linear function of blocks."""

    columns: Sequence[Array]
    """For each block, those that have weights. Most shared rows are near no label."""
    weights: Sequence[Array]
    bias: Array
    shares: Array
    """The mean score of the labelled nodes."""

    def of(self, blocks: Sequence[Matrix]) -> Floats:
        scores = np.tile(self.bias, (blocks[0].shape[0], 1))
        for values, columns, weights in zip(blocks, self.columns, self.weights, strict=True):
            scores += product(some_columns(values, columns), weights)
        return scores


def regress(
    blocks: Sequence[Block], found: Relevance, nodes: Ints, answers: Floats, weights: Floats
) -> BlockWeights:
    """Ridge regression, by conjugate gradients over the labelled `nodes`, which have `weights`."""
    rows = [block.values[nodes] for block in blocks]
    columns = [
        np.arange(each.shape[1]) if isinstance(each, np.ndarray) else np.unique(each.indices)
        for each in rows
    ]
    rows = [some_columns(each, kept) for each, kept in zip(rows, columns, strict=True)]
    shares = (weights / weights.sum()).astype(np.float32)
    roots = np.sqrt(weights / weights.mean()).astype(np.float32)[:, None]

    def slopes(duals: Floats) -> list[Floats]:
        duals = roots * duals
        duals -= shares[:, None] * duals.sum(0)
        return [say * (each.T @ duals) for say, each in zip(found.weights, rows, strict=True)]

    def fitted(slopes: Sequence[Floats]) -> Floats:
        return np.asarray(sum(each @ slope for each, slope in zip(rows, slopes, strict=True)))

    def times_kernel(duals: Floats) -> Floats:
        scores = fitted(slopes(duals))
        return np.asarray(roots * (scores - shares @ scores) + np.float32(found.noise) * duals)

    solution = slopes(_solve(times_kernel, roots * (answers - shares @ answers)))
    bias = shares @ (answers - fitted(solution))
    return BlockWeights(
        columns=columns, weights=solution, bias=bias.astype(np.float32), shares=shares @ answers
    )


def _solve(times_matrix: Callable[[Floats], Floats], right: Floats) -> Floats:
    """Every column at once, which scipy's `cg` cannot do."""
    solution, residual, direction = np.zeros_like(right), right.copy(), right.copy()
    first = size = np.square(residual).sum(0)
    for _ in range(_MOST_ITERATIONS):
        moved = times_matrix(direction)
        step = size / np.maximum((direction * moved).sum(0), 1e-30)
        solution += step * direction
        residual -= step * moved
        earlier, size = size, np.square(residual).sum(0)
        if (size <= _TOLERANCE**2 * first).all():
            break
        direction = residual + size / np.maximum(earlier, 1e-30) * direction
    return solution
