"""Which given labels look wrong, and which nodes are worth labelling next."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.labels import UNLABELED
from graphlabel.core.methods.auto.folds import Folds
from graphlabel.core.result import Review
from graphlabel.core.task import Task

_MOST_SUGGESTIONS = 200
_MOST_CONSIDERED = 20_000


def review(
    task: Task, folds: Folds, held_out: Floats, probabilities: Floats, points: Floats
) -> Review:
    """`held_out` has the probabilities of `folds.nodes`; `points` place alike nodes close."""
    return Review(*_suspects(task, folds, held_out), *_suggestions(task, probabilities, points))


def _suspects(task: Task, folds: Folds, held_out: Floats) -> tuple[Ints, Ints, Floats]:
    """A class's only label cannot be checked, and scores 0."""
    doubt, suggested = np.zeros(task.nodes, np.float32), task.train.copy()
    doubt[folds.nodes] = 1 - held_out[np.arange(len(held_out)), folds.truth]
    suggested[folds.nodes] = held_out.argmax(1)
    given = np.flatnonzero(task.given)
    ranked = given[np.argsort(-doubt[given], kind="stable")]
    return ranked, suggested[ranked], doubt[ranked]


def _suggestions(task: Task, probabilities: Floats, points: Floats) -> tuple[Ints, Floats]:
    """One at a time, the node whose label would tell a linear model most about doubtful nodes."""
    doubt = 1 - probabilities.max(1)
    pool = np.flatnonzero(~task.given & (task.val == UNLABELED))
    pool = pool[:: -(-len(pool) // _MOST_CONSIDERED) or 1]
    rows, labeled = points[pool], points[task.given]
    unknown = np.linalg.inv(labeled.T @ labeled + np.eye(points.shape[1], dtype=np.float32))
    wanted = (rows.T * doubt[pool]) @ rows / max(1, len(pool))
    reach = rows @ unknown
    told, variance = (
        np.einsum("ij,ij->i", reach @ wanted, reach),
        np.einsum("ij,ij->i", reach, rows),
    )
    free, chosen, scores = np.ones(len(pool), bool), [], []
    for _ in range(min(_MOST_SUGGESTIONS, len(pool))):
        gains = np.where(free, doubt[pool] * np.maximum(told, 0) / (1 + variance), -1)
        best = int(gains.argmax())
        free[best] = False
        chosen.append(best)
        scores.append(gains[best])
        step = unknown @ rows[best] / np.sqrt(1 + variance[best])
        shared = rows @ step
        told += shared * (shared * (step @ wanted @ step) - 2 * rows @ (unknown @ wanted @ step))
        variance -= shared**2
        unknown -= np.outer(step, step)
    return pool[chosen], np.minimum.accumulate(np.array(scores, np.float32))
