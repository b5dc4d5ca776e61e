"""Tags in a dataset's answer, in predictions and explanations, and on a project's added rows."""

import pytest

from tests.support.api import answer, problem, succeeded_job
from tests.support.projects import ProjectApi

KINDS = {"both": ["big", "red"], "red": ["red"], "big": ["big"], "plain": []}


def features(kind):
    return {"size": 9 if "big" in KINDS[kind] else 1, "hue": "r" if "red" in KINDS[kind] else "g"}


def things():
    """Of each kind, ten with their tags and two without a label."""
    nodes = [
        {"id": f"{kind}{n}", "attributes": features(kind), "label": tags if n < 10 else None}
        for kind, tags in KINDS.items()
        for n in range(12)
    ]
    return {"nodes": nodes, "options": {"label_separator": ";"}}


@pytest.fixture(scope="module")
def tag_job(client):
    return succeeded_job(client, things() | {"spec": {"effort": "fast"}})


def test_a_dataset_counts_its_tags(client, tag_job, job):
    url = f"/v1/datasets/{tag_job['dataset_id']}"
    dataset = answer(client.get(url))
    assert (dataset["multi_label"], dataset["label_separator"]) == (True, ";")
    assert (dataset["classes"], dataset["tag_counts"]) == (["big", "red"], {"big": 20, "red": 20})
    changes = {"labels": [{"id": "both0", "label": []}, {"id": "red11", "label": "new;red"}]}
    for dry_run, status in ((True, 200), (False, 201)):
        sent = client.post(f"{url}/labels", json=changes, params={"dry_run": dry_run})
        child = answer(sent, status)
        assert (child["multi_label"], child["labeled"]["train"]) == (True, 41)
        assert child["tag_counts"] == {"big": 19, "new": 1, "red": 20}
    plain = answer(client.get(f"/v1/datasets/{job['dataset_id']}"))
    assert (plain["multi_label"], "tag_counts" in plain) == (False, False)


def test_predictions_list_their_tags(client, tag_job):
    nodes = [{"id": kind, "attributes": features(kind)} for kind in KINDS]
    url = f"/v1/jobs/{tag_job['id']}/predict?probabilities=true"
    rows = answer(client.post(url, json={"nodes": nodes}))["items"]
    assert {row["node_id"]: row["labels"] for row in rows} == KINDS
    assert [row["label"] for row in rows] == ["big;red", "red", "big", ""]
    assert min(rows[0]["probabilities"][tag] for tag in ("big", "red")) > 0.5


def test_a_list_or_one_tag_is_explained(client, tag_job):
    def explain(**params):
        return client.get(f"/v1/jobs/{tag_job['id']}/explanation", params=params)

    why = answer(explain(node_id="both11"))
    assert why["labels"] == why["examples"][0]["labels"] == ["big", "red"]
    of_one = answer(explain(node_id="both11", label="red"))
    assert (of_one["labels"], of_one["features"][0]["column"]) == (["red"], "hue")
    assert answer(explain(node_id="plain11"))["labels"] == []
    assert "'big'" in problem(explain(node_id="both11", label="bag"), 422, "unknown_class")


def test_a_project_takes_rows_with_tags_and_answers_for_the_others(client, tag_job):
    project = ProjectApi(client, job_id=tag_job["id"])
    nodes = [{"id": kind, "attributes": features(kind)} for kind in KINDS]
    nodes[1]["label"], nodes[2]["label"] = ["red", "new"], []
    assert answer(project.post("/nodes", nodes=nodes))["labels"] == 2
    sent = {"nodes": ("more.csv", "id,size,hue,label\nlast,9,g,old; big\nopen,9,g,\n")}
    assert answer(client.post(f"{project.url}/nodes", files=sent))["labels"] == 1
    rows = project.rows()
    lists = [rows[node]["labels"] for node in (*KINDS, "last", "open")]
    assert lists == [["big", "red"], ["new", "red"], [], [], ["big", "old"], ["big"]]

    answer(project.post("/renames", old="big", new="vast"))
    sent = {"nodes": [{"id": "x", "attributes": features("both")}]}
    url = f"{project.url}/predict?probabilities=true"
    (row,) = answer(client.post(url, json=sent))["items"]
    assert (row["label"], list(row["probabilities"])) == ("red;vast", ["red", "vast"])
