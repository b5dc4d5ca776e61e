"""Which answers are sure enough to train on. Higher scores are surer.

Equation numbers are those of "Rank-based self-training for graph convolutional networks"
(Pedronette and Latecki, 2021).
"""

import math
from collections.abc import Iterable

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.results.result import Expansion


def margin(log_probabilities: Floats) -> Floats:
    """Equation 5, over the last axis. A tie for first place has margin 0."""
    distances = np.abs(log_probabilities)
    distances.partition(1, axis=-1)
    gap = distances[..., 1].astype(np.float64) - distances[..., 0]
    margins: Floats = gap / distances.sum(-1, dtype=np.float64)
    return margins


def fuse(runs: Iterable[Floats]) -> tuple[Floats, Ints, Bools]:
    """The logarithm of Equation 8, from each run's [nodes, classes] of log-probabilities.

    Also gives the first run's answers, and where all runs share them. Elsewhere the score is 0.
    """
    first, *others = runs
    scores, answers = np.log1p(margin(first)), first.argmax(1)
    agreed = np.ones(len(first), bool)
    for run in others:
        scores += np.log1p(margin(run))
        agreed &= run.argmax(1) == answers
    return scores * agreed, answers, agreed


def top_ranked(scores: Floats, alpha: float, eligible: Bools | None = None) -> Ints:
    """Equations 6 and 7: the ⌊αn⌋ best of all n nodes, best first."""
    ranked = np.argsort(-scores, kind="stable")
    if eligible is not None:
        ranked = ranked[eligible[ranked]]
    # Rounded first, since 0.29 * 100 is just under 29 in binary.
    return ranked[: math.floor(round(alpha * len(scores), 6))]


def expand(
    train: Ints, answers: Ints, scores: Floats, alpha: float, eligible: Bools | None = None
) -> Expansion:
    """The top-ranked nodes that have no label yet. Labelled nodes take up ranks too."""
    ranked = top_ranked(scores, alpha, eligible)
    nodes = ranked[train[ranked] == UNLABELED]
    return Expansion(nodes, answers[nodes], scores[nodes])


def expand_by_class(
    train: Ints, answers: Ints, scores: Floats, alpha: float, eligible: Bools
) -> Expansion:
    """The top share of each class. One ranking of all nodes fills up with the easy classes."""
    ranked = top_ranked(scores, 1, eligible & (train == UNLABELED))
    quotas = np.ceil(alpha * np.bincount(answers[train == UNLABELED]))
    chosen = np.zeros(len(ranked), bool)
    for target, quota in enumerate(quotas):
        chosen[np.flatnonzero(answers[ranked] == target)[: int(quota)]] = True
    nodes = ranked[chosen]
    return Expansion(nodes, answers[nodes], scores[nodes])


def expand_by_margin(
    train: Ints, probabilities: Floats, alpha: float, eligible: Bools | None = None
) -> Expansion:
    scores = margin(np.log(np.maximum(probabilities, np.finfo(np.float32).tiny)))
    return expand(train, probabilities.argmax(1), scores, alpha, eligible)


def with_pseudo_labels(train: Ints, expansion: Expansion) -> Ints:
    targets = train.copy()
    targets[expansion.nodes] = expansion.targets
    return targets
