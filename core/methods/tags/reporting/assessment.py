"""The estimate and the expanded set. A list counts as a class does, and each tag by itself too."""

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.reporting.assessment import Assessment, interval_of
from graphlabel.core.methods.auto.reporting.evidence import Evidence, Rate
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.folds import rarest_tags
from graphlabel.core.results.auto_metrics import ClassEstimate, ClassPrecision, Estimate
from graphlabel.core.results.result import Expansion

# A tag's held-out answers correct its probabilities only as far as they outnumber this many.
_TRUSTED_CHECKS = 5


class TagAssessment(Assessment):
    """Answers are grouped by their rarest tag, so that a share of each group holds every tag."""

    kind_of_label = "tag"

    def __init__(
        self, task: Task, answers: TagAnswers, checked: TagAnswers, truth: Bools, known: Bools
    ) -> None:
        self._tagged, self._checked, self._truth = answers, checked, truth
        self._chances = answers.chances_of_chosen()
        self._checked_lists: Bools = checked.chosen.toarray() > 0
        sizes = answers.chosen.sum(0)
        groups, right = rarest_tags(checked.chosen, sizes), (self._checked_lists == truth).all(1)
        evidence = Evidence(groups, groups, checked.confidence, right, np.ones(len(right)))
        super().__init__(
            task, rarest_tags(answers.chosen, sizes), answers.confidence, known, evidence
        )

    def estimate(self) -> Estimate:
        judged = self._task.train == UNLABELED
        overall = interval_of(self._overall_rate())
        judged = judged if judged.any() else ~judged
        micro_f1 = self._micro_f1(judged)
        low, high = micro_f1.interval()
        return Estimate(
            **overall,
            checked=len(self._truth),
            per_class=self._by_tag(judged),
            micro_f1=micro_f1.value,
            micro_f1_low=low,
            micro_f1_high=high,
        )

    def _micro_f1(self, judged: Bools) -> Rate:
        """What the probabilities claim, less what they overstated for the held-out nodes."""
        sizes = self._tagged.chosen.sum(1) + self._tagged.probabilities.sum(1)
        claimed = _f1(self._chances.sum(1)[judged], sizes[judged])
        if not len(self._truth):
            return Rate(claimed, 0)
        lists, chances = self._checked_lists, self._checked.probabilities
        right, true_sizes = (lists & self._truth).sum(1), lists.sum(1) + self._truth.sum(1)
        found = _f1(right, true_sizes)
        overstated = _f1((lists * chances).sum(1), lists.sum(1) + chances.sum(1)) - found
        # A node's tags are right or wrong together, so the nodes are what was sampled.
        variance = np.square(2 * right - found * true_sizes).sum() / max(1, true_sizes.sum()) ** 2
        checks = found * (1 - found) / variance if variance > 1e-12 else len(right)
        trials = 1 / (1 + len(right) / judged.sum()) * min(checks, true_sizes.sum())
        return Rate(float(np.clip(claimed - overstated, 0, 1)), float(trials))

    def _by_tag(self, judged: Bools) -> list[ClassEstimate]:
        counts, rates = self._precisions(np.flatnonzero(judged), np.ones(len(self._truth), bool))
        expected = judged.astype(np.float32) @ self._tagged.probabilities
        estimates = []
        for tag, count, rate, size in zip(self._task.classes, counts, rates, expected, strict=True):
            if count:
                right = rate.value * count
                size = max(float(size), right, 1e-9)
                figures = {"recall": right / size, "f1": 2 * right / (count + size)}
                estimates.append(
                    ClassEstimate(label=tag, nodes=count, **interval_of(rate), **figures)
                )
        return estimates

    def _class_precisions(self, expansion: Expansion, alike: Bools) -> list[ClassPrecision]:
        counts, rates = self._precisions(expansion.nodes, alike)
        return [
            ClassPrecision(
                label=tag,
                nodes=count,
                precision=rate.value if count else None,
                low=rate.lower_bound() if count else None,
            )
            for tag, count, rate in zip(self._task.classes, counts, rates, strict=True)
        ]

    def _precisions(self, nodes: Ints, alike: Bools) -> tuple[list[int], list[Rate]]:
        """How many of these nodes got each tag, and how many of those have it."""
        counts = self._tagged.chosen[nodes].sum(0, np.float64)
        claimed = self._chances[nodes].sum(0, np.float64) / np.maximum(counts, 1)
        lists = self._checked_lists[alike]
        checks = lists.sum(0)
        excess = (lists * (self._checked.probabilities[alike] - self._truth[alike])).sum(0)
        values = np.clip(claimed - excess / (checks + _TRUSTED_CHECKS), 0, 1)
        trials = checks * counts / np.maximum(checks + counts, 1)
        return counts.astype(int).tolist(), list(map(Rate, values.tolist(), trials.tolist()))


def _f1(right: Floats | Ints, sizes: Floats | Ints) -> float:
    """`sizes` count each node's answered tags and its true ones."""
    return float(2 * right.sum(dtype=np.float64) / max(sizes.sum(dtype=np.float64), 1e-9))
