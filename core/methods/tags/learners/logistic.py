"""A logistic regression for each tag, all fitted by the same products."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from graphlabel.core.arrays import Floats, Matrix, Sparse
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.learners.ridge import Linear
from graphlabel.core.methods.tags.folds import tag_shares

_ITERATIONS = 25
_LOOSENESS = 10
# Logits, over this, are about as large as the other candidates' scores.
_LOGITS_A_SCORE = 3


def logistic(rows: Matrix, tags: Sparse) -> Linear:
    """The penalty follows the rows' variance, so it needs no tuning to their scale."""
    count, truth = rows.shape[0], tags.toarray()
    mean = np.asarray(rows.mean(0, np.float64)).astype(np.float32)
    variance = max(float((rows * rows).sum() / count - mean @ mean), 1e-6)
    shares = tag_shares(truth.sum(0), count)
    start = logit(shares)
    # In these units a rare tag's loss curves as a common one's does, so one step suits them all.
    unit = 1 / np.sqrt(shares * (1 - shares) * variance)
    unit_of_bias = unit * np.float32(np.sqrt(variance / min(rows.shape[1], 50)))

    def model_at(parameters: Floats) -> Linear:
        table = parameters.reshape(-1, len(start)).astype(np.float32)
        return Linear(slopes := table[:-1] * unit, table[-1] * unit_of_bias - mean @ slopes)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        model = model_at(parameters)
        logits = (model(rows) + start).clip(-30, 30)
        odds = np.exp(logits)
        errors, pull = odds / (1 + odds) - truth, model.weights * (variance / _LOOSENESS)
        loss = (np.log1p(odds) - truth * logits).sum(dtype=np.float64)
        by_slopes = product(rows.T, errors) - np.outer(mean, errors.sum(0)) + pull
        gradient = np.vstack([by_slopes * unit, errors.sum(0) * unit_of_bias], dtype=np.float64)
        return float(loss + np.vdot(pull, model.weights) / 2), gradient.ravel()

    zeros = np.zeros((rows.shape[1] + 1) * len(start))
    options = {"maxiter": _ITERATIONS, "ftol": 1e-4, "maxcor": 4}
    found = model_at(
        minimize(loss_and_gradient, zeros, jac=True, method="L-BFGS-B", options=options).x
    )
    return Linear(found.weights / _LOGITS_A_SCORE, found.bias / _LOGITS_A_SCORE)
