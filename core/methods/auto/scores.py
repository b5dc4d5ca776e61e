"""Class scores, of [..., nodes, classes], on a scale that every candidate shares."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.offloading import ELEMENTWISE, offloadable


def _row_sums(values: Floats) -> Floats:
    # A product is many times faster than numpy's sum over a short last axis.
    sums: Floats = values @ np.ones((values.shape[-1], 1), values.dtype)
    return sums


def center(scores: Floats) -> Floats:
    centered: Floats = scores - _row_sums(scores) / scores.shape[-1]
    return centered


def spread(centered: Floats) -> float:
    """The root mean square, with a floor for scores that tell no classes apart."""
    return max(float(np.sqrt(np.mean(np.square(centered), dtype=np.float64))), 1e-6)


@offloadable("standardize", lambda scores: ELEMENTWISE * scores.size)
def standardize(scores: Floats) -> Floats:
    """For one run."""
    centered = center(scores)
    return centered / spread(centered)


@offloadable("softmax", lambda scores: ELEMENTWISE * scores.size)
def softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    powers /= _row_sums(powers)
    return powers


def label_counts(targets: Ints, classes: int) -> Ints:
    return np.bincount(targets[targets != UNLABELED], minlength=classes)


def class_weights(targets: Ints, classes: int) -> Floats:
    """Halfway to balance: a rare class is learned, yet not taken to be as common as the rest."""
    weights: Floats = np.maximum(label_counts(targets, classes), 1).astype(np.float32) ** -0.5
    return weights


def one_hot(targets: Ints, classes: int) -> Floats:
    """An unlabelled node gets a row of zeros."""
    rows: Floats = (targets[:, None] == np.arange(classes)).astype(np.float32)
    return rows


def decide(probabilities: Floats, costs: Floats | None) -> tuple[Ints, Floats]:
    """The answers that cost the least, if missing each class costs this, and their chances."""
    answers = (probabilities if costs is None else probabilities * costs).argmax(1)
    return answers, probabilities[np.arange(len(answers)), answers]


def blind_guess(shares: Floats) -> Floats:
    """Even odds, but a rare class keeps its share, or unknown nodes would top its ranking."""
    is_rare = shares < shares.mean() / 2
    guess: Floats = np.where(is_rare, shares, shares[~is_rare].mean())
    return guess
