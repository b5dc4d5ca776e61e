"""How well `suspects` finds wrong labels, and how much `suggestions` gains over random picks."""

import argparse
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.data.draws import add_draw_options, print_draws, with_labels
from benchmarks.data.field_cases import VectorsOnDisk
from graphlabel.core import label

FLIPPED_SHARE = 0.1
TEST_SHARE, FIRST_LABELS_A_CLASS, ROUNDS, LABELS_A_ROUND = 0.3, 2, 5, 10


def evenly_by_class(truth, pool, count, random):
    by_class = [pool[truth[pool] == target] for target in np.unique(truth)]
    return np.concatenate([random.choice(nodes, count, replace=False) for nodes in by_class])


def run(dataset, spec, names, train, test=()):
    labeled = with_labels(dataset, names, train, test)
    return label(labeled, spec, device="cpu", vector_cache=VectorsOnDisk(dataset))


def suspects(dataset, truth, random, spec):
    """The area under the ROC curve, with labels flipped to any other class."""

    def area(given):
        flipped = random.choice(given, round(FLIPPED_SHARE * len(given)), replace=False)
        names = truth.copy()
        for node in flipped:
            names[node] = random.choice(np.setdiff1d(truth, truth[node]))
        review = run(dataset, spec, names, given).review
        return roc_auc_score(np.isin(review.suspects, flipped), review.suspect_scores)

    nodes = np.arange(dataset.nodes)
    return {
        "20 labels a class": area(evenly_by_class(truth, nodes, 20, random)),
        "a random 10% labelled": area(random.choice(nodes, len(nodes) // 10, replace=False)),
    }


def suggestions(dataset, truth, random, spec):
    """Accuracy on test nodes that neither way may pick, so that both answer the same questions."""
    pool, test = np.split(random.permutation(dataset.nodes), [round((1 - TEST_SHARE) * len(truth))])
    first = suggested = evenly_by_class(truth, pool, FIRST_LABELS_A_CLASS, random)
    for _ in range(ROUNDS):
        review = run(dataset, spec, truth, suggested, test).review
        suggested = np.r_[suggested, review.suggestions[:LABELS_A_ROUND]]
    assert np.isin(suggested, pool).all()
    picked = random.choice(np.setdiff1d(pool, first), ROUNDS * LABELS_A_ROUND, replace=False)
    by_chance, by_choice = (
        100 * (np.array(run(dataset, spec, truth, train, test).labels) == truth)[test].mean()
        for train in (np.r_[first, picked], suggested)
    )
    return {"random picks": by_chance, "suggestions": by_choice, "gain": by_choice - by_chance}


def main():
    benchmarks = {"suspects": (suspects, 3), "suggestions": (suggestions, 1)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    add_draw_options(parser)
    options = parser.parse_args()
    measure, digits = benchmarks[options.benchmark]
    print_draws(partial(measure, spec=options.spec), options, digits)


if __name__ == "__main__":
    main()
