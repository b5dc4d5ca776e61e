"""Which blocks the labels follow.

Each block is a linear kernel of a Gaussian process, and its weight is the one under which the given
labels are likeliest (Rasmussen and Williams, chapter 5). So a table of noise loses its say as
labels grow, and with a handful of labels every block keeps about the say that it started with.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.optimize import minimize

from graphlabel.core.arrays import Floats, Ints, to_dense
from graphlabel.core.methods.auto.related.embedding import Block

_MOST_LABELS = 500
# How far, as a standard deviation of its logarithm, a weight is expected to stray from its say.
_STRAY = 2.0
_USUAL_NOISE = 1.0
# Some of many blocks fit a few labels by chance. One with this share of the heaviest is halved.
_DOUBTED_BELOW = 0.2
_ITERATIONS = 15


@dataclass(frozen=True, eq=False)
class Relevance:
    weights: Floats
    """For each block."""
    noise: float
    """The variance, in the same unit, that no block explains."""


def relevance(blocks: Sequence[Block], nodes: Ints, answers: Floats) -> Relevance:
    """`answers` is [nodes, classes or tags], with a 1 where the node has it."""
    some = np.random.default_rng(0).permutation(len(nodes))[:_MOST_LABELS]
    nodes, answers = nodes[some], answers[some].astype(np.float64)
    answers = answers[:, answers.any(0)]
    answers -= answers.mean(0)
    answers /= max(np.sqrt(np.square(answers).mean()), 1e-9)
    count, outputs = answers.shape
    kernels = np.empty((len(blocks) + 1, count, count), np.float32)
    for kernel, block in zip(kernels, blocks, strict=False):
        rows = block.values[nodes]
        kernel[:] = to_dense(rows @ rows.T)
        kernel -= kernel.mean(0)
        kernel -= kernel.mean(1, keepdims=True)
    kernels[-1] = np.eye(count)
    flat = kernels.reshape(len(kernels), -1)
    says = np.array([block.say for block in blocks])
    usual = np.log(np.r_[says / says.sum(), _USUAL_NOISE])
    # Classes exclude each other, so their columns are fewer witnesses than their number.
    trust = max(1, outputs - 1) / max(1, outputs)

    def loss_and_gradient(moves: Floats) -> tuple[float, Floats]:
        weights = np.exp(usual + _STRAY * moves)
        joined = (weights.astype(np.float32) @ flat).reshape(count, count).astype(np.float64)
        # The constant stands for the classes' shares, which centring has taken out.
        joined += 1 + 1e-3 * weights.sum() * np.eye(count)
        factor = linalg.cholesky(joined, lower=True, check_finite=False)
        half = linalg.lapack.dpotri(factor, lower=True)[0]
        inverse = half + np.tril(half, -1).T
        duals = inverse @ answers
        loss = (duals * answers).sum() / 2 + outputs * np.log(np.diag(factor)).sum()
        slopes = flat @ (outputs * inverse - duals @ duals.T).astype(np.float32).ravel() / 2
        return trust * loss + moves @ moves / 2, trust * _STRAY * weights * slopes + moves

    found = minimize(
        loss_and_gradient,
        np.zeros(len(usual)),
        jac=True,
        bounds=[(-4, 4)] * len(usual),
        options={"maxiter": _ITERATIONS, "ftol": 1e-4},
    )
    weights = np.exp(usual + _STRAY * found.x)
    of_blocks = weights[:-1] ** 2 / (weights[:-1] + _DOUBTED_BELOW * weights[:-1].max())
    return Relevance(of_blocks.astype(np.float32), float(weights[-1]))
