"""Dropout masks as a hash of the run, the draw and the position.

No mask is stored, and a run gets the same masks on any device and in any company of runs.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

# Odd 32-bit multipliers: the golden ratio's, and the two of Chris Wellons's lowbias32 hash.
SPREAD = 0x9E3779B1
MIX_FIRST = 0x7FEB352D
MIX_SECOND = 0x846CA68B


def _signed(bits: int) -> int:
    return (bits + 2**31) % 2**32 - 2**31


@dataclass(frozen=True)
class Mask:
    keys: Tensor
    """int32, one a run."""
    rate: float

    @classmethod
    def keeping_all(cls, runs: int) -> "Mask":
        return cls(torch.zeros(runs, dtype=torch.int32), 0)

    @property
    def threshold(self) -> int:
        return int(self.rate * 2**32) - 2**31

    @property
    def scale(self) -> float:
        return 1 / (1 - self.rate)

    def keeps(self, count: int) -> Tensor:
        """[runs, count]: whether each position survives."""
        positions = torch.arange(count, dtype=torch.int32, device=self.keys.device)
        bits = (positions * _signed(SPREAD)) ^ self.keys[:, None]
        # torch shifts signed integers only, so the copies of the sign bit are masked off.
        bits = (bits ^ ((bits >> 16) & 0xFFFF)) * _signed(MIX_FIRST)
        bits = (bits ^ ((bits >> 15) & 0x1FFFF)) * _signed(MIX_SECOND)
        return bits >= self.threshold


@dataclass(frozen=True)
class Masks:
    """What a perceptron drops: single feature values, all of a node's, and hidden units."""

    entries: Mask | None = None
    rows: Mask | None = None
    hidden: Mask | None = None


class Dropout:
    """Draws a fresh mask at each call. Without keys it is switched off, for evaluation."""

    def __init__(self, keys: Tensor | None = None) -> None:
        self.keys = keys
        self._draws = 0

    def __call__(self, rate: float) -> Mask | None:
        if self.keys is None or rate == 0:
            return None
        self._draws += 1
        return Mask(self.keys ^ _signed(self._draws * MIX_SECOND), rate)


NO_DROPOUT = Dropout()
