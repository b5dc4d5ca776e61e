"""The names and descriptions of classes, as examples of them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.data.columns import UNSPACED
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import InvalidInputError, Notice, list_names
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.inputs.features import TextLayout, text_columns
from graphlabel.core.methods.auto.scores import label_counts, softmax, standardize

# The share of the other classes that a row's own class must beat. Chance gives a half.
_TELLING_FROM = 0.75
_CENTERING_ROUNDS = 5
_SEEDED_SHARE, _MOST_SEEDS = 0.8, 200
_CHARACTERS_MATCHED = 2000
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"


@dataclass(frozen=True, eq=False)
class ClassNames:
    features: Floats
    """[classes, columns of the features]. A class whose name says nothing has a row of zeros."""
    matches: Floats
    """[nodes, classes]: how well each node's text fits each name."""

    @classmethod
    def of(
        cls,
        task: Task,
        descriptions: Mapping[str, str],
        features: Matrix,
        layout: TextLayout | None,
        encode: Callable[[Sequence[str]], Floats] | None,
    ) -> Self | None:
        """None if there is no text to hold them against, or the given labels belie them."""
        columns = text_columns(task.views)
        phrases = class_phrases(task, descriptions)
        if not columns or not any(phrases):
            return None
        shared = [_shared_words(column.texts, phrases) for column, _ in columns]
        if layout is None or encode is None:
            by_words = sparse.csr_array(sum(shared))
            names = cls(unit_rows(to_dense(by_words.T @ features)), to_dense(by_words))
        else:
            vectors, parts = encode(phrases), []
            matches = np.zeros((task.nodes, len(phrases)), np.float32)
            for blend, (column, words), by_words in zip(
                layout.blends, columns, shared, strict=True
            ):
                assert column.vectors is not None
                matches += blend.meaning(column.vectors) @ blend.meaning(vectors).T
                matches += blend.word_weight**2 * to_dense(by_words)
                parts.append(blend.of(vectors, unit_rows(by_words.T.tocsr() @ words)))
            rows = unit_rows(np.hstack(parts))
            names = cls(np.pad(rows, [(0, 0), (0, features.shape[1] - rows.shape[1])]), matches)
        if names._are_telling(
            task, np.array([bool(phrase) for phrase in phrases]), bool(descriptions)
        ):
            return names
        # A class without labels has nothing but its description.
        unlabeled = label_counts(task.train, len(phrases)) == 0
        kept = cls(names.features * unlabeled[:, None], names.matches * unlabeled)
        return kept if unlabeled.any() else None

    def _are_telling(self, task: Task, has_phrase: Bools, are_described: bool) -> bool:
        given = np.flatnonzero(task.given & has_phrase[task.train])
        if not len(given):
            return True
        matches = self.matches[given]
        own = matches[np.arange(len(given)), task.train[given], None]
        beaten = ((matches < own).sum(1) + ((matches == own).sum(1) - 1) / 2) / (
            len(has_phrase) - 1
        )
        weights = 1 / np.bincount(task.train[given])[task.train[given]]
        # A name has to earn its place. A description was written for it, and has to be disproved.
        allowance = 0.1 + 0.5 / np.sqrt(len(given)) if are_described else 0
        return bool(np.average(beaten, weights=weights) + allowance >= _TELLING_FROM)

    def seeded(self, task: Task, points: Floats, names: Floats) -> Task:
        """The task, with its best-fitting nodes as pseudo-labels for each class that has no label.

        `points` and `names` place the nodes and the names in one space.
        """
        counts = label_counts(task.train, len(task.classes))
        scores = self._refined(task.train, points, names)
        answers, ordered = scores.argmax(1), np.partition(scores, -2, axis=1)
        train = task.train.copy()
        sizes = np.bincount(answers, minlength=len(counts))
        most = max(3, np.median(counts[counts > 0])) if counts.any() else _MOST_SEEDS
        # The smallest class picks first, so that it finds a node still free.
        for target in sorted(np.flatnonzero(counts == 0), key=sizes.__getitem__):
            lead = scores[:, target] - np.where(answers == target, ordered[:, -2], ordered[:, -1])
            free = np.flatnonzero((train == UNLABELED) & (task.val == UNLABELED))
            count = int(np.clip(_SEEDED_SHARE * sizes[target], 1, most))
            train[free[np.argsort(-lead[free], kind="stable")[:count]]] = target
        return replace(task, train=train)

    def _refined(self, train: Ints, points: Floats, names: Floats) -> Floats:
        """A name is rarely the middle of its class, so each moves toward the rows that it wins."""
        labeled = np.flatnonzero(train != UNLABELED)
        known = np.zeros_like(names)
        np.add.at(known, train[labeled], points[labeled])
        anchors = unit_rows(names + known)
        first = standardize(points @ anchors.T if len(labeled) else self.matches)
        scores = first
        for _ in range(_CENTERING_ROUNDS):
            centers = unit_rows(softmax(scores / 0.15).T @ points)
            scores = standardize(points @ unit_rows(centers + anchors / 2).T)
        refined: Floats = first + 2 * scores
        return refined


def require_labels_or_names(task: Task, names: ClassNames | None) -> None:
    counts = label_counts(task.train, len(task.classes))
    lost = [
        name
        for target, name in enumerate(task.classes)
        if not counts[target] and (names is None or not names.features[target].any())
    ]
    if lost:
        raise InvalidInputError(
            "class_without_examples",
            f"The class {list_names(lost)} has no label, and without a text encoder no text shares "
            "a word with its description. Label a node, or describe it in the texts' own words.",
        )


def unused_descriptions(
    task: Task, descriptions: Mapping[str, str], names: ClassNames | None
) -> list[Notice]:
    if names or not descriptions:
        return []
    has_text = text_columns(task.views)
    cause = "they fit the labelled texts poorly" if has_text else "the dataset has no text column"
    detail = f"`class_descriptions` were not used, because {cause}."
    return [Notice(code="class_descriptions_unused", detail=detail)]


def class_phrases(task: Task, descriptions: Mapping[str, str]) -> list[str]:
    return [descriptions.get(name) or as_words(name) for name in task.classes]


def as_words(name: str) -> str:
    """`cardArrival` and `card_arrival` are "card arrival". A code such as `c3` says nothing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_/-]+", " ", name).strip()
    return words if re.search(r"[^\W\d_]{2}", words) else ""


def _shared_words(texts: Sequence[str], phrases: Sequence[str]) -> Sparse:
    """[texts, phrases]: the cosine of their TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(token_pattern=_WORD, dtype=np.float32)
    try:
        counts = counter.fit_transform(text[:_CHARACTERS_MATCHED] for text in texts)
    except ValueError:  # No text holds a word.
        return sparse.csr_array((len(texts), len(phrases)), dtype=np.float32)
    return sparse.csr_array(counts @ counter.transform(phrases).T)
