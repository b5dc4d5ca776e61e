"""Nodes with several tags, from a job's rows to a project and its audit."""

import csv
import io
import json

import pytest
from pyarrow import parquet

from tests.support.api import WAIT, answer, every_item, problem, succeeded_job
from tests.support.projects import ProjectApi

QUICK = {"method": "auto", "effort": "fast"}
# A spreadsheet would take the first for a formula, and CSV has to quote the second.
SUM, SAID = "=sum", 'said "hi", left'
LISTS = ([], [SUM], [SAID], [SUM, SAID])
LABELED, NODES = 24, 32
TRUTH = {f"n{at}": LISTS[at % 4] for at in range(NODES)}


@pytest.fixture(scope="module")
def tagged(client):
    """A job whose two features say which tags a node has."""
    nodes = [
        {"id": node, "features": [(SUM in tags) + at / 500, (SAID in tags) - at / 700]}
        | ({"label": tags} if at < LABELED else {})
        for at, (node, tags) in enumerate(TRUTH.items())
    ]
    body = {"nodes": nodes, "options": {"label_separator": ";"}, "spec": QUICK}
    return succeeded_job(client, body)


def rows_of(client, job, route, **params):
    answer(client.get(f"/v1/jobs/{job['id']}/{route}", headers=WAIT))
    return every_item(client, f"/v1/jobs/{job['id']}/{route}", **params)


def lists_of(rows, name="labels"):
    return {row["node_id"]: row[name] for row in rows}


def test_every_row_with_a_label_has_its_list(client, tagged):
    rows = rows_of(client, tagged, "labels")
    assert lists_of(rows) == TRUTH
    assert tagged["labels"] == rows
    assert list(lists_of(rows, "given_labels").values())[LABELED - 4 : LABELED + 1] == [
        *LISTS,
        None,
    ]
    for route in ("labels", "expanded", "suspects", "embedding"):
        found = rows_of(client, tagged, route)
        assert len(found) >= LABELED
        for row in found:
            assert (row["labels"], row["label"]) == (TRUTH[row["node_id"]], ";".join(row["labels"]))
    assert set(lists_of(rows_of(client, tagged, "suggestions"), "score")) <= set(TRUTH)
    (scored,) = every_item(client, "/v1/metrics", job_id=tagged["id"], split="estimate")
    metrics = answer(client.get(f"/v1/jobs/{tagged['id']}/metrics"))
    assert scored["micro_f1"] == metrics["estimate"]["micro_f1"] > 0


def test_rows_of_one_class_have_no_lists(client, job):
    project = ProjectApi(client, job_id=job["id"])
    project.label("ann", b="cat")
    project.label("bo", b="dog")
    (conflict,) = project.items("/conflicts")
    rows = [
        job["labels"][0],
        project.rows()["b"],
        *project.items("/history"),
        *conflict["opinions"],
    ]
    rows += (
        answer(project.post("/queue"))["items"]
        + answer(project.get("/similar", node_id="x"))["items"]
    )

    assert not any(name.endswith("labels") for row in rows for name in row)
    assert "labels" not in project.get("/history", format="csv").text
    refused = project.post("/labels", labels=[{"id": "b", "label": ["cat", "dog"]}])
    problem(refused, 422, "several_values")


def test_the_filter_of_labels_takes_tags(client, tagged):
    url = f"/v1/jobs/{tagged['id']}/labels"
    totals = [
        answer(client.get(url, params={"label": label, "count": True}))["total"]
        for label in (SUM, [SUM, SAID], f"{SAID};{SUM}", "", "[]")
    ]
    assert totals == [16, 24, 8, 8, 8]
    assert repr(SUM) in problem(client.get(url, params={"label": "=sun"}), 422, "unknown_class")


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_download_uploads_again_unchanged(client, tagged, file_format):
    untrained = ProjectApi(client, job_id=None, dataset_id=tagged["dataset_id"])
    edges = "source,target\n" + "".join(f"n{at},n{at + 1}\n" for at in range(NODES - 1))
    for url, name in (
        (f"/v1/jobs/{tagged['id']}/labels", "labels"),
        (f"/v1/jobs/{tagged['id']}/expanded", "labels"),
        (f"{untrained.url}/labels", "given_labels"),
    ):
        file = client.get(url, params={"format": file_format, "probabilities": name == "labels"})
        files = {"edges": ("edges.csv", edges), "labels": (f"rows.{file_format}", file.content)}
        stored = answer(client.post("/v1/datasets", files=files), 201)
        again = ProjectApi(client, job_id=None, dataset_id=stored["id"])

        assert (stored["label_separator"], stored["classes"]) == (";", [SUM, SAID])
        expected = dict.fromkeys(TRUTH) | lists_of(every_item(client, url), name)
        assert lists_of(again.items("/labels")) == expected


def test_a_project_takes_lists_in_any_order_and_new_tags(client, tagged):
    project = ProjectApi(client, job_id=tagged["id"])
    project.label("ann", n24=["new", SUM], n25=[], n26=[SAID])
    project.label("bo", n24=f"{SUM}; new;new", n25=[SUM], n26=None)

    (conflict,) = project.items("/conflicts")
    assert (conflict["node_id"], conflict["labels"]) == ("n25", ["", SUM])
    assert [opinion["labels"] for opinion in conflict["opinions"]] == [[], [SUM]]
    sent = [[SUM, "new"], [], [SAID], [SUM, "new"], [SUM], None]
    assert [row["labels"] for row in project.items("/history")] == sent
    files = {name: project.get("/history", format=name) for name in ("csv", "jsonl", "parquet")}
    cells = [row["labels"] for row in csv.DictReader(io.StringIO(files["csv"].text))]
    assert [json.loads(cell or "null") for cell in cells] == sent
    assert [json.loads(line)["labels"] for line in files["jsonl"].iter_lines()] == sent
    assert parquet.read_table(io.BytesIO(files["parquet"].content))["labels"].to_pylist() == sent
    assert list(project.rows(changed_since=tagged["id"])) == ["n24"]
    leased = answer(project.post("/queue"))["items"]
    assert lists_of(leased) == {f"n{at}": TRUTH[f"n{at}"] for at in range(27, NODES)}

    project.train()
    latest = project.items("/rounds")[-1]
    assert project.state()["classes"] == list(latest["train_per_class"]) == [SUM, "new", SAID]
    assert set(project.rows(probabilities=True)["n31"]["probabilities"]) == {SUM, "new", SAID}


def test_an_audit_is_answered_in_the_file_of_its_sample(client, tagged):
    project = ProjectApi(client, job_id=tagged["id"])
    terms = {"min_confidence": 0, "size": NODES, "project": project.name}
    audit = answer(client.post(f"/v1/jobs/{tagged['id']}/audits", json=terms), 201)
    url, filled = f"/v1/audits/{audit['id']}", io.StringIO()
    sample = csv.DictReader(io.StringIO(client.get(f"{url}/sample?format=csv").text))
    truth = TRUTH | {"n27": [SAID]}
    writer = csv.DictWriter(filled, sample.fieldnames)
    writer.writeheader()
    writer.writerows(
        row | {"label": ";".join(truth[row["node_id"]][::-1]) or "[]"} for row in sample
    )

    audit = answer(client.post(f"{url}/answers", files={"labels": ("s.csv", filled.getvalue())}))

    assert (audit["answered"], audit["errors"]) == (NODES - LABELED, 1)
    assert lists_of(project.items("/labels", source="given")) == truth
