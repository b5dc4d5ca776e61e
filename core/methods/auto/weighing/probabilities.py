"""From the members' scores to calibrated probabilities for every node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.methods.auto.scores import blind_guess, label_counts, softmax
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.methods.auto.weighing.members import Member
from graphlabel.core.methods.auto.weighing.stacking import Checks, Stack, Stacker

_LABELS_FOR_HALF_TRUST = 6
_SHARPENING = 0.3
# Models that learned from the texts nearest to some descriptions agree more than they are right.
_CAUTION_WITHOUT_LABELS = 0.7


def size_correction(probabilities: Floats, label_counts: Ints) -> Floats:
    """A bias that moves from the classes' shares of the labels toward their shares of the nodes.

    It is one step of Saerens's EM for shifted priors (2002). More steps, or a whole step on few
    labels, let an accidental lean toward one class feed itself.
    """
    shares = probabilities.mean(0, np.float64) + 1e-9
    trust = 1 / (1 + (_LABELS_FOR_HALF_TRUST / label_counts.mean()) ** 2)
    correction: Floats = trust * np.log(shares * label_counts.sum() / label_counts)
    return correction


@dataclass(frozen=True, eq=False)
class Weighed:
    stack: Stack
    probabilities: Floats
    held_out: Floats
    """Probabilities for the checked labels, from models and weights that never saw them."""


def weigh(members: Sequence[Member], folds: Folds, known: Bools, has_labels: bool) -> Weighed:
    """`known` marks the nodes about which the data says anything."""
    held_out = [each.held_out for each in members]
    counts = label_counts(folds.targets[0], held_out[0].shape[1])
    stacker = Stacker([member.candidate for member in members], counts)
    checks = Checks.of(held_out, folds.truth, stacker.prior)
    stack = stacker.fit(checks)
    # The folds' models lacked some labels, which with a few a class makes them much worse.
    unchecked = 1 if has_labels else _CAUTION_WITHOUT_LABELS
    sharpening = 1 + _SHARPENING / counts.mean() if len(folds.truth) else unchecked
    stack = replace(stack, weights=stack.weights * sharpening)
    logits = stack.logits(each.scores.read() for each in members)
    correction = size_correction(softmax(logits), counts).astype(np.float32)
    probabilities = softmax(logits + correction)
    shares = probabilities.mean(0, np.float64)
    # Tilted just enough to name the commonest class.
    probabilities[~known] = 0.99 * blind_guess(shares) + 0.01 * shares
    checked = softmax(stacker.cross_fit(checks, held_out) + correction)
    return Weighed(replace(stack, bias=stack.bias + correction), probabilities, checked)
