"""Logistic regression. With many classes it is clearly better than ridge, which masks some."""

import numpy as np
from scipy.optimize import minimize

from graphlabel.core.arrays import Floats
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.offloading import ELEMENTWISE, offloadable

_ITERATIONS = 40


def logistic(examples: Examples, looseness: float) -> Linear:
    """The penalty is the rows' variance over `looseness`, so it needs no tuning to their scale.

    scikit-learn's would do, but it costs several times as much for problems this small.
    """
    centered = examples.rows - examples.mean_row
    scale = np.sqrt(max(np.square(centered).sum(1).mean(), 1e-12))
    rows = np.c_[centered / scale, np.ones(len(centered))].astype(np.float32)
    weights, one_hot = (each.astype(np.float32) for each in (examples.weights, examples.one_hot))
    shape = rows.shape[1], one_hot.shape[1]
    start = np.log(examples.mean_target).astype(np.float32)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        slopes = parameters.reshape(shape).astype(np.float32)
        loss, gradient = _loss(rows, one_hot, weights, slopes, start)
        penalty = parameters @ parameters / 2 / looseness
        return float(loss + penalty), gradient.ravel() + parameters / looseness

    options = {"maxiter": _ITERATIONS, "ftol": 1e-5, "maxcor": 5}
    zeros = np.zeros(shape).ravel()
    found = minimize(loss_and_gradient, zeros, jac=True, method="L-BFGS-B", options=options)
    solution = found.x.reshape(shape)
    slopes = solution[:-1] / scale
    bias = solution[-1] + start - examples.mean_row @ slopes
    return Linear(slopes.astype(np.float32), bias.astype(np.float32))


@offloadable(
    "logistic_loss", lambda rows, one_hot, *_: (2 * rows.shape[1] + ELEMENTWISE) * one_hot.size
)
def _loss(
    rows: Floats, one_hot: Floats, weights: Floats, slopes: Floats, bias: Floats
) -> tuple[float, Floats]:
    """The weighted cross-entropy, and its gradient by the slopes."""
    probabilities = softmax(rows @ slopes + bias)
    loss = -weights @ np.log(np.einsum("ij,ij->i", probabilities, one_hot) + 1e-30)
    return float(loss), rows.T @ ((probabilities - one_hot) * weights[:, None])
