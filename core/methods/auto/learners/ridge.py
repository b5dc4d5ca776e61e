"""Ridge regression onto the labels. It is solved, not trained, so it costs next to nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.view_rows import stack_rows
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.scores import class_weights, one_hot
from graphlabel.core.offloading import offloadable

# A name is a surer example of its class than one label is.
_NAME_WEIGHT = 2


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, values: Matrix) -> Floats:
        scores: Floats = product(values, self.weights) + self.bias
        return scores


class Examples:
    """The labelled rows. Each weighs 1 on average, and those of a rare class weigh more."""

    def __init__(
        self, values: Matrix, targets: Ints, classes: int, names: Floats | None = None
    ) -> None:
        """`names` has a row for each class, which is one more example unless it is all zeros."""
        self.nodes = np.flatnonzero(targets != UNLABELED)
        self.rows, answers = values[self.nodes].astype(np.float64), targets[self.nodes]
        weights = class_weights(targets, classes)[answers].astype(np.float64)
        if names is not None:
            named = np.flatnonzero(names.any(1))
            self.rows = stack_rows(names[named], self.rows)
            weights = np.r_[_NAME_WEIGHT * class_weights(targets, classes)[named], weights]
            answers = np.r_[named, answers]
        self.one_hot = one_hot(answers, classes)
        self.weights = weights / weights.mean()
        self.mean_row = self.rows.T @ self.weights / len(weights)
        self.mean_target = self.weights @ self.one_hot / len(weights)
        self.residuals = self.one_hot - self.mean_target

    def scatter(self) -> Floats:
        weighted = self.rows * self.weights[:, None]
        moments = product(weighted.T, self.rows)
        scatter: Floats = moments - len(self.weights) * np.outer(self.mean_row, self.mean_row)
        return scatter

    def covariance(self) -> Floats:
        return product(self.rows.T, self.residuals * self.weights[:, None])

    def through_mean(self, weights: Floats) -> Linear:
        """The labels place the boundary. The mean of all nodes would split a large class."""
        bias = self.mean_target - self.mean_row @ weights
        return Linear(weights.astype(np.float32), bias.astype(np.float32))


def solver(matrix: Floats, penalty: float) -> Callable[[Floats], Floats]:
    # The floor keeps rows that are all alike solvable.
    matrix = matrix + max(penalty, 1e-6) * np.eye(len(matrix))
    return partial(linalg.cho_solve, (_upper_factor(matrix), False))


@offloadable("cholesky", lambda matrix: len(matrix) ** 3 // 3)
def _upper_factor(matrix: Floats) -> Floats:
    """Cholesky's. What lies below the diagonal means nothing."""
    factor: Floats = linalg.cho_factor(matrix, overwrite_a=True)[0]
    return factor


def ridge(examples: Examples) -> Linear:
    """The penalty is the labelled rows' mean variance, so it needs no tuning to their scale."""
    count, columns = examples.rows.shape
    if count >= columns:
        scatter = examples.scatter()
        weights = solver(scatter, np.trace(scatter) / count)(examples.covariance())
        return examples.through_mean(weights)
    # With fewer labels than columns, the system over labels is the smaller one.
    rows, mean, roots = examples.rows, examples.mean_row, np.sqrt(examples.weights)[:, None]
    offsets = rows @ mean
    kernel = (product(rows, rows.T) - offsets - offsets[:, None] + mean @ mean) * roots * roots.T
    duals = roots * solver(kernel, np.trace(kernel) / count)(roots * examples.residuals)
    return examples.through_mean(product(rows.T, duals) - np.outer(mean, duals.sum(0)))
