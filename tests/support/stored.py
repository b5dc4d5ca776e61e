"""Small datasets and results with known values, and a store to keep them in."""

from contextlib import closing, contextmanager

import numpy as np
import pyarrow as pa
from scipy import sparse
from sqlalchemy import text

from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.data.edges import build_adjacency
from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import Notice
from graphlabel.core.results.auto_metrics import Estimate
from graphlabel.core.results.metrics import ClassScore, Metrics, StageScore
from graphlabel.core.results.result import Expansion, Result, Review, Source, TrainedModel
from graphlabel.core.specs.methods import parse_spec
from graphlabel.migrations import upgrade
from graphlabel.store import NewDataset, Store

SPEC = parse_spec({"method": "label_propagation"})
CLASSES = ("NA", 'cat, "big"')


@contextmanager
def migrated_store(settings):
    with closing(Store(settings)) as store:
        upgrade(store.database)
        yield store


def ring(nodes=6, ids=None, classes=CLASSES):
    """Nodes 0 and 1 have train labels, and node 2 a test label."""
    positions = np.arange(nodes)
    names = [*classes, classes[0]] + [None] * (nodes - 3)
    return Dataset(
        ids or [f"n{position}" for position in positions],
        {
            "dense": View(np.c_[positions, -positions].astype(np.float32), np.array([4])),
            "../sparse": View(sparse.eye_array(nodes, 3, dtype=np.float32, format="csr")),
        },
        {"edges": build_adjacency(positions, np.roll(positions, 1), None, nodes).matrix},
        Labels.from_names(names, np.where(positions == 2, 2, 0)),
    )


def upload(dataset=None):
    dataset = dataset or ring()
    return NewDataset(
        dataset,
        name="ring",
        warnings=[Notice(code="odd", detail="Something is odd.")],
        report={"files": ["edges.csv"]},
        encoding={"size": {"mean": 1.5}},
        attributes=pa.table({"size": np.arange(dataset.nodes) * 10}),
    )


def review():
    return Review(
        suspects=np.array([1, 0]),
        suggested_targets=np.array([0, 0]),
        suspect_scores=np.array([0.75, 0.25]),
        suggestions=np.array([5, 3]),
        suggestion_scores=np.array([2.0, 1.0]),
    )


def result_for(dataset, *, with_extras=True):
    """Classes alternate, confidence falls from 1 towards 0.5, and nodes 4 and 3 are pseudo."""
    positions = np.arange(dataset.nodes)
    targets = positions % 2
    confidence = (1 - positions / (2 * dataset.nodes)).astype(np.float32)
    probabilities = np.where(
        targets[:, None] == [0, 1], confidence[:, None], 1 - confidence[:, None]
    )
    sources = np.full(dataset.nodes, Source.PREDICTED)
    sources[:2], sources[3:5] = Source.GIVEN, Source.PSEUDO
    scored = {"stage": "final", "model": "sgc", "split": "test", "support": 1}
    label = dataset.labels.classes[0]
    return Result(
        classes=dataset.labels.classes,
        targets=targets,
        confidence=confidence,
        sources=sources,
        probabilities=probabilities,
        first_stage_probabilities=probabilities[::-1],
        # Node 4's pseudo-label was overruled by the second stage.
        expansion=Expansion(np.array([4, 3]), np.array([1, 1]), np.array([0.5, 0.25])),
        metrics=Metrics(
            stages=[StageScore(**scored, accuracy=0.75, accuracy_std=None, macro_f1=0.5)],
            per_class=[ClassScore(**scored, label=label, precision=1, recall=0.5, f1=0.625)],
            estimate=Estimate(accuracy=0.8, low=0.7, high=0.9, checked=2, per_class=[]),
        ),
        warnings=(Notice(code="few_labels", detail="There are few labels."),),
        device="cpu",
        model=TrainedModel({"hops": 2}, {"file": np.eye(2)}) if with_extras else None,
        review=review() if with_extras else None,
    )


def running_job(store, dataset=None):
    """Submit a job and claim it. Returns its attempt."""
    store.jobs.submit_with_dataset(upload(dataset), SPEC)
    return store.queue.claim("test").attempt


def save(store, attempt, dataset=None, **options):
    dataset = dataset or ring()
    return store.results.save(attempt, dataset, result_for(dataset, **options), SPEC.method)


def succeeded_job(store, dataset=None, **options):
    attempt = running_job(store, dataset)
    assert store.queue.publish(attempt, save(store, attempt, dataset, **options), 2.5)
    return store.jobs.get(attempt.work_id)


def query(store, sql):
    with store.database.read() as connection:
        return [tuple(row) for row in connection.execute(text(sql))]


def count(store, table):
    return query(store, f"SELECT count(*) FROM {table}")[0][0]


def stored_folders(store):
    areas = ("graphs", "labels", "results", "analyses")
    return {f"{area}/{name}" for area in areas for name in store.files.names_in(area)}


def assert_same_dataset(loaded, original):
    assert loaded.node_ids == original.node_ids
    assert loaded.labels.names() == original.labels.names()
    assert loaded.labels.splits.tolist() == original.labels.splits.tolist()
    assert loaded.labels.machine_made.tolist() == original.labels.machine_made.tolist()
    assert list(loaded.views) == list(original.views)
    for name, view in original.views.items():
        assert type(loaded.views[name].values) is type(view.values)
        assert (loaded.views[name].values != view.values).sum() == 0
        assert loaded.views[name].missing.tolist() == view.missing.tolist()
    assert (loaded.relations["edges"] != original.relations["edges"]).nnz == 0
