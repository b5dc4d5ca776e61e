"""The answers, the expanded set, the figures and the warnings of a job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.methods.auto.reporting.assessment import Assessment
from graphlabel.core.methods.auto.reporting.evidence import Evidence
from graphlabel.core.methods.auto.reporting.rare_classes import Rankings
from graphlabel.core.methods.auto.scores import decide, label_counts
from graphlabel.core.methods.auto.weighing.folds import Folds
from graphlabel.core.methods.auto.weighing.members import Member
from graphlabel.core.methods.auto.weighing.probabilities import Weighed
from graphlabel.core.methods.reach import unreached_warnings
from graphlabel.core.results.auto_metrics import CandidateScore, SelfTrainingGain
from graphlabel.core.results.result import Expansion
from graphlabel.core.specs.methods import Auto

_FEW_CHECKS = 10


@dataclass(frozen=True, eq=False)
class Report:
    answers: Ints
    expansion: Expansion
    figures: dict[str, Any]
    """Fields of `Metrics`."""
    warnings: list[Notice]


def make_report(
    task: Task,
    spec: Auto,
    folds: Folds,
    members: Sequence[Member],
    first: Weighed,
    final: Weighed,
    known: Bools,
    costs: Floats,
) -> Report:
    """`first` is without the self-trained members. `known` marks the nodes that data speaks of."""
    shares = final.probabilities.mean(0, np.float64)
    evidence = Evidence.of(final.held_out, folds.truth, shares, costs)
    if task.val_of_other_classes.any():
        misses = final.probabilities[task.val_of_other_classes]
        evidence = evidence.with_misses(misses, int((task.val != UNLABELED).sum()), costs)
    answers, confidence = decide(final.probabilities, costs)
    assessment = Assessment(task, answers, confidence, known, evidence)
    expansion, described = assessment.expand(spec)

    figures = _comparison(members, first, final, folds, shares) | {"expansion": None}
    warnings = _warnings(task, known, folds) + assessment.warnings(described, spec.target_precision)
    unlabeled = task.train == UNLABELED
    is_checked = bool(len(evidence.right))
    # With a label for each class, the interval says how little is known. Without, nothing can.
    if is_checked or label_counts(task.train, len(task.classes)).all():
        figures |= {"estimate": assessment.estimate(), "expansion": described}
    if is_checked:
        judged = unlabeled if unlabeled.any() else ~unlabeled
        truth = folds.truth[:, None] == np.arange(len(task.classes))
        weights = evidence.weights[: len(truth)]
        rankings = Rankings(
            task.classes, final.probabilities[judged], final.held_out, truth, weights
        )
        figures |= {"baseline": rankings.baseline(), "ranking": rankings.describe()}
        warnings += rankings.warnings(answers[judged]) if unlabeled.any() else []
    return Report(answers, expansion, figures, warnings)


def _comparison(
    members: Sequence[Member], first: Weighed, final: Weighed, folds: Folds, shares: Floats
) -> dict[str, Any]:
    def accuracy(held_out: Floats) -> float | None:
        return Evidence.of(held_out, folds.truth, shares).accuracy()

    weights = final.stack.weights / final.stack.weights.sum()
    candidates = [
        CandidateScore(
            name=member.candidate.name,
            uses_graph=member.candidate.uses_graph,
            self_trained=member.candidate.self_trained,
            held_out_accuracy=accuracy(member.held_out + member.offset / member.spread),
            weight=weight,
        )
        for member, weight in zip(members, weights, strict=True)
    ]
    before, after, gain = accuracy(first.held_out), accuracy(final.held_out), None
    if before is not None and after is not None:
        weight = sum(candidate.weight for candidate in candidates if candidate.self_trained)
        gain = SelfTrainingGain(before=before, after=after, weight=weight)
    curves = [member.curve for member in members if member.curve]
    return {"candidates": candidates, "self_training": gain, "curves": curves}


def _warnings(task: Task, known: Bools, folds: Folds) -> list[Notice]:
    warnings = unreached_warnings(known)
    counts = label_counts(task.train, len(task.classes))
    if not counts.any() and not len(folds.nodes):
        detail = (
            "The job had only the classes' descriptions, so nothing shows how good its labels "
            "are, and their confidence is rough. Label a few of its suggestions to get an estimate."
        )
        return [*warnings, Notice(code="no_labels", detail=detail)]
    if counts.any() and not counts.all():
        names = list_names([task.classes[target] for target in np.flatnonzero(counts == 0)])
        detail = (
            f"There is a description and no train label for {names}, so no estimate can vouch for "
            "that. If a labelled class was meant, check the spelling."
        )
        warnings.append(Notice(code="class_only_described", detail=detail))
    if len(folds.nodes) < _FEW_CHECKS:
        detail = (
            f"Only {len(folds.nodes)} labels could be held out and checked, so the confidence and "
            "the estimate are rough. A label can be checked only beside another of its class "
            "and, where nodes have no features, another in its component."
        )
        warnings.append(Notice(code="few_labels_to_check", detail=detail))
    return warnings
