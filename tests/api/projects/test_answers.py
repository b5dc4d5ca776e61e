import io
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphlabel.store import LabelQuery
from tests.support.api import answer, problem
from tests.support.projects import ProjectApi, line
from tests.support.stored import save

NEW = {"nodes": [{"id": "new", "attributes": {"size": 3}}], "edges": [["new", "n3"]]}


def shown(row):
    return row["label"], row["source"], row["reviewer"]


def test_before_the_first_round_only_people_have_labelled(idle):
    project = ProjectApi(idle, line(6))
    project.label("ann", n2="fox", n5="fox")

    rows = project.rows(limit=4, attributes=True)
    assert list(map(shown, rows.values())) == [
        *(("cat", "given", None), (None, None, None), ("fox", "given", "ann")),
        *((None, None, None), (None, None, None), ("fox", "given", "ann")),
    ]
    assert (rows["n1"]["given_label"], rows["n1"]["given_split"]) == ("cat", "test")
    assert (rows["n2"]["confidence"], rows["n2"]["attributes"]) == (1, {"size": "2"})
    assert project.rows(keep_given=True)["n1"]["label"] == "cat"
    assert list(project.rows(unlabeled=True)) == ["n3", "n4"]
    assert list(project.rows(sort="-confidence", limit=2))[:3] == ["n0", "n2", "n5"]
    assert answer(project.get("/labels", label="fox", count=True, limit=1))["total"] == 2
    problem(project.get("/labels", probabilities=True), 409, "no_current_job")
    problem(project.post("/predict", **NEW), 409, "no_current_job")


def test_a_persons_label_wins_at_once_and_shows_as_a_change(client):
    project = ProjectApi(client, line())
    first = project.train()
    of_job = answer(client.get(first["labels_url"]))["items"]
    assert project.items("/labels") == [row | {"reviewer": None} for row in of_job]

    project.label("ann", n1="dog", n5="dog", n6="cat")
    changed = project.rows(changed_since=first["id"])
    assert {node: shown(row) for node, row in changed.items()} == dict.fromkeys(
        ["n1", "n5"], ("dog", "given", "ann")
    )
    file = project.get("/labels", changed_since=first["id"], format="parquet").content
    assert pq.read_table(io.BytesIO(file)).to_pylist() == list(changed.values())

    project.label("ann", n1=None, n6=None)
    second = project.train()
    changes = len(project.rows(changed_since=first["id"]))
    assert project.items("/rounds")[1]["changed"] == changes > 1
    assert project.rows(changed_since=second["id"]) == {}
    project.label("ann", n5=None)
    assert shown(project.rows()["n5"]) == (None, None, None)
    problem(project.get("/labels", changed_since="nothing"), 404, "job_not_found")
    problem(
        project.get("/labels", changed_since=ProjectApi(client).train()["id"]), 409, "not_a_round"
    )


def test_a_merged_class_has_its_new_name_and_both_probabilities_everywhere(client):
    project = ProjectApi(client, line(12))
    project.label("ann", n5="kitten")
    job = project.train()

    def predicted():
        return answer(client.post(f"{project.url}/predict?probabilities=true", json=NEW))

    def node_3():
        return project.rows(probabilities=True, node_id="n3")["n3"]

    before = node_3(), predicted()["items"][0]
    answer(project.post("/renames", old="kitten", new="cat"))
    state = answer(project.post("/renames", old="cat", new="feline"))

    assert (state["classes"], predicted()["job_id"]) == (["dog", "feline"], job["id"])
    for old, new in zip(before, (node_3(), predicted()["items"][0]), strict=True):
        merged = pytest.approx(1 - old["probabilities"]["dog"], abs=1e-6)
        assert (new["label"], new["confidence"]) == ("feline", merged)
        assert new["probabilities"] == {
            "dog": pytest.approx(old["probabilities"]["dog"]),
            "feline": merged,
        }
    assert {row["label"] for row in project.items("/labels")} == {"dog", "feline"}
    assert project.rows(changed_since=job["id"]) == {}
    assert next(iter(project.rows(sort="-probabilities.dog"))) == "n11"
    assert {item["label"] for item in answer(project.post("/queue"))["items"]} == {"dog", "feline"}
    problem(project.post("/renames", old="cat", new="dog"), 422, "unknown_class")
    problem(project.post("/renames", old="dog", new=" "), 422, "invalid_request")


def test_added_nodes_follow_the_jobs_own_with_or_without_an_answer(start_api):
    api = start_api()
    store, project = api.store, ProjectApi(api.client, line(6))
    job = answer(project.post("/rounds"), 202)
    attempt = store.queue.claim("test").attempt
    dataset = store.datasets.load(store.datasets.get(job["dataset_id"]))
    assert store.queue.publish(attempt, save(store, attempt, dataset, with_extras=False), 1)
    new = [{"id": name, "attributes": {"size": 7}} for name in ("answered", "waiting", "labeled")]
    assert project.post("/nodes", nodes=new).is_success
    project.label("ann", labeled="fox")
    answered = {"node_id": "answered", "label": "dog", "confidence": 0.75, "source": "predicted"}
    added = SimpleNamespace(
        labels=pa.Table.from_pylist([answered]), probabilities=np.array([[0.25, 0.75]])
    )

    rows = store.projects.rows.select(
        store.projects.get(project.name),
        LabelQuery(probabilities=True, attributes=True),
        changed_since=job["id"],
        added=added,
    )

    assert [(*shown(row), row["probabilities"]["dog"]) for row in rows.page().items[-2:]] == [
        ("dog", "predicted", None, 0.75),
        ("fox", "given", "ann", None),
    ]
    assert shown(project.rows(attributes=True)["waiting"]) == (None, None, None)
