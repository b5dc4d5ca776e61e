"""Which given lists look wrong, and which nodes are worth labelling next."""

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Sparse
from graphlabel.core.data.task import Task
from graphlabel.core.methods.auto.reporting.review import suggestions
from graphlabel.core.methods.tags.answers import TagAnswers
from graphlabel.core.methods.tags.folds import TagFolds
from graphlabel.core.results.result import Review


def review(
    task: Task, folds: TagFolds, answers: TagAnswers, checked: TagAnswers, points: Floats
) -> tuple[Review, Sparse]:
    """Also the list that is suggested for each suspect, whose position is the caller's to fill in.

    A list is as doubtful as its most surprising tag, present or absent. A tag's only example
    cannot be checked, so it raises no doubt, and stays in the suggested list.
    """
    count, places = len(folds.hidden), np.searchsorted(folds.given, folds.hidden)
    truth, seen = folds.truth[:count], folds.seen_when_checked()[0][:count] > 0
    doubt = np.zeros(len(folds.given), np.float32)
    doubt[places] = (np.abs(truth - checked.probabilities[:count]) * seen).max(1)
    answered = np.where(seen, checked.chosen[:count].toarray(), truth)
    lists = sparse.vstack([folds.tags[folds.given], sparse.csr_array(answered)], format="csr")
    rows = np.arange(len(folds.given))
    rows[places] = len(folds.given) + np.arange(count)
    ranked = np.argsort(-doubt, kind="stable")
    wanted = suggestions(task, answers.confidence, points)
    return Review(folds.given[ranked], ranked, doubt[ranked], *wanted), lists[rows[ranked]]
