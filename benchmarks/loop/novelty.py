"""How well `novelty` finds the rows of a class without labels, with each left out in turn.

`novelty` reads the dataset and the labels and nothing that training learns, so by default no job is
run. `--jobs` trains and predicts for real, and should give the same figures for the same classes.
"""

import argparse
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.data.draws import read_named, with_labels
from benchmarks.data.field_cases import VectorsOnDisk
from benchmarks.data.held_back import hold_back
from benchmarks.loop.review import evenly_by_class
from benchmarks.reporting import table
from graphlabel.core import Predictor, label
from graphlabel.core.data.task import Task
from graphlabel.core.data.view_rows import rows_of
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.methods.auto.inputs.features import FeatureEncoder, TextLayout
from graphlabel.core.prediction.novelty import Novelty, OwnRows
from graphlabel.core.saved.arrivals import TrainingData
from graphlabel.core.saved.records import JOINING, NOVELTY
from graphlabel.core.saved.stand_ins import StandIns
from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.encoder import TextEncoder
from graphlabel.core.text.vectors import with_vectors

LABELS_A_CLASS, NEW_SHARE, SENT_ALONE, THRESHOLD = 10, 0.2, 5, 0.9


def fit_encoder(views):
    scalers = {name: Scaler.fit(view, "auto") for name, view in views.items()}
    return FeatureEncoder(scalers, TextLayout.fit(views, np.random.default_rng(0)))


def without_a_job(dataset, encoder):
    data = TrainingData(Task.of(dataset), encoder.scalers, None, JOINING)
    novelty = Novelty(
        data, OwnRows(data.task.views, encoder.apply) if data.task.views else None, NOVELTY
    )
    return lambda new: novelty.of(data.admit(new, StandIns()))


def with_a_job(dataset):
    cache = KnownVectors(dataset)
    model = label(dataset, {"effort": "fast"}, device="cpu", vector_cache=cache).model
    predictor = Predictor(dataset, model, vector_cache=cache)
    return lambda new: predictor.predict(new).novelty


class KnownVectors:
    """Hands a job the vectors that its one text column already has."""

    def __init__(self, dataset):
        self._texts = [column for view in dataset.views.values() for column in view.texts]

    def get(self, key):
        (column,) = self._texts
        return column.vectors


def one_row(new, row):
    views = {name: rows_of(view, np.array([row])) for name, view in new.views.items()}
    return replace(new, node_ids=new.node_ids[row : row + 1], views=views)


def judged(score, new, is_novel, random):
    """Areas under the curve, sent together and alone, and known rows' share over the threshold."""
    novelty, alone = score(new), np.nan
    if not new.edges:
        rows = evenly_by_class(is_novel, np.arange(len(is_novel)), SENT_ALONE, random)
        alone = roc_auc_score(is_novel[rows], [score(one_row(new, row))[0] for row in rows])
    return roc_auc_score(is_novel, novelty), alone, (novelty[~is_novel] > THRESHOLD).mean()


def measure(case, options):
    (dataset, truth), random = read_named(case), np.random.default_rng(options.seed)
    if any(view.texts for view in dataset.views.values()):
        encoder = TextEncoder.load(DEFAULT_ENCODER)
        views = with_vectors(dataset.views, encoder, VectorsOnDisk(dataset))[0]
        dataset = replace(dataset, views=views)
    given = evenly_by_class(truth, np.arange(len(truth)), LABELS_A_CLASS, random)
    others = random.permutation(np.setdiff1d(np.arange(len(truth)), given))
    by_class = [others[truth[others] == name] for name in np.unique(truth)]
    late = np.sort(np.concatenate([n[: int(np.ceil(NEW_SHARE * len(n)))] for n in by_class]))
    names = random.permutation(np.unique(truth))[: options.classes]
    figures, encoder = [], None
    for name in names:
        sent = np.union1d(late, np.flatnonzero(truth == name)) if options.absent else late
        old, new = hold_back(with_labels(dataset, truth, given[truth[given] != name]), sent)
        if options.absent or encoder is None:
            encoder = fit_encoder(old.views)
        score = with_a_job(old) if options.jobs else without_a_job(old, encoder)
        figures.append(judged(score, new, truth[sent] == name, random))
    return [case, len(names), *(f"{mean:.3f}" for mean in np.mean(figures, axis=0))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--classes", type=int, help="leave out only this many, in turn")
    parser.add_argument("--absent", action="store_true", help="leave out the class's rows too")
    parser.add_argument("--jobs", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header = ["", "classes", "sent together", "sent alone", f"known over {THRESHOLD}"]
    print(table(header, [measure(case, options) for case in options.cases]))


if __name__ == "__main__":
    main()
