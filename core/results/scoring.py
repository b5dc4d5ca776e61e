"""Answers against labels. The only step that sees test labels, and it runs after training."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.results.metrics import ClassScore, Confusion, Metrics, Stage, StageScore

MOST_CONFUSION_CLASSES = 1000
"""Beyond this, the matrices would take gigabytes, and are left out."""


@dataclass(frozen=True, eq=False)
class Answers:
    stage: Stage
    model: str
    targets: Ints
    """[runs, nodes]."""


def score(all_answers: Iterable[Answers], classes: tuple[str, ...], labels: Labels) -> Metrics:
    """`classes` names the answers. The labels may hold more, which are then always missed."""
    # A class that only the spec names comes last, so that the labels keep their numbers.
    only_answered = sorted(set(classes) - set(labels.classes))
    labels = replace(labels, classes=(*labels.classes, *only_answered))
    position = {name: index for index, name in enumerate(labels.classes)}
    renumbered = np.array([position[name] for name in classes])
    stages, per_class, confusion = [], [], []
    for answers in all_answers:
        for split in Split:
            scored = labels.trusted(split)
            if not scored.any():
                continue
            key: dict[str, Any] = {
                "stage": answers.stage,
                "model": answers.model,
                "split": split.name.lower(),
            }
            truth, guesses = labels.targets[scored], renumbered[answers.targets[:, scored]]
            tally = _Tally(truth, guesses, len(labels.classes))
            stages.append(tally.overall(key))
            per_class.extend(tally.by_class(key, labels.classes))
            if len(labels.classes) <= MOST_CONFUSION_CLASSES:
                matrix = tally.confusion().tolist()
                confusion.append(Confusion(**key, labels=list(labels.classes), matrix=matrix))
    return Metrics(stages=stages, per_class=per_class, confusion=confusion)


def _ratio(counts: Ints, totals: Ints) -> Floats:
    return counts / np.maximum(totals, 1)


class _Tally:
    """Counts of [runs, classes]."""

    def __init__(self, truth: Ints, guesses: Ints, classes: int) -> None:
        self._truth, self._guesses, self._classes = truth, guesses, classes
        self._support = np.bincount(truth, minlength=classes)
        self._guessed = np.array([np.bincount(run, minlength=classes) for run in guesses])
        self._right = np.array([np.bincount(r[r == truth], minlength=classes) for r in guesses])
        self._f1 = _ratio(2 * self._right, self._support + self._guessed)

    def overall(self, key: dict[str, Any]) -> StageScore:
        accuracies = self._right.sum(1) / len(self._truth)
        # As in scikit-learn, a class that is neither true nor answered does not count.
        counted = np.count_nonzero(self._support + self._guessed, axis=1)
        return StageScore(
            **key,
            support=len(self._truth),
            accuracy=accuracies.mean(),
            accuracy_std=accuracies.std(),
            macro_f1=(self._f1.sum(1) / counted).mean(),
        )

    def by_class(self, key: dict[str, Any], names: tuple[str, ...]) -> list[ClassScore]:
        precision = _ratio(self._right, self._guessed).mean(0)
        recall, f1 = _ratio(self._right, self._support).mean(0), self._f1.mean(0)
        return [
            ClassScore(
                **key,
                label=name,
                support=int(self._support[index]),
                precision=precision[index],
                recall=recall[index],
                f1=f1[index],
            )
            for index, name in enumerate(names)
        ]

    def confusion(self) -> Floats:
        cells = (self._truth.astype(np.int64) * self._classes + self._guesses).ravel()
        counts = np.bincount(cells, minlength=self._classes**2)
        return counts.reshape(self._classes, self._classes) / len(self._guesses)
