import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import parse_spec
from graphlabel.store import ConflictError, QueueFullError
from graphlabel.store.cleanup.orphans import remove_orphans
from tests.support.driven import Driven
from tests.support.stored import SPEC, count, query, stored_folders


def test_a_round_shares_the_graph_and_keeps_test_labels_out_of_training(store):
    project = Driven(store)
    project.label("ann", n0="dog", n2="dog", n3="fox", n4="owl")
    project.label("bo", n3="cat")
    project.label("ann", n4=None)
    project.label("cy", "val", n1="dog")

    job = project.start()

    assert project.trained_on(job) == (["dog", "dog", "dog", "cat", None], [0, 1, 2, 0, 0])
    snapshot = store.datasets.get(job.dataset_id)
    assert (snapshot.graph_id, snapshot.classes) == (project.dataset.graph_id, ("cat", "dog"))
    assert project.state.labeled.model_dump() == {"train": 2, "val": 1, "test": 1}


def test_withdrawing_a_settlement_brings_the_conflict_back(store):
    project = Driven(store)
    project.label("ann", n3="cat")
    project.label("bo", n3="dog")
    project.label("cy", resolves=True, n3="cat")
    project.label("cy", n3="fox")
    assert project.conflicts() == {}

    project.label("cy", n3=None)
    assert project.conflicts() == {"n3": ["cat", "dog"]}
    project.label("cy", resolves=True, n3="cat")
    project.label("bo", n3="dog")
    assert project.conflicts() == {"n3": ["cat", "dog"]}


def test_the_counts_always_match_what_a_round_would_train_on(embedded_store):
    project, draw = Driven(embedded_store), random.Random(0)
    names = ["cat", "dog", "fox", "owl"]
    for step in range(120):
        if step % 10 == 9 and (classes := project.state.classes):
            old = draw.choice(classes)
            project.rename(old, draw.choice([name for name in names if name != old]))
        label = {f"n{draw.randrange(8)}": draw.choice([*names, None, None])}
        split = draw.choice([None, None, None, "val"])
        project.label(draw.choice("abc"), split, draw.random() < 0.2, **label)
        if step % 8 == 0:
            snapshot = embedded_store.datasets.get(project.start().dataset_id)
            state = project.state
            assert tuple(state.classes) == snapshot.classes
            assert dict(state.labeled).items() <= dict(snapshot.shape).items()
            assert state.conflicts == len(project.conflicts())


def test_a_merge_settles_conflicts_and_leaves_the_history_as_sent(store):
    project = Driven(store, spec=parse_spec({"class_costs": {"dog": 3}}))
    project.label("ann", n3="dgo", n4="dgo")
    project.label("bo", n3="dog", n4="cat")

    project.rename("dgo", "dog")
    project.rename("dog", "hound")
    project.label("cy", n5="dog")

    assert project.conflicts() == {"n4": ["cat", "hound"]}
    assert (project.state.classes, project.state.spec.class_costs) == (
        ["cat", "dog", "hound"],
        {"hound": 3},
    )
    assert project.trained_on(project.start())[0] == ["cat", "hound", "cat", "hound", "cat"]
    history = store.projects.labels.history(project.record).items
    assert [row.label for row in history] == ["dgo", "dgo", "dog", "cat", "dog"]
    with pytest.raises(InvalidInputError, match="no class 'dgo'"):
        project.rename("dgo", "dog")


def test_a_round_that_finishes_after_a_later_one_does_not_become_current(store):
    project = Driven(store)
    project.start()
    later = project.start()
    slow, quick = (store.queue.claim("test").attempt for _ in range(2))

    project.finish(quick)
    project.finish(slow)

    assert project.record.current_job_id == later.id
    rounds = store.projects.rounds.list(project.record).items
    assert [(each.status, each.current) for each in rounds] == [
        ("succeeded", False),
        ("succeeded", True),
    ]


def test_a_rename_changes_no_answer(store):
    project = Driven(store)
    project.train()
    project.rename("cat", "ape")
    project.train()

    assert [each.changed for each in store.projects.rounds.list(project.record).items] == [None, 0]


def test_each_move_of_the_current_job_is_announced_once(embedded_store):
    with embedded_store.database.write() as connection:
        connection.exec_driver_sql(
            "INSERT INTO webhooks (id, url, events, secret, created_at) "
            """VALUES ('w', 'unused', '["project.current_changed"]', 's', '2020-01-01')"""
        )
    project = Driven(embedded_store)
    first, second = project.train(), project.train()
    for _ in range(2):
        project.projects.rounds.go_back(project.record, first.id)

    sent = "SELECT json_extract(body, '$.data.current_job_id') FROM deliveries ORDER BY seq"
    assert query(embedded_store, sent) == [(first.id,), (second.id,), (first.id,)]


def test_a_round_that_is_overtaken_or_refused_leaves_nothing_behind(store):
    project = Driven(store)
    stale = project.record
    project.start()
    for _ in range(19):
        store.jobs.submit(project.dataset.id, SPEC)
    before = stored_folders(store)

    assert project.start(stale) is None
    with pytest.raises(QueueFullError):
        project.start()
    assert (stored_folders(store), count(store, "datasets")) == (before, 2)
    assert project.record.rounds == 1


def test_a_round_is_due_only_once_the_one_before_has_ended(store):
    project = Driven(store, retrain_after=2)
    project.label("ann", n3="cat")
    assert store.projects.rounds.due() == []
    project.label("ann", n4="cat")
    [due] = store.projects.rounds.due()

    job = project.start(due)
    project.label("ann", n5="cat", n6="dog")
    assert store.projects.rounds.due() == []
    store.jobs.cancel(job.id)
    assert store.projects.rounds.due() == [project.record]


def test_what_a_project_needs_survives_deletion_and_cleanup(store):
    project = Driven(store)
    earlier, current = project.train(), project.train()

    for delete in (
        lambda: store.jobs.delete(current.id),
        lambda: store.datasets.delete(current.dataset_id, with_jobs=True),
        lambda: store.datasets.delete(project.dataset.id, with_jobs=True),
    ):
        with pytest.raises(ConflictError, match="project 'ring'"):
            delete()
    store.datasets.delete(earlier.dataset_id, with_jobs=True)

    assert remove_orphans(store, older_than_seconds=-10) == []
    assert project.queue("ann", 2) == ["n5", "n3"]
    assert project.train().id == project.record.current_job_id


def test_the_queue_goes_from_suggestions_to_the_least_sure_and_skips_come_last(store):
    project = Driven(store)
    project.train()

    assert project.queue("ann", 2) == project.queue("ann", 2) == ["n5", "n3"]
    assert project.queue("ann", 1) == ["n5"]
    project.label("bo", n5="cat")
    assert store.projects.leases.release(project.record, "bo", ["n3"], skip=False) == 0
    assert store.projects.leases.release(project.record, "ann", None, skip=True) == 1
    assert project.queue("ann", 9) == ["n7", "n6", "n4", "n3"]
    assert project.queue("bo", 9) == []
    project.label("bo", n5=None)
    assert project.queue("bo", 9) == ["n5"]


def test_an_expired_lease_passes_to_another_reviewer(store):
    project = Driven(store)
    held = project.queue("ann", 5, seconds=-1)

    assert project.queue("bo", 5) == held
    assert project.queue("ann", 5) == []


def test_reviewers_who_ask_at_once_share_out_every_node(store):
    project = Driven(store, nodes=1203)

    with ThreadPoolExecutor(4) as threads:
        shares = list(threads.map(lambda reviewer: project.queue(reviewer, 300), "abcd"))

    handed = [node for share in shares for node in share]
    assert len(handed) == len(set(handed)) == 1200
