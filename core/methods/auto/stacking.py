"""Weighing the candidates: probabilities = softmax(Σ weight × scores + bias).

The weights' sum acts as a temperature, so one fit both chooses and calibrates. A handful of labels
cannot choose among ten models, so every weight starts from a prior and moves as evidence grows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.candidate import Candidate
from graphlabel.core.methods.auto.scores import softmax

# How far, as standard deviations of a logarithm, a data set is expected to stray from the prior.
_ALL_WEIGHTS, _GRAPH_OR_NOT, _SELF_TRAINED_OR_NOT, _ONE_WEIGHT, _BIAS = 0.7, 1.5, 0.7, 0.7, 0.3
_TOTAL_WEIGHT = 1.5
_PARTS = 5
_LABELS_FOR_HALF_TRUST = 3


@dataclass(frozen=True, eq=False)
class Stack:
    weights: Floats
    bias: Floats

    def probabilities(self, scores: Sequence[Floats] | Floats) -> Floats:
        """From each candidate's standardised [nodes, classes]."""
        logits = np.broadcast_to(self.bias, scores[0].shape).astype(np.float32)
        for weight, candidate in zip(self.weights, scores, strict=True):
            logits += np.float32(weight) * candidate
        return softmax(logits)


def size_correction(probabilities: Floats, label_counts: Ints) -> Floats:
    """A bias that moves from the classes' shares of the labels toward their shares of the nodes.

    It is one step of Saerens's EM for shifted priors (2002). More steps, or a whole step on few
    labels, let an accidental lean toward one class feed itself.
    """
    shares = probabilities.mean(0, np.float64) + 1e-9
    trust = label_counts.mean() / (label_counts.mean() + _LABELS_FOR_HALF_TRUST)
    correction: Floats = trust * np.log(shares * label_counts.sum() / label_counts)
    return correction


class Stacker:
    def __init__(self, candidates: Sequence[Candidate], label_counts: Ints) -> None:
        priors = np.array([candidate.prior for candidate in candidates])
        self._log_priors = np.log(priors / priors.sum())
        kinds = [
            (_GRAPH_OR_NOT * c.uses_graph, _SELF_TRAINED_OR_NOT * c.self_trained)
            for c in candidates
        ]
        # Candidates of one kind rise and fall together, which takes less evidence.
        self._moves = np.hstack([kinds, _ONE_WEIGHT * np.eye(len(candidates))])
        self._bias = 0.5 * np.log(label_counts / label_counts.mean())

    def _stack(self, parameters: Floats) -> Stack:
        total, moves, bias = np.split(parameters, [1, 1 + self._moves.shape[1]])
        shares = softmax(self._log_priors + self._moves @ moves)
        return Stack(
            _TOTAL_WEIGHT * np.exp(_ALL_WEIGHTS * total) * shares, self._bias + _BIAS * bias
        )

    def fit(self, held_out: Floats, truth: Ints) -> Stack:
        """The likeliest stack, given held-out scores of [candidates, labels, classes]."""
        rows, scores = np.arange(len(truth)), held_out.astype(np.float64)

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            stack = self._stack(parameters)
            errors = softmax(np.tensordot(stack.weights, scores, 1) + stack.bias)
            loss = -np.log(errors[rows, truth] + 1e-300).sum()
            errors[rows, truth] -= 1
            for_logs = stack.weights * np.tensordot(scores, errors, 2)
            for_shares = for_logs - for_logs.sum() * stack.weights / stack.weights.sum()
            parts = [_ALL_WEIGHTS * for_logs.sum()], for_shares @ self._moves, _BIAS * errors.sum(0)
            return loss + parameters @ parameters / 2, np.concatenate(parts) + parameters

        start = np.zeros(1 + self._moves.shape[1] + len(self._bias))
        bounds = [(-20, 20)] * len(start)
        return self._stack(minimize(loss_and_gradient, start, jac=True, bounds=bounds).x)

    def cross_fit(self, held_out: Floats, truth: Ints) -> Floats:
        """Probabilities for each label from a stack that did not see it either."""
        probabilities: Floats = np.empty_like(held_out[0])
        parts = np.arange(len(truth)) % _PARTS
        for part in np.unique(parts):
            stack = self.fit(held_out[:, parts != part], truth[parts != part])
            probabilities[parts == part] = stack.probabilities(held_out[:, parts == part])
        return probabilities
