"""Weighing the candidates: probabilities = softmax(Σ weight × scores + bias).

The weights' sum acts as a temperature, so one fit both chooses and calibrates. A handful of labels
cannot choose among twenty models, so every weight starts from a prior and moves as evidence grows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.methods.auto.candidate import Candidate
from graphlabel.core.methods.auto.scores import softmax

# How far, as standard deviations of a logarithm, a data set is expected to stray from the prior.
_ALL_WEIGHTS = 0.7
_SMOOTHED_OR_NOT = 0.8
_SELF_TRAINED_OR_NOT = 0.7
_PROFILES_OR_NOT = 0.7
_ONE_WEIGHT = 0.6
_LEAN = 0.5
_BIAS = 0.1

# The prior: the sum of the weights, and how far the bias leans toward classes with more labels.
_TOTAL_WEIGHT = 1.5
_USUAL_LEAN = 1.0

# How a candidate's record on its own moves its prior. See `Stacker._merits`.
_MERIT = 2
_LEAST_MERIT = -6
_TOLERANCE_A_LABEL = 1 / 3
_PLAUSIBLE_FROM = 0.1
_TEMPERATURES = (0.25, 0.5, 1, 1.5, 2.5)

_PARTS = 5
_MOST_CHECKS = 30_000
_MOST_RIVALS = 32


@dataclass(frozen=True, eq=False)
class Stack:
    weights: Floats
    bias: Floats

    def logits(self, scores: Iterable[Floats]) -> Floats:
        """From each candidate's standardised [nodes, classes], of which it holds one at a time."""
        logits: Floats = self.bias.astype(np.float32)
        for weight, candidate in zip(self.weights, scores, strict=True):
            logits = (logits + np.float32(weight) * candidate).astype(np.float32, copy=False)
        return logits

    def probabilities(self, scores: Sequence[Floats] | Floats) -> Floats:
        return softmax(self.logits(scores))


@dataclass(frozen=True, eq=False)
class Checks:
    """For each held-out label, the scores of its class and then of the rivals that matter."""

    classes: Ints
    """[labels, places]."""
    scores: Floats
    """[candidates, labels, places]."""
    alone: Floats
    """[temperatures, candidates, labels]: each label's log-likelihood under one candidate."""

    @classmethod
    def of(cls, held_out: Sequence[Floats] | Floats, truth: Ints, start: Stack) -> Self:
        """Among hundreds of classes, all but a few have next to no probability."""
        places = min(len(start.bias), 1 + _MOST_RIVALS)
        rows, logits = np.arange(len(truth))[:, None], start.logits(held_out)
        logits[rows[:, 0], truth] = -np.inf
        rivals = np.argpartition(-logits, places - 2, axis=1)[:, : places - 1]
        classes = np.c_[truth, rivals]
        scores = np.stack([each[rows, classes] for each in held_out])
        bias = start.bias[classes].astype(np.float32)
        alone = np.log([softmax(t * scores + bias)[:, :, 0] + 1e-30 for t in _TEMPERATURES])
        return cls(classes, scores.astype(np.float64), alone)

    def only(self, labels: Bools | slice) -> Self:
        return type(self)(self.classes[labels], self.scores[:, labels], self.alone[:, :, labels])


class Stacker:
    def __init__(self, candidates: Sequence[Candidate], label_counts: Ints) -> None:
        priors = np.array([candidate.prior for candidate in candidates])
        self._log_priors = np.log(priors / priors.sum())
        self._tolerance = _TOLERANCE_A_LABEL * label_counts.mean()
        self._is_plausible = priors >= _PLAUSIBLE_FROM * priors.max()
        self._reads_profiles = np.array([each.reads_profiles for each in candidates])
        kinds = [
            (
                _SMOOTHED_OR_NOT * (each.uses_graph and not each.reads_profiles),
                _SELF_TRAINED_OR_NOT * each.self_trained,
                _PROFILES_OR_NOT * each.reads_profiles,
            )
            for each in candidates
        ]
        # Candidates of one kind rise and fall together, which takes less evidence.
        self._moves = np.hstack([kinds, _ONE_WEIGHT * np.eye(len(candidates))])
        self._sizes = np.log(label_counts) - np.log(label_counts).mean()
        self._start = np.zeros(2 + self._moves.shape[1] + len(label_counts))
        self.prior = self._stack(self._start, np.zeros(len(candidates)))

    def _merits(self, checks: Checks) -> Floats:
        """How far each candidate alone falls short of the best, in units that grow as noise does.

        A joint fit lowers a poor candidate's weight only as far as it must. With a few labels,
        ten of those together would still outvote one that is good.
        """
        likelihoods = checks.alone.sum(2, np.float64).max(0)
        # Among a dozen labels, a long shot is often the best by luck, so it sets no standard.
        best = np.where(self._is_plausible, likelihoods, -np.inf).argmax()
        shortfalls = (likelihoods - likelihoods[best]) / np.sqrt(max(1, len(checks.classes)))
        if not self._reads_profiles[best]:
            # The other candidates are much alike, and the joint fit sorts them as labels grow.
            shortfalls[~self._reads_profiles] += self._tolerance
        merits: Floats = np.clip(_MERIT * shortfalls, _LEAST_MERIT, 0)
        return merits

    def _stack(self, parameters: Floats, merits: Floats) -> Stack:
        total, lean, moves, bias = np.split(parameters, [1, 2, 2 + self._moves.shape[1]])
        return Stack(
            _TOTAL_WEIGHT
            * np.exp(_ALL_WEIGHTS * total)
            * softmax(self._log_priors + merits + self._moves @ moves),
            (_USUAL_LEAN + _LEAN * lean) * self._sizes + _BIAS * bias,
        )

    def fit(self, checks: Checks) -> Stack:
        """The likeliest stack, given the checks."""
        checks = checks.only(slice(None, None, 1 + len(checks.classes) // _MOST_CHECKS))
        classes, scores = checks.classes, np.ascontiguousarray(checks.scores)
        merits = self._merits(checks)

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            stack = self._stack(parameters, merits)
            errors = softmax(np.tensordot(stack.weights, scores, 1) + stack.bias[classes])
            loss = -np.log(errors[:, 0] + 1e-300).sum()
            errors[:, 0] -= 1
            for_logs = stack.weights * np.tensordot(scores, errors, 2)
            for_shares = for_logs - for_logs.sum() * stack.weights / stack.weights.sum()
            for_bias = np.bincount(classes.ravel(), errors.ravel(), len(self._sizes))
            first = [_ALL_WEIGHTS * for_logs.sum(), _LEAN * for_bias @ self._sizes]
            gradient = np.concatenate([first, for_shares @ self._moves, _BIAS * for_bias])
            return loss + parameters @ parameters / 2, gradient + parameters

        bounds, options = [(-20, 20)] * len(self._start), {"ftol": 1e-6}
        found = minimize(loss_and_gradient, self._start, jac=True, bounds=bounds, options=options)
        return self._stack(found.x, merits)

    def cross_fit(self, checks: Checks, held_out: Sequence[Floats]) -> Floats:
        """Logits for each label from a stack that did not see it either."""
        logits: Floats = np.empty_like(held_out[0])
        parts = np.arange(len(logits)) % _PARTS
        for part in np.unique(parts):
            stack = self.fit(checks.only(parts != part))
            logits[parts == part] = stack.logits([each[parts == part] for each in held_out])
        return logits
