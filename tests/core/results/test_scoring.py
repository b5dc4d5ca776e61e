import numpy as np
import pytest
from sklearn import metrics

from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.results.scoring import Answers, score

LEARNED, EVERY = ("b", "c", "d"), ["a", "b", "c", "d"]


def test_figures_are_scikit_learns_averaged_over_runs():
    """One class is never answered, and one is never true."""
    random = np.random.default_rng(0)
    truth, answers = random.choice(["a", "b", "c"], 50), random.integers(3, size=(2, 51))
    labels = Labels.from_names([*truth, "d"], np.array([Split.TEST] * 50 + [Split.TRAIN]))
    found = score([Answers("first", "gcn", answers)], LEARNED, labels)

    def by_run(metric, **options):
        guesses = np.array(LEARNED)[answers[:, :50]]
        return np.array([metric(truth, run, **options) for run in guesses])

    test, accuracies = found.stages[1], by_run(metrics.accuracy_score)
    assert (test.split, test.support) == ("test", 50)
    assert (test.accuracy, test.accuracy_std) == pytest.approx(
        (accuracies.mean(), accuracies.std())
    )
    assert test.macro_f1 == pytest.approx(by_run(metrics.f1_score, average="macro").mean())
    per_class = [[row.precision, row.recall, row.f1, row.support] for row in found.per_class[4:]]
    expected = by_run(metrics.precision_recall_fscore_support, labels=EVERY, zero_division=0)
    np.testing.assert_allclose(per_class, expected.mean(0).T)
    confusion = by_run(metrics.confusion_matrix, labels=EVERY).mean(0)
    np.testing.assert_allclose(found.confusion[1].matrix, confusion)


def test_labels_from_an_earlier_job_never_score():
    labels = Labels.from_names(["b", "c", "c"], machine_made=np.array([False, False, True]))
    [row] = score([Answers("final", "gcn", np.array([[0, 1, 0]]))], ("b", "c"), labels).stages
    assert (row.support, row.accuracy) == (2, 1)


def test_too_many_classes_get_every_figure_but_the_confusion_matrix():
    labels = Labels.from_names([str(number) for number in range(1001)])
    found = score([Answers("final", "gcn", labels.targets[None])], labels.classes, labels)
    assert (found.stages[0].accuracy, len(found.per_class), found.confusion) == (1, 1001, [])
