import csv
import io

import pytest

from graphlabel.store import Role
from tests.support.api import answer, problem
from tests.support.projects import ProjectApi


@pytest.fixture
def project(idle):
    return ProjectApi(idle)


def said(rows):
    return [(row["node_id"], row["label"], row["reviewer"]) for row in rows]


def test_the_history_keeps_every_label_and_a_new_class_is_welcome(project):
    assert project.label("ann", b="cat", y="fox")["stored"] == 2
    project.label("bo", b="dog")
    project.label("ann", y=None)
    project.label("ann", y="owl")

    everything = project.items("/history", limit=2)
    assert said(everything) == [
        *(("b", "cat", "ann"), ("y", "fox", "ann"), ("b", "dog", "bo")),
        *(("y", None, "ann"), ("y", "owl", "ann")),
    ]
    assert said(project.items("/history", node_id="b", reviewer="bo")) == [("b", "dog", "bo")]
    assert project.items("/history", sort="-created_at", limit=2) == everything[::-1]
    assert project.state()["classes"] == ["cat", "dog", "owl"]
    counts = [(row["reviewer"], row["labels"], row["sent"]) for row in project.items("/reviewers")]
    assert counts == [("ann", 2, 4), ("bo", 1, 1)]


def test_a_conflict_lasts_until_a_label_resolves_it(project):
    project.label("ann", b="cat", y="dog")
    project.label("bo", b="dog", y="dog")

    [conflict] = project.items("/conflicts")
    assert (conflict["node_id"], conflict["labels"]) == ("b", ["cat", "dog"])
    assert [each["reviewer"] for each in conflict["opinions"]] == ["ann", "bo"]
    assert project.state()["conflicts"] == 1
    answer(project.post("/labels", labels=[{"id": "b", "label": "cat"}], resolves=True))
    assert (project.items("/conflicts"), project.state()["conflicts"]) == ([], 0)


@pytest.mark.parametrize(
    ("row", "more", "code"),
    [
        ({"id": "nobody", "label": "cat"}, {}, "unknown_id"),
        ({"id": "b", "label": "dog"}, {}, "conflicting_labels"),
        ({"id": "y", "label": "dog", "source": "predicted"}, {}, "model_made_label"),
        ({"id": "y"}, {}, "invalid_request"),
        ({"id": "", "label": "dog"}, {}, "missing_id"),
        ({"id": "y", "label": "d\0g"}, {}, "nul_character"),
        ({"id": "y", "label": "dog"}, {"reviewer": ""}, "invalid_request"),
        ({"id": "y", "label": "dog"}, {"reviewer": "  "}, "invalid_request"),
        ({"id": "y", "label": "dog"}, {"labels": []}, "no_labels"),
    ],
)
def test_a_bad_batch_stores_nothing(project, row, more, code):
    body = {"labels": [{"id": "b", "label": "cat"}, row]} | more

    problem(project.post("/labels", **body), 422, code)
    assert project.items("/history") == []


def test_a_repeated_request_is_stored_once(project):
    key, labels = {"Idempotency-Key": project.name}, [{"id": "b", "label": "cat"}]

    assert len({project.post("/labels", key, labels=labels).text for _ in range(2)}) == 1
    problem(project.post("/labels", key, labels=labels * 2), 422, "idempotency_mismatch")
    assert said(project.items("/history")) == [("b", "cat", "anonymous")]


def test_labels_come_as_a_file_and_leave_as_one(project):
    files = {"labels": ("mine.csv", "\ufeffid;label;split\r\nb;'=cat;val\r\ny;dog;\r\n")}
    answer(project.client.post(f"{project.url}/labels", files=files, data={"reviewer": "Zoë"}))
    project.label("bo", y="fox")

    def download(route):
        return list(csv.DictReader(io.StringIO(project.get(route, format="csv").text)))

    assert said(project.items("/history"))[0] == ("b", "=cat", "Zoë")
    assert said(download("/history"))[:2] == [("b", "'=cat", "Zoë"), ("y", "dog", "Zoë")]
    assert download("/conflicts")[0]["labels"] == '["dog","fox"]'
    assert download("/rounds") == []
    assert project.state()["labeled"] == {"train": 3, "val": 1, "test": 2}


def test_the_reviewer_is_the_keys_name_and_a_read_key_may_only_look(start_api):
    api = start_api()
    reader = {"Authorization": f"Bearer {api.store.keys.create('wall', Role.READ)}"}
    api.client.headers["Authorization"] = f"Bearer {api.store.keys.create('ann', Role.WRITE)}"
    project, labels = ProjectApi(api.client), [{"id": "b", "label": "cat"}]

    assert answer(project.post("/labels", labels=labels))["reviewer"] == "ann"
    problem(project.post("/labels", reader, labels=labels), 403, "read_only_key")
    problem(project.post("/queue", reader), 403, "read_only_key")
    history = answer(api.client.get(f"{project.url}/history", headers=reader))
    assert said(history["items"]) == [("b", "cat", "ann")]
