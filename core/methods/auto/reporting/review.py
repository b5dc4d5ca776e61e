"""Which given labels look wrong, and which nodes are worth labelling next."""

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.results.result import Review

_MOST_SUGGESTIONS = 200
_MOST_CONSIDERED = 20_000


def review(
    task: Task, folds: Folds, held_out: Floats, probabilities: Floats, points: Floats
) -> Review:
    """`held_out` has the probabilities of `folds.nodes`; `points` place alike nodes close."""
    wanted = suggestions(task, probabilities.max(1), points)
    return Review(*_suspects(task, folds, held_out), *wanted)


def _suspects(task: Task, folds: Folds, held_out: Floats) -> tuple[Ints, Ints, Floats]:
    """A class's only label cannot be checked, and scores 0."""
    doubt, suggested = np.zeros(task.nodes, np.float32), task.train.copy()
    doubt[folds.nodes] = 1 - held_out[np.arange(len(held_out)), folds.truth]
    suggested[folds.nodes] = held_out.argmax(1)
    given = np.flatnonzero(task.given)
    ranked = given[np.argsort(-doubt[given], kind="stable")]
    return ranked, suggested[ranked], doubt[ranked]


def suggestions(task: Task, confidence: Floats, points: Floats) -> tuple[Ints, Floats]:
    """One at a time, the node whose label would tell a linear model most about doubtful nodes.

    With Σ the covariance of the model's weights, a label at x lowers the variance at y by
    (yᵀΣx)² / (1 + xᵀΣx). Σ does not depend on the answers, so each pick can be counted as
    labelled at once, which steers the next one elsewhere.
    """
    # The floor lets the spread decide where the model is sure of everything.
    doubt = np.maximum(1 - confidence, 1e-3)
    pool, audience = _sample(task.askable), _sample(~task.given)
    rows, labeled = points[pool], points[task.given].astype(np.float64)
    covariance = np.linalg.inv(labeled.T @ labeled + np.eye(points.shape[1])).astype(np.float32)
    wanted = (points[audience].T * doubt[audience]) @ points[audience] / max(1, len(audience))
    directions = rows @ covariance
    explained = np.einsum("ij,ij->i", directions @ wanted, directions)
    variance = np.einsum("ij,ij->i", directions, rows)
    # An answer that the model expects moves it little.
    surprise = np.sqrt(doubt[pool])
    chosen: list[int] = []
    scores = []
    for _ in range(min(_MOST_SUGGESTIONS, len(pool))):
        gains = surprise * np.maximum(explained, 0) / (1 + variance)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        scores.append(gains[best])
        step = covariance @ rows[best] / np.sqrt(1 + variance[best])
        shared, wanted_step = rows @ step, wanted @ step
        explained += shared * (
            shared * (step @ wanted_step) - 2 * (rows @ (covariance @ wanted_step))
        )
        variance -= shared**2
        covariance -= np.outer(step, step)
    return pool[chosen], np.minimum.accumulate(np.array(scores, np.float32))


def _sample(eligible: Bools) -> Ints:
    """At random, since a file's order may repeat its classes at any stride."""
    nodes = np.flatnonzero(eligible)
    return np.sort(np.random.default_rng(0).permutation(nodes)[:_MOST_CONSIDERED])
