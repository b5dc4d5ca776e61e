from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.results.audits import lower_bound
from graphlabel.store import ConflictError, Idempotency, LabelQuery, NotFoundError
from graphlabel.store.audits.drawing import AuditTerms, draw
from graphlabel.store.projects.log import SentLabel
from graphlabel.store.queue.claims import Publication
from tests.support.stored import SPEC, count, ring, succeeded_job

CLASSES = ("cat", "dog")
# Confidence falls with a node's position, and n0 to n2 have real labels.
SUREST = {f"n{position}": CLASSES[position % 2] for position in range(3, 21)}


@pytest.fixture
def job(store):
    return succeeded_job(store, ring(40, classes=CLASSES))


def answer(store, audit, labels, reviewer="ann", idempotency=None):
    sent = [SentLabel(*pair) for pair in labels.items()]
    return store.audits.answer(audit, sent, reviewer, idempotency)


def proven(store, audit):
    rows = store.audits.rows.proven(audit.id, LabelQuery()).page().items
    return {row["node_id"]: row["label"] for row in rows}


def test_an_audit_is_blind_and_proves_nothing_until_it_is_all_answered(store, job):
    audit = store.audits.create(job, AuditTerms(0.75, 6))
    wrong, *others, last = audit.node_ids
    assert (audit.population, len(set(audit.node_ids) & SUREST.keys())) == (18, 6)
    with pytest.raises(InvalidInputError, match="no node 'n39'"):
        answer(store, audit, {wrong: "cat", "n39": "dog"})
    assert store.audits.get(audit.id) == audit

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda node: answer(store, audit, {node: SUREST[node]}), others))
    partly = answer(store, audit, {wrong: "bird"})
    assert (partly.answered, partly.precision, partly.low) == (5, 0.8, None)
    *_, answered, still_open = store.audits.rows.sample(audit.id).page().items
    assert answered["model_label"] == answered["label"] == SUREST[others[-1]]
    assert (still_open["model_label"], still_open["attributes"]) == (
        None,
        {"size": int(last[1:]) * 10},
    )
    with pytest.raises(ConflictError, match="1 of its 6"):
        proven(store, audit)

    assert answer(store, audit, {last: SUREST[last]}).low == lower_bound(18, 6, 1)
    assert proven(store, audit) == SUREST | {wrong: "bird"}
    mended = answer(store, audit, {wrong: SUREST[wrong], last: SUREST[last]})
    assert (mended.answered, mended.changed_answers, mended.low) == (6, 1, lower_bound(18, 6, 0))
    store.jobs.delete(job.id)
    assert count(store, "audits") == count(store, "audit_samples") == 0


def test_a_projects_audit_heeds_its_log_adds_to_it_and_outlives_its_job(store, job):
    projects, dataset = store.projects, store.datasets.get(job.dataset_id)
    projects.create("pets", dataset, SPEC, first_round=job)
    projects.labels.append(projects.get("pets"), [SentLabel("n4", "cat")], "bo")
    audit = store.audits.create(job, AuditTerms(0.75, 5))
    assert (audit.project, audit.population) == ("pets", 17)

    projects.rename_class(projects.get("pets"), "dog", "hound", "bo")
    truth = {node: label.replace("dog", "hound") for node, label in SUREST.items() if node != "n4"}
    answers = {node: truth[node] for node in audit.node_ids}
    for _ in range(2):
        done = answer(store, audit, answers, "ann", Idempotency("key", "content"))
    assert (done.precision, proven(store, audit)) == (1, truth)
    [row] = store.audits.rows.proven(audit.id, LabelQuery(probabilities=True)).page(limit=1).items
    assert sorted(row["probabilities"]) == ["cat", "hound"]
    history = projects.labels.history(projects.get("pets"), reviewers=["ann"]).items
    assert [(row.node_id, row.label) for row in history] == [*answers.items()]
    assert store.audits.create(job, AuditTerms(0.75, 100)).size == 12

    projects.rounds.start(projects.get("pets"), dataset, lambda *_: None)
    attempt = store.queue.claim("test").attempt
    assert store.queue.publish(attempt, Publication(), 1)
    store.jobs.delete(job.id)
    assert store.audits.list(project_id=projects.get("pets").id).items[1] == done
    assert store.audits.rows.sample(audit.id).count() == 5
    with pytest.raises(NotFoundError, match="has been deleted"):
        proven(store, audit)
    projects.delete(project := projects.get("pets"))
    assert count(store, "audits") == 0
    with pytest.raises(NotFoundError, match="project has been deleted"):
        projects.rounds.current_job(project)


def test_every_member_is_as_likely_to_be_drawn():
    confidence, is_open = np.linspace(0, 1, 21), np.arange(21) != 15
    drawn = np.concatenate([draw(confidence, is_open, AuditTerms(0.5, 2))[1] for _ in range(2000)])
    nodes, times = np.unique(drawn, return_counts=True)
    assert nodes.tolist() == [10, 11, 12, 13, 14, 16, 17, 18, 19, 20]
    # Seven standard deviations, as an audit's draw takes no seed.
    assert np.abs(times - 400).max() < 125


def test_a_hopeless_target_is_refused_and_a_doubtful_one_warned_of():
    is_open = np.ones(5000, bool)
    with pytest.raises(InvalidInputError, match="20 answers could not"):
        draw(np.ones(5000), is_open, AuditTerms(size=20, target_precision=0.95))
    columns, _ = draw(np.full(5000, 0.8), is_open, AuditTerms(target_precision=0.95))
    assert [each["code"] for each in columns["warnings"]] == ["audit_may_fail"]
