"""How well each class can be found by its probability, which accuracy hides for a rare one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.errors import Notice
from graphlabel.core.results.auto_metrics import ClassRanking, RankingPoint

# Where the curve has its points, in multiples of the class's estimated size.
_COUNTS = np.r_[np.linspace(0.05, 1.5, 30), 1.75, 2, 2.5, 3, 4, 6, 10]
_FEW_COUNTS = np.array([0.25, 0.5, 0.75, 1, 1.5, 3])
_CLASSES_WITH_FULL_CURVES = 50
# Held-out labels correct the probabilities only as far as they outnumber this many.
_TRUSTED_HITS = 5


@dataclass(frozen=True, eq=False)
class Rankings:
    classes: Sequence[str]
    probabilities: Floats
    """Of the nodes without a train label."""
    held_out: Floats
    truth: Bools
    """[checked nodes, classes], as `held_out` is."""
    weights: Floats

    def baseline(self) -> float:
        return float(self.probabilities.mean(0, np.float64).max())

    def describe(self) -> list[ClassRanking]:
        by_class = np.ascontiguousarray(self.probabilities.T)
        return [self._ranking(target, chances) for target, chances in enumerate(by_class)]

    def _ranking(self, target: int, chances: Floats) -> ClassRanking:
        thresholds = np.sort(chances)[::-1]
        hits = self._hits(target, thresholds)
        precision, recall = hits / np.arange(1, len(hits) + 1), hits / max(hits[-1], 1e-30)
        multiples = _COUNTS if len(self.classes) <= _CLASSES_WITH_FULL_CURVES else _FEW_COUNTS
        wanted = np.r_[np.ceil(multiples * hits[-1]), len(hits)].clip(1, len(hits)).astype(int)
        # A threshold takes in every node that ties with it.
        counts = np.unique(np.searchsorted(-thresholds, -thresholds[wanted - 1], "right"))
        curve = [
            RankingPoint(
                threshold=thresholds[count - 1],
                count=count,
                precision=precision[count - 1],
                recall=recall[count - 1],
            )
            for count in counts.tolist()
        ]
        average = np.diff(recall, prepend=0) @ precision
        return ClassRanking(label=self.classes[target], average_precision=average, curve=curve)

    def _hits(self, target: int, thresholds: Floats) -> Floats:
        """How many nodes of the class lie at or above each threshold, from the highest down.

        It is the sum of their probabilities, scaled by how the held-out ones above it fared.
        """
        chances = self.held_out[:, target]
        order = np.argsort(-chances)
        weights = self.weights[order] * len(order) / max(self.weights.sum(), 1e-30)
        own = self.truth[order, target]
        trusted = _TRUSTED_HITS * (weights[own].mean() if own.any() else 1)
        found = trusted + np.r_[0, np.cumsum(weights * own)]
        claimed = trusted + np.r_[0, np.cumsum(weights * chances[order])]
        above = np.searchsorted(-chances[order], -thresholds, "right")
        hits = np.cumsum(thresholds, dtype=np.float64) * (found / claimed)[above]
        bounded: Floats = np.minimum(np.maximum.accumulate(hits), np.arange(1, len(hits) + 1))
        return bounded

    def warnings(self, answers: Ints) -> list[Notice]:
        """`answers` are for the same nodes as the probabilities."""
        sizes = self.probabilities.sum(0, np.float64)
        chances = self.probabilities[np.arange(len(answers)), answers]
        found = np.bincount(answers, chances, len(sizes))
        is_small = (sizes < sizes.mean() / 2) & (sizes >= 3)
        missed = np.flatnonzero(is_small & (found < sizes / 2))
        if not len(missed):
            return []
        worst = missed[np.argmax((sizes - found)[missed])]
        name, cost = self.classes[worst], round(sizes.max() / sizes[worst])
        others = f" So are {len(missed) - 1:,} more small classes." if len(missed) > 1 else ""
        detail = (
            f"The small class {name!r} is probably mostly missed: of about {sizes[worst]:,.0f} "
            f"such nodes, about {found[worst]:,.0f} got that label.{others} To find more, sort by "
            "its probability (the metrics' `ranking` says how far down to go), set `class_costs` "
            f"to {json.dumps({name: cost}, ensure_ascii=False)}, or label more of it."
        )
        return [Notice(code="rare_class", detail=detail)]
