"""Answers against labels. The only step that sees test labels, and it runs after training."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.data.tags import tag_matrix, tags_in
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
    if labels.multi_label:
        return _score_tags(all_answers, classes, labels)
    # A class that only the spec names comes last, so that the labels keep their numbers.
    only_answered = sorted(set(classes) - set(labels.classes))
    labels = replace(labels, classes=(*labels.classes, *only_answered))
    position = {name: index for index, name in enumerate(labels.classes)}
    renumbered = np.array([position[name] for name in classes])
    stages, per_class, confusion = [], [], []
    for answers in all_answers:
        for key, scored in _scored_splits(answers, labels):
            truth, guesses = labels.targets[scored], renumbered[answers.targets[:, scored]]
            tally = _Tally(truth, guesses, len(labels.classes))
            stages.append(tally.overall(key))
            per_class.extend(tally.by_class(key, labels.classes))
            if len(labels.classes) <= MOST_CONFUSION_CLASSES:
                matrix = tally.confusion().tolist()
                confusion.append(Confusion(**key, labels=list(labels.classes), matrix=matrix))
    return Metrics(stages=stages, per_class=per_class, confusion=confusion)


def _scored_splits(answers: Answers, labels: Labels) -> Iterator[tuple[dict[str, Any], Bools]]:
    for split in Split:
        if (scored := labels.trusted(split)).any():
            key = {"stage": answers.stage, "model": answers.model, "split": split.name.lower()}
            yield key, scored


def _score_tags(all_answers: Iterable[Answers], lists: tuple[str, ...], labels: Labels) -> Metrics:
    assert labels.separator is not None
    tags = tuple(tags_in([*lists, *labels.classes], labels.separator))
    of_lists, of_nodes = tag_matrix(lists, tags, labels.separator), labels.tag_matrix(tags)
    stages, per_class = [], []
    for answers in all_answers:
        for key, scored in _scored_splits(answers, labels):
            truth, guesses = of_nodes[scored], of_lists[answers.targets[0, scored]]
            support, guessed, right = (
                each.sum(0, np.int64) for each in (truth, guesses, truth.multiply(guesses))
            )
            by_tag = _ByClass(support, guessed[None], right[None])
            stages.append(
                StageScore(
                    **key,
                    support=truth.shape[0],
                    accuracy=np.mean((truth != guesses).sum(1) == 0),
                    accuracy_std=0,
                    macro_f1=by_tag.macro_f1(),
                    micro_f1=2 * right.sum() / max(1, support.sum() + guessed.sum()),
                )
            )
            per_class.extend(by_tag.by_class(key, tags))
    return Metrics(stages=stages, per_class=per_class)


def _ratio(counts: Ints, totals: Ints) -> Floats:
    return counts / np.maximum(totals, 1)


class _ByClass:
    """Counts of [runs, classes]. `support` is the same for every run."""

    def __init__(self, support: Ints, guessed: Ints, right: Ints) -> None:
        self._support, self._guessed, self._right = support, guessed, right
        self._f1 = _ratio(2 * right, support + guessed)

    def macro_f1(self) -> float:
        # As in scikit-learn, a class that is neither true nor answered does not count.
        counted = np.count_nonzero(self._support + self._guessed, axis=1)
        return float((self._f1.sum(1) / np.maximum(counted, 1)).mean())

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


class _Tally(_ByClass):
    def __init__(self, truth: Ints, guesses: Ints, classes: int) -> None:
        self._truth, self._guesses, self._classes = truth, guesses, classes
        super().__init__(
            np.bincount(truth, minlength=classes),
            np.array([np.bincount(run, minlength=classes) for run in guesses]),
            np.array([np.bincount(run[run == truth], minlength=classes) for run in guesses]),
        )

    def overall(self, key: dict[str, Any]) -> StageScore:
        accuracies = self._right.sum(1) / len(self._truth)
        return StageScore(
            **key,
            support=len(self._truth),
            accuracy=accuracies.mean(),
            accuracy_std=accuracies.std(),
            macro_f1=self.macro_f1(),
        )

    def confusion(self) -> Floats:
        cells = (self._truth.astype(np.int64) * self._classes + self._guesses).ravel()
        counts = np.bincount(cells, minlength=self._classes**2)
        return counts.reshape(self._classes, self._classes) / len(self._guesses)
