"""The accuracy estimate, and the expanded set with its estimated precision."""

from collections.abc import Sequence

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.methods.auto.reporting.evidence import Evidence, Rate
from graphlabel.core.methods.ranking import expand_by_class
from graphlabel.core.results.audits import FAIR_CHANCE, AuditPlan, plan_audit
from graphlabel.core.results.auto_metrics import (
    ClassEstimate,
    ClassPrecision,
    Estimate,
    ExpansionEstimate,
    PrecisionPoint,
)
from graphlabel.core.results.result import Expansion
from graphlabel.core.specs.methods import Auto

_CURVE_POINTS = 50


class Assessment:
    kind_of_label = "class"

    def __init__(
        self, task: Task, answers: Ints, confidence: Floats, known: Bools, evidence: Evidence
    ) -> None:
        """`known` marks the nodes about which the data says anything."""
        self._task, self._known, self._evidence = task, known, evidence
        self._answers, self._confidence = answers, confidence
        self._unchecked = ~np.isin(self._answers, evidence.truth)
        # An uploaded pseudo-label has to earn its place in the expanded set again.
        pool = np.flatnonzero(~task.given & known)
        self._ranked = pool[np.argsort(-self._confidence[pool], kind="stable")]
        sizes = np.unique(np.ceil(np.linspace(0, len(pool), _CURVE_POINTS + 1)).astype(int))[1:]
        self._rates = {int(size): self._rate_of_surest(size) for size in sizes}

    def _rate_of_surest(self, size: int) -> Rate:
        nodes = self._ranked[:size]
        return self._rate(nodes, self._evidence.confidence >= self._confidence[nodes[-1]])

    def _rate(self, nodes: Ints, alike: Bools) -> Rate:
        unchecked = float(self._unchecked[nodes].mean())
        return self._evidence.rate(self._confidence[nodes], alike, unchecked)

    def _coverage(self, size: int) -> float:
        return size / max(1, int((~self._task.given).sum()))

    def estimate(self) -> Estimate:
        evidence, unlabeled = self._evidence, np.flatnonzero(self._task.train == UNLABELED)
        per_class = []
        for target, label in enumerate(self._task.classes):
            nodes = unlabeled[self._answers[unlabeled] == target]
            if len(nodes):
                figures = interval_of(self._rate(nodes, evidence.answers == target))
                per_class.append(ClassEstimate(label=label, nodes=len(nodes), **figures))
        overall = interval_of(self._overall_rate())
        return Estimate(checked=len(evidence.right), per_class=per_class, **overall)

    def _overall_rate(self) -> Rate:
        evidence, unlabeled = self._evidence, np.flatnonzero(self._task.train == UNLABELED)
        if len(unlabeled):
            return self._rate(unlabeled, np.ones_like(evidence.right))
        # With no node left to label, it says how a new one would fare.
        accuracy = evidence.accuracy()
        return Rate(0.5 if accuracy is None else accuracy, len(evidence.right))

    def expand(self, spec: Auto) -> tuple[Expansion, ExpansionEstimate]:
        if spec.target_precision is None:
            expansion = self.expand_by_share(spec.alpha or 0)
        else:
            expansion = self.expand_to_precision(spec.target_precision)
        return expansion, self.describe(expansion, one_threshold=spec.target_precision is not None)

    def expand_by_share(self, alpha: float) -> Expansion:
        given = np.where(self._task.given, self._task.train, UNLABELED)
        return expand_by_class(given, self._answers, self._confidence, alpha, self._known)

    def expand_to_precision(self, target: float) -> Expansion:
        supported = (size for size, rate in self._rates.items() if rate.lower_bound() >= target)
        nodes = self._ranked[: max(supported, default=0)]
        return Expansion(nodes, self._answers[nodes], self._confidence[nodes])

    def describe(self, expansion: Expansion, *, one_threshold: bool) -> ExpansionEstimate:
        evidence, size = self._evidence, len(expansion.nodes)
        # A held-out answer is like the set's if it is as sure as the set's least sure.
        # With tags, the last entry is for the answers that have none.
        thresholds = np.full(len(self._task.classes) + 1, np.inf)
        np.minimum.at(thresholds, expansion.targets, expansion.scores)
        if one_threshold:
            thresholds[:] = thresholds.min()
        alike = evidence.confidence >= thresholds[evidence.answers]
        value, low = self._precision(expansion.nodes, alike)
        return ExpansionEstimate(
            nodes=size,
            coverage=self._coverage(size),
            precision=value,
            low=low,
            per_class=self._class_precisions(expansion, alike),
            curve=self._curve(),
        )

    def _precision(self, nodes: Ints, alike: Bools) -> tuple[float | None, float | None]:
        if not len(nodes):
            return None, None
        rate = self._rate(nodes, alike)
        return rate.value, rate.lower_bound()

    def _class_precisions(self, expansion: Expansion, alike: Bools) -> list[ClassPrecision]:
        per_class = []
        for target, label in enumerate(self._task.classes):
            nodes = expansion.nodes[expansion.targets == target]
            value, low = self._precision(nodes, alike & (self._evidence.answers == target))
            figures = ClassPrecision(label=label, nodes=len(nodes), precision=value, low=low)
            per_class.append(figures)
        return per_class

    def _curve(self) -> list[PrecisionPoint]:
        return [
            PrecisionPoint(
                min_confidence=float(self._confidence[self._ranked[size - 1]]),
                coverage=self._coverage(size),
                precision=rate.value,
                low=rate.lower_bound(),
            )
            for size, rate in self._rates.items()
        ]

    def warnings(self, expansion: ExpansionEstimate, target: float | None) -> list[Notice]:
        if expansion.nodes:
            return _class_warnings(expansion.per_class, target, self.kind_of_label)
        return [self._too_little_evidence(target)] if target and self._rates else []

    def _too_little_evidence(self, target: float) -> Notice:
        detail = (
            f"The {len(self._evidence.right):,} labels that could be checked show no set with a "
            f"precision of {target:g}, so no node was pseudo-labelled."
        )
        if self._task.askable.any():
            detail += " " + _audit_advice(plan_audit(self._confidence[self._task.askable], target))
        return Notice(code="target_precision_unsupported", detail=detail)


def _audit_advice(plan: AuditPlan) -> str:
    if plan.allowed_errors < 0:
        return f"Not even an audit of {plan.size:,} nodes could prove it. Lower the target."
    otherwise = "" if plan.chance >= FAIR_CHANCE else " More labels would raise that chance."
    return (
        f"An audit of {plan.size:,} nodes may prove it for the {plan.population:,} surest, with a "
        f"chance of {plan.chance:.0%} going by their confidence.{otherwise} To start one, send "
        "this `target_precision` to the job's `audits`, or to `graphlabel audits create`."
    )


def interval_of(rate: Rate) -> dict[str, float]:
    low, high = rate.interval()
    return {"accuracy": rate.value, "low": low, "high": high}


def _class_warnings(
    classes: Sequence[ClassPrecision], target: float | None, kind: str
) -> list[Notice]:
    absent = [each.label for each in classes if each.precision is None]
    missing = [c.label for c in classes if c.precision is not None and c.precision < (target or 0)]
    warnings = []
    if absent:
        detail = f"The expanded set has no pseudo-label of the {kind} {list_names(absent)}."
        warnings.append(Notice(code="class_not_expanded", detail=f"{detail} Label more of it."))
    if missing:
        detail = (
            f"The expanded set as a whole meets the target, but its {kind} {list_names(missing)} "
            f"is estimated to miss it. Label more of that {kind}."
        )
        warnings.append(Notice(code="class_misses_target_precision", detail=detail))
    return warnings
