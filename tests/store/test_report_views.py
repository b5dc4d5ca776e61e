"""The values in the report views of estimates, projects and audits, and who may read them."""

import os
import random
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import inspect, text

from graphlabel.core.results.metrics import Metrics
from graphlabel.migrations import upgrade
from graphlabel.store.audits.drawing import AuditTerms
from graphlabel.store.projects.log import SentLabel
from graphlabel.store.sql.database import Database
from tests.support.driven import Driven
from tests.support.processes import find_program
from tests.support.requirements import ROOT
from tests.support.stored import count, query, result_for, ring, succeeded_job

ESTIMATE = "accuracy, low, high, expanded_nodes, expanded_precision, expanded_low"
METRICS = Metrics(
    estimate={
        **{"accuracy": 0.8, "low": 0.7, "high": 0.9, "checked": 2},
        "per_class": [{"label": "cat", "nodes": 3, "accuracy": 0.6, "low": 0.4, "high": 0.75}],
    },
    expansion={
        **{"nodes": 2, "coverage": 0.25, "precision": 0.95, "low": 0.85, "curve": []},
        "per_class": [
            {"label": "cat", "nodes": 2, "precision": 0.94, "low": 0.84},
            {"label": "dog", "nodes": 0, "precision": None, "low": None},
        ],
    },
    baseline=0.5,
    ranking=[{"label": "cat", "average_precision": 0.65, "curve": []}],
)
OVERALL = (0.8, 0.7, 0.9, 2, 0.95, 0.85)
CAT, DOG = ("cat", 3, 0.6, 0.4, 0.75, 2, 0.94, 0.84), ("dog", *[None] * 4, 0, None, None)


def test_a_jobs_estimates_go_with_it_and_a_rounds_outlive_it(store):
    project = Driven(store)
    first = project.train(metrics=METRICS)
    overall = f"SELECT job_id, {ESTIMATE}, checked, baseline, expanded_coverage"
    by_class = f"SELECT label, nodes, {ESTIMATE}"
    assert query(store, f"{overall} FROM report_estimates") == [(first.id, *OVERALL, 2, 0.5, 0.25)]
    assert query(
        store, f"{by_class}, average_precision FROM report_class_estimates ORDER BY 1"
    ) == [
        (*CAT, 0.65),
        (*DOG, None),
    ]

    project.label("ann", n3="cat")
    project.train(metrics=Metrics(), targets=result_for(ring(8)).targets * 0)
    store.datasets.delete(first.dataset_id, with_jobs=True)

    assert count(store, "report_estimates") == count(store, "report_class_estimates") == 0
    rounds = "SELECT round, is_current, job_deleted, train, test, changed, compared_with"
    assert query(store, f"{rounds}, {ESTIMATE} FROM report_rounds ORDER BY 1") == [
        (1, False, True, 2, 1, None, None, *OVERALL),
        (2, True, False, 3, 1, 4, first.id, *[None] * 6),
    ]
    classes = f"{by_class}, train FROM report_round_classes WHERE round = 1 ORDER BY 1"
    assert query(store, classes) == [(*CAT, 1), (*DOG, 1)]


def test_a_project_shows_its_current_round_and_no_figures_of_an_unfinished_one(store):
    project = Driven(store, retrain_after=9)
    state = "nodes, reviewed, conflicts, labels_sent, new_labels, rounds, current_job_id, accuracy"
    assert query(store, f"SELECT {state} FROM report_projects") == [(8, 0, 0, 0, 0, 0, None, None)]
    first = project.train(metrics=METRICS)
    project.label("ann", n3="cat", n4="cat", n5="cat")
    second = project.start()
    project.label("bo", n3="dog")
    project.label("ann", n5=None)
    attempt = store.queue.claim("test").attempt
    store.projects.rounds.record_figures(attempt, ring(8).labels, METRICS)

    assert query(store, f"SELECT {state} FROM report_projects") == [
        (8, 2, 1, 5, 2, 2, first.id, 0.8)
    ]
    reviewers = "SELECT project, reviewer, labels, sent FROM report_reviewers ORDER BY reviewer"
    assert query(store, reviewers) == [("ring", "ann", 2, 4), ("ring", "bo", 1, 1)]
    latest = "SELECT status, accuracy, changed FROM report_rounds WHERE round = 2"
    assert query(store, latest) == [("running", None, None)]
    store.jobs.cancel(second.id)
    assert query(store, latest) == [("canceled", None, None)]
    assert query(store, "SELECT DISTINCT round FROM report_round_classes") == [(1,)]


def agreement(store):
    columns = "reviewer, other_reviewer, nodes, agreed, agreement, kappa"
    return {row[:2]: row[2:] for row in query(store, f"SELECT {columns} FROM report_agreement")}


def test_agreement_follows_renames_and_withdrawals_and_not_settlements(store):
    project = Driven(store)
    project.label("ann", n3="dog", n4="dgo", n5="cat", n6="cat", n7="cat")
    project.label("bo", n3="cat", n4="dog", n5="dog", n6="cat", n7="dog")
    project.label("ann", n3="cat")
    project.label("bo", n7=None)
    project.label("bo", resolves=True, n5="cat")
    project.rename("dgo", "dog")
    project.rename("dog", "hound")
    assert agreement(store) == dict.fromkeys([("ann", "bo"), ("bo", "ann")], (4, 3, 0.75, 0.5))

    project.label("cy", n4="dog")  # The old name is a new class.
    project.label("di", n6="cat")
    assert agreement(store)["bo", "cy"] == (1, 0, 0, 0)
    assert agreement(store)["bo", "di"] == (1, 1, 1, None)
    store.projects.delete(project.record)
    assert agreement(store) == {}


def test_kappa_is_cohens_after_any_renames(embedded_store):
    from sklearn.metrics import cohen_kappa_score

    project, draw = Driven(embedded_store, nodes=40), random.Random(0)
    for nodes in (range(first, first + 5) for first in range(0, 40, 5)):
        for reviewer in ("ann", "bo"):
            project.label(reviewer, **{f"n{node}": draw.choice("abcd") for node in nodes})
        old = draw.choice(project.state.classes)
        project.rename(old, draw.choice([name for name in "abcdefgh" if name != old]))
    said, record = {"ann": [], "bo": []}, project.record
    log = "SELECT reviewer, label, renames_seen FROM project_labels ORDER BY seq"
    for reviewer, label, renames_seen in query(embedded_store, log):
        said[reviewer].append(record.renamed(label, renames_seen))

    kappa = agreement(embedded_store)["ann", "bo"][-1]
    assert kappa == pytest.approx(cohen_kappa_score(*said.values()))


def test_an_audit_shows_what_the_api_does(store):
    lone = succeeded_job(store, ring(40, classes=("cat", "dog")))
    open_audit = store.audits.create(lone, AuditTerms(0.75, 4))
    job = store.jobs.get(Driven(store, nodes=40).train().id)
    audit = store.audits.create(job, AuditTerms(target_precision=0.5))
    right = [SentLabel(node, ("cat", "dog")[int(node[1:]) % 2]) for node in audit.node_ids]
    audit = store.audits.answer(
        audit, [SentLabel(right[0].node_id, "fox"), *right[1:]], "ann", None
    )

    assert (audit.errors, audit.proven, open_audit.proven) == (1, True, None)
    for shown, number in ((open_audit, None), (audit, 1)):
        with store.database.read() as connection:
            found = text("SELECT * FROM report_audits WHERE audit_id = :id")
            row = dict(connection.execute(found, {"id": shown.id}).mappings().one())
        assert (row.pop("audit_id"), row.pop("round")) == (shown.id, number)
        del row["created_at"], row["finished_at"]
        assert row == shown.model_dump(include=set(row))


def test_after_an_upgrade_the_reader_has_every_view_and_no_table(postgres_url):
    readable = """
        SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
        AND has_table_privilege('graphlabel_reader', oid, 'SELECT')"""
    script = [find_program("psql", "postgresql"), "--file", ROOT / "deploy/grafana/reader.sql"]
    with closing(Database(postgres_url)) as database:
        upgrade(database, "0001")
        subprocess.run(
            [*script, postgres_url.replace("+psycopg", "")],
            env=os.environ | {"READER_PASSWORD": "secret"},
            check=True,
        )
        upgrade(database)
        with database.read() as connection:
            views = inspect(connection).get_view_names()
            assert set(connection.scalars(text(readable))) == set(views) > {"report_agreement"}
