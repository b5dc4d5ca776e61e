"""Rules for early stopping. Each reads the validation scores so far, as [epochs, runs]."""

from collections.abc import Callable

from torch import Tensor

StopRule = Callable[[Tensor], Tensor | None]
"""Gives a mask of the runs that should stop, or None while none can."""


def above_recent_mean(window: int, epochs: int) -> StopRule:
    """Once past half the epochs, stop when the score is above its mean over the last window."""

    def rule(scores: Tensor) -> Tensor | None:
        if window == 0 or len(scores) <= max(1, epochs // 2):
            return None
        return scores[-1] > scores[-window - 1 : -1].mean(0)

    return rule


def no_recent_best(window: int) -> StopRule:
    """Stop after `window` epochs that did not improve on the best score."""

    def rule(scores: Tensor) -> Tensor | None:
        if window == 0 or len(scores) <= window:
            return None
        return scores[-window:].amin(0) >= scores[:-window].amin(0)

    return rule
