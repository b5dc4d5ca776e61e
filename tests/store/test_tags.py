"""Jobs and projects whose nodes have tags, with answers that are known beforehand."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import inspect, text

from graphlabel.core.data.labels import Labels
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.results.metrics import Metrics
from graphlabel.migrations import upgrade
from graphlabel.settings import Settings
from graphlabel.store import LabelFilter, LabelQuery
from graphlabel.store.audits.drawing import AuditTerms
from graphlabel.store.projects.log import SentLabel
from graphlabel.store.sql.database import Database
from tests.support.driven import Driven
from tests.support.requirements import ROOT
from tests.support.stored import migrated_store, query, ring

# `ab` holds the text of two other tags, and only a test label has `z`.
TAGS = ("a", "ab", "b")
GIVEN = ["a;ab;b", "", "b;z", None, None, None, None, None]
ANSWERS = ["a;ab;b", "", "b", "a;b", "ab", "", "a", "a;b"]
METRICS = Metrics(
    stages=[
        {"stage": "final", "model": "auto", "split": "test", "support": 1, "accuracy": 0}
        | {"accuracy_std": None, "macro_f1": 0.5, "micro_f1": 0.625}
    ],
    estimate={
        **{"accuracy": 0.5, "low": 0.25, "high": 0.75, "checked": 2},
        **{"micro_f1": 0.8, "micro_f1_low": 0.7, "micro_f1_high": 0.9},
        "per_class": [
            {"label": "a", "nodes": 3, "accuracy": 1, "low": 0, "high": 1, "recall": 0.5, "f1": 0.6}
        ],
    },
)


class Tagged(Driven):
    def __init__(self, store):
        labels = Labels.from_names(GIVEN, np.array([0, 0, 2, 0, 0, 0, 0, 0]), separator=";")
        super().__init__(store, dataset=replace(ring(8), labels=labels))

    def answer(self, answers=ANSWERS):
        """A round in which a tag has the probability 0.75 where it is answered, and else 0.5."""
        lists = Labels.from_names(answers, separator=";")
        probabilities = 0.5 + lists.tag_matrix(TAGS).toarray() / 4
        job = self.train(
            classes=lists.classes,
            targets=lists.targets,
            tags=TAGS,
            separator=";",
            probabilities=probabilities,
            first_stage_probabilities=probabilities,
            metrics=METRICS,
        )
        return self.store.jobs.get(job.id)

    def rows(self, *labels, changed_since=None, **options):
        wanted = LabelQuery(LabelFilter(labels=labels), **options)
        return by_id(self.projects.rows.select(self.record, wanted, changed_since=changed_since))


def by_id(rows):
    return {row["node_id"]: row for row in rows.page().items}


@pytest.fixture
def project(embedded_store):
    return Tagged(embedded_store)


def test_a_row_has_its_lists_and_no_tags_is_not_unlabelled(project):
    job, results = project.answer(), project.store.results
    rows = by_id(results.labels(job, probabilities=True))
    kept = by_id(results.node_rows(job).select(LabelQuery(keep_given=True)))

    assert [row["label"] for row in rows.values()] == ANSWERS
    assert [row["labels"] for row in rows.values()][:4] == [list(TAGS), [], ["b"], ["a", "b"]]
    assert [row["given_labels"] for row in rows.values()][1:4] == [[], ["b", "z"], None]
    assert rows["n3"]["probabilities"] == {"a": 0.75, "ab": 0.5, "b": 0.75}
    assert (kept["n2"]["label"], kept["n2"]["labels"]) == ("b;z", ["b", "z"])
    assert results.labels_at(job, [5])[0]["labels"] == []
    assert by_id(results.expanded(job))["n1"]["labels"] == []
    suspect = by_id(project.store.analyses.suspects(job))["n0"]
    assert (suspect["labels"], suspect["suggested_labels"]) == (list(TAGS), [])
    assert (results.probabilities(job, "first") == results.probabilities(job)).all()


def test_the_filter_of_labels_goes_by_tag(project):
    job = project.answer()

    def found(*labels, **options):
        wanted = LabelQuery(LabelFilter(labels=labels), **options)
        rows = project.store.results.node_rows(job).select(wanted)
        assert rows.count() == len(by_id(rows))
        assert list(project.rows(*labels, **options)) == list(by_id(rows))
        return " ".join(by_id(rows))

    assert found("a") == "n0 n3 n6 n7"
    assert found("b; a") == "n0 n3 n7"
    assert found("a;b", "ab") == "n0 n3 n4 n7"
    assert found("") == found("[]") == "n1 n5"
    assert (found("z"), found("z", keep_given=True)) == ("", "n2")
    assert found("a", sort="-probabilities.b") == "n0 n3 n7 n6"
    with pytest.raises(InvalidInputError, match=r"tag 'a\|b', which no node has.*'ab'.*by ';'"):
        found("a|b")


def test_a_project_counts_by_tag_and_trains_on_lists(project):
    assert (project.state.classes, project.state.multi_label) == ([*TAGS, "z"], True)
    assert project.rows()["n3"]["labels"] is None
    assert list(project.rows("")) == ["n1"]

    project.label("ann", n2="b", n3="a;new", n4="")

    assert project.state.classes == [*TAGS, "new"]
    assert project.state.labeled.model_dump() == {"train": 4, "val": 0, "test": 1}
    assert sorted(project.queue("bo", 9)) == ["n5", "n6", "n7"]
    assert project.trained_on(project.answer())[0] == ["a;ab;b", "", "b", "a;new", ""]
    (first,) = project.projects.rounds.list(project.record).items
    assert first.train_per_class == {"a": 2, "ab": 1, "b": 1, "new": 1}
    assert first.estimate == METRICS.estimate


def test_a_change_is_any_other_list(project):
    first = project.answer()
    project.answer([*ANSWERS[:5], "a", "a", "b"])
    assert project.projects.rounds.list(project.record).items[-1].changed == 2

    project.label("ann", n3="a;b", n4="", n5="")
    assert list(project.rows(changed_since=first.id)) == ["n4", "n7"]


def test_a_tag_is_renamed_and_merged_within_every_list(store):
    project = Tagged(store)
    first = project.answer()
    project.label("ann", n3="a;b", n4="ab;b", n5="")
    project.label("bo", n3="a;b", n4="a;b", n5="")
    agreed = "SELECT agreed FROM report_agreement WHERE reviewer = 'ann'"
    assert (project.conflicts(), query(store, agreed)) == ({"n4": ["a;b", "ab;b"]}, [(2,)])

    project.rename("ab", "a")
    project.rename("a", " c ")

    rows = project.rows(probabilities=True)
    assert [row["label"] for row in rows.values()] == ["b;c", "", "b", "b;c", "b;c", "", "c", "b;c"]
    assert rows["n0"]["probabilities"] == {"b": 0.75, "c": 0.75}
    assert (project.conflicts(), query(store, agreed)) == ({}, [(3,)])
    assert list(project.rows(changed_since=first.id)) == ["n4"]
    assert project.state.classes == ["b", "c", "z"]
    project.label("ann", n0="b", n3="b", n4="b")
    assert project.state.classes == ["b", "z"]
    assert list(project.rows("c")) == ["n6", "n7"]
    with pytest.raises(InvalidInputError, match="separates tags"):
        project.rename("b", "x;y")
    store.projects.delete(project.record)
    assert query(store, "SELECT * FROM project_renamed_lists") == []


def test_an_audit_takes_a_list_for_right_if_all_of_it_is(project):
    audits = project.store.audits
    audit = audits.create(project.answer(), AuditTerms(0, 5))
    truth = {"n3": "a;b", "n4": "ab;new", "n5": "", "n6": "a", "n7": "a"}
    audit = audits.answer(audit, [SentLabel(*each) for each in truth.items()], "ann")

    assert (audit.answered, audit.errors, audit.label_separator) == (5, 2, ";")
    sample = by_id(audits.rows.sample(audit.id))
    assert (sample["n7"]["labels"], sample["n7"]["model_labels"]) == (["a"], ["a", "b"])
    proven = audits.rows.proven(audit.id, LabelQuery(LabelFilter(labels=["new", ""])))
    assert [row["labels"] for row in by_id(proven).values()] == [["ab", "new"], []]


def test_the_report_views_have_micro_f1_and_count_by_tag(store):
    Tagged(store).answer()

    counts = "SELECT tag, nodes, given, pseudo, predicted FROM report_tags ORDER BY nodes, tag"
    assert query(store, counts) == [("ab", 2, 1, 1, 0), ("a", 4, 1, 1, 2), ("b", 4, 1, 1, 2)]
    assert query(store, "SELECT label FROM report_labels ORDER BY position") == [*zip(ANSWERS)]
    scores = [("estimate", 0.8), ("test", 0.625)]
    assert query(store, "SELECT split, micro_f1 FROM report_metrics ORDER BY 1") == scores
    assert sorted((row.split, row.micro_f1) for row in store.results.scores().items) == scores
    for view in ("report_estimates", "report_rounds", "report_projects"):
        overall = f"SELECT micro_f1, micro_f1_low, micro_f1_high FROM {view}"
        assert query(store, overall) == [(0.8, 0.7, 0.9)]
    for view in ("report_class_estimates", "report_round_classes"):
        assert query(store, f"SELECT recall, f1 FROM {view} WHERE label = 'a'") == [(0.5, 0.6)]


def test_the_dashboard_counts_by_tag(postgres_url, tmp_path):
    dashboard = ROOT / "deploy/grafana/provisioning/dashboards/graphlabel.json"
    panels = {panel["title"]: panel for panel in json.loads(dashboard.read_text())["panels"]}
    by_source = panels["Chosen job: labels by source"]["targets"][0]["rawSql"]
    with migrated_store(Settings(data_dir=tmp_path, database_url=postgres_url)) as store:
        job = Tagged(store).answer()
        rows = query(store, by_source.replace("${job:sqlstring}", f"'{job.id}'"))

    assert sorted(rows) == [("a", 1, 1, 2), ("ab", 1, 1, 0), ("b", 1, 1, 2)]


def test_the_upgrade_keeps_each_column_in_place_and_a_users_own_view(database_url):
    def columns():
        schema = inspect(database.engine)
        views = schema.get_view_names()
        return {view: [each["name"] for each in schema.get_columns(view)] for view in views}

    with closing(Database(database_url)) as database:
        upgrade(database, "0010")
        with database.write() as connection:
            connection.execute(text("CREATE VIEW mine AS SELECT accuracy FROM report_metrics"))
        before = columns()
        upgrade(database)
        after = columns()

    assert {view: after[view][: len(names)] for view, names in before.items()} == before
    assert after["report_metrics"][-1] == "micro_f1"
