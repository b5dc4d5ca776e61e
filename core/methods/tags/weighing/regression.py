"""Small logistic regressions that start from a prior, and move as far as the evidence goes."""

import numpy as np
from scipy.special import expit

from graphlabel.core.arrays import Bools, Floats

_MOST_STEPS = 25
_MOST_HALVINGS = 10


def regress(
    values: Floats, truth: Bools, weights: Floats, prior: Floats, covariance: Floats
) -> Floats:
    """The likeliest coefficients under a Gaussian prior, by Newton's method."""
    precision, values = np.linalg.inv(covariance), values.astype(np.float64, copy=False)

    def loss_at(coefficients: Floats) -> float:
        logits, moved = values @ coefficients, coefficients - prior
        surprises = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - truth * logits
        return float(weights @ surprises + moved @ precision @ moved / 2)

    found, loss = prior.astype(np.float64), loss_at(prior)
    for _ in range(_MOST_STEPS):
        chances = expit(values @ found)
        gradient = (weights * (chances - truth)) @ values + precision @ (found - prior)
        curvature = (values.T * (weights * chances * (1 - chances))) @ values + precision
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-2:
            break
        for _ in range(_MOST_HALVINGS):
            if (lower := loss_at(found - step)) < loss:
                break
            step /= 2
        else:
            break
        found, loss = found - step, lower
    return found
