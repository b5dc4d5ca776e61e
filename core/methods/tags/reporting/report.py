"""The figures and warnings of a job on tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphlabel.core.arrays import Bools, Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.methods.auto.inputs.class_names import unused_descriptions
from graphlabel.core.methods.auto.inputs.features import text_columns
from graphlabel.core.methods.auto.reporting.rare_classes import Rankings
from graphlabel.core.methods.reach import unreached_warnings
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.folds import TagFolds
from graphlabel.core.methods.tags.reporting.assessment import TagAssessment
from graphlabel.core.methods.tags.weighing.lists import best_threshold
from graphlabel.core.methods.tags.weighing.stacking import Checks, Stacker, TagStack
from graphlabel.core.results.auto_metrics import CandidateScore
from graphlabel.core.specs.methods import Auto

_FEW_CHECKS = 10
_FEW_EXAMPLES = 3
_PAIRS_THAT_COMPARE = 200_000


@dataclass(frozen=True, eq=False)
class Report:
    expanded: Ints
    figures: dict[str, Any]
    """Fields of `Metrics`."""
    warnings: list[Notice]


def make_report(
    task: Task, spec: Auto, folds: TagFolds, answers: TagAnswers, checked: TagAnswers, known: Bools
) -> Report:
    """`known` marks the nodes that the data speaks of."""
    assessment = TagAssessment(task, answers, checked, folds.truth, known)
    expansion, described = assessment.expand(spec)
    warnings = unreached_warnings(known) + _label_warnings(task, folds)
    warnings += assessment.warnings(described, spec.target_precision)
    if not text_columns(task.views):
        warnings += unused_descriptions(task, spec.class_descriptions, None)
    figures: dict[str, Any] = {"expansion": None}
    if len(folds.truth) or len(folds.trained):
        figures = {"estimate": assessment.estimate(), "expansion": described}
    if len(folds.truth):
        unlabeled = task.train == UNLABELED
        chances = answers.probabilities[unlabeled if unlabeled.any() else slice(None)]
        even = np.ones(len(folds.truth))
        rankings = Rankings(task.classes, chances, checked.probabilities, folds.truth, even)
        sizes = np.unique(np.packbits(folds.truth, axis=1), axis=0, return_counts=True)[1]
        figures |= {"baseline": float(sizes.max() / sizes.sum()), "ranking": rankings.describe()}
    return Report(expansion.nodes, figures, warnings)


def compare(
    candidates: Sequence[TagCandidate], stack: TagStack, checks: Checks
) -> list[CandidateScore]:
    """How each candidate fares alone on the held-out nodes, and its say among the others."""
    stride = 1 + checks.truth.size // _PAIRS_THAT_COMPARE
    checks = checks.only(np.arange(len(checks.truth)) % stride == 0)
    rarity = checks.support.rarity.mean() if len(checks.truth) else 1
    says = np.maximum(stack.weights @ [1, rarity], 1e-9)
    if len(checks.truth):
        says *= [max(float(scores.std()), 1e-9) for scores in checks.scores]
    compared = []
    for candidate, scores, say in zip(candidates, checks.scores, says / says.sum(), strict=True):
        accuracy = micro_f1 = None
        if len(truth := checks.truth):
            alone = Checks([scores], checks.support, truth, checks.seen)
            own_stack = Stacker.of([candidate]).fit(alone)
            chances = own_stack.probabilities([scores], checks.support) * checks.seen
            chosen = chances >= best_threshold(chances, truth)
            accuracy = (chosen == truth).all(1).mean()
            micro_f1 = 2 * (chosen & truth).sum() / max(1, chosen.sum() + truth.sum())
        compared.append(
            CandidateScore(
                name=candidate.name,
                uses_graph=candidate.uses_graph,
                self_trained=False,
                held_out_accuracy=accuracy,
                held_out_micro_f1=micro_f1,
                weight=say,
            )
        )
    return compared


def _label_warnings(task: Task, folds: TagFolds) -> list[Notice]:
    if not len(folds.trained) and not len(folds.truth):
        detail = (
            "The job had only the tags' descriptions, so nothing shows how good its labels are, "
            "and their confidence is rough. Label a few of its suggestions to get an estimate."
        )
        return [Notice(code="no_labels", detail=detail)]
    counts, warnings = folds.counts, []

    def names(chosen: Bools) -> str:
        return list_names([task.classes[tag] for tag in np.flatnonzero(chosen)])

    if counts.any() and not counts.all():
        detail = (
            f"There is a description and no train label for the tag {names(counts == 0)}, so no "
            "estimate can vouch for that. If a labelled tag was meant, check the spelling."
        )
        warnings.append(Notice(code="class_only_described", detail=detail))
    if (rare := (counts > 0) & (counts < _FEW_EXAMPLES)).any():
        detail = (
            f"The tag {names(rare)} has only one or two examples, so it is given mostly to nodes "
            "that are much like those. Label more nodes that have it."
        )
        warnings.append(Notice(code="rare_tag", detail=detail))
    if len(folds.truth) < _FEW_CHECKS:
        detail = (
            f"Only {len(folds.truth)} labelled nodes could be held out and checked, so the "
            "confidence and the estimate are rough. Label more nodes."
        )
        warnings.append(Notice(code="few_labels_to_check", detail=detail))
    return warnings
