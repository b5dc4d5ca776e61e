"""From a method's outcome to the result: given labels restored, and every stage scored."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import UNLABELED, Labels
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice, list_names
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.results.result import Expansion, Result, Source
from graphlabel.core.results.scoring import Answers, score


def deliver(outcome: Outcome, task: Task, labels: Labels, device: str) -> Result:
    classes, targets, confidence = _final_answers(outcome, task)
    expansion = outcome.expansion
    if "expansion" not in outcome.figures:  # Figures that describe the set would no longer hold.
        expansion = _with_earlier_pseudo_labels(expansion, task, targets)
    sources = np.full(task.nodes, Source.PREDICTED, np.int8)
    sources[expansion.nodes] = Source.PSEUDO
    sources[task.given] = Source.GIVEN
    final = Answers("final", outcome.model, targets[None])
    metrics = score([*outcome.answers, final], classes, labels)
    return Result(
        classes=classes,
        tags=task.classes if outcome.lists else (),
        separator=task.separator,
        targets=targets,
        confidence=confidence,
        sources=sources,
        probabilities=outcome.probabilities,
        first_stage_probabilities=outcome.first_stage_probabilities,
        expansion=expansion,
        metrics=metrics.model_copy(update=outcome.figures),
        warnings=(*_untrained_classes(task, labels), *outcome.warnings),
        device=device,
        model=outcome.trained_model,
        review=outcome.review,
    )


def _final_answers(outcome: Outcome, task: Task) -> tuple[tuple[str, ...], Ints, Floats]:
    if lists := outcome.lists:
        return lists.texts, lists.targets, lists.confidence
    answers = outcome.probabilities.argmax(1) if outcome.targets is None else outcome.targets
    targets = np.where(task.given, task.train, answers).astype(np.int32)
    confidence = np.minimum(outcome.probabilities[np.arange(task.nodes), targets], 1)
    return task.classes, targets, confidence


def _with_earlier_pseudo_labels(expansion: Expansion, task: Task, answers: Ints) -> Expansion:
    """Nodes that came with a pseudo-label stay in the set, last, with this job's answers."""
    earlier = np.setdiff1d(np.flatnonzero((task.train != UNLABELED) & ~task.given), expansion.nodes)
    return Expansion(
        nodes=np.concatenate([expansion.nodes, earlier]),
        targets=np.concatenate([expansion.targets, answers[earlier]]),
        scores=np.concatenate([expansion.scores, np.zeros(len(earlier))]),
    )


def _untrained_classes(task: Task, labels: Labels) -> list[Notice]:
    missing = sorted(set(labels.vocabulary()) - set(task.classes))
    if not missing:
        return []
    kind = "tag" if labels.multi_label else "class"
    detail = f"No train label has the {kind} {list_names(missing)}, so no node gets it. Add one."
    return [Notice(code="class_without_train_labels", detail=detail)]
