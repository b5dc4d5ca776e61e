import csv
import io
import json

import pyarrow.parquet as pq
import pytest

from tests.support.api import (
    PROPAGATE,
    WAIT,
    answer,
    every_item,
    problem,
    succeeded_job,
    two_chains,
)

READERS = {
    "csv": lambda content: list(csv.DictReader(io.StringIO(content.decode(), newline=""))),
    "jsonl": lambda content: [json.loads(line) for line in content.splitlines()],
    "parquet": lambda content: pq.read_table(io.BytesIO(content)).to_pylist(),
}


def ids(client, url, **filters):
    return "".join(row["node_id"] for row in every_item(client, url, limit=2, **filters))


def test_labels_are_filtered_and_paged(client, job):
    url = job["labels_url"]
    assert ids(client, url) == "abcxyz"
    assert ids(client, url, label="dog") == "xyz"
    assert ids(client, url, source="given") == "ax"
    assert ids(client, url, node_id=["z", "b", "nobody"]) == "bz"
    assert ids(client, url, q="CA") == "abc"
    assert ids(client, url, q="y", label="dog") == "y"
    assert ids(client, url, q="%") == ""


def test_min_confidence_keeps_the_row_that_it_was_read_from(client, job):
    for least in {row["confidence"] for row in job["labels"]}:
        expected = [row for row in job["labels"] if row["confidence"] >= least]
        assert every_item(client, job["labels_url"], min_confidence=least) == expected


def test_probabilities_come_on_request(client, job):
    assert "probabilities" not in job["labels"][0]
    row = every_item(client, job["labels_url"], node_id="b", probabilities=True)[0]
    assert row["probabilities"]["cat"] == row["confidence"]
    assert sum(row["probabilities"].values()) == pytest.approx(1)
    text = client.get(job["labels_url"], params={"format": "csv", "probabilities": True}).text
    assert text.startswith(
        "node_id,label,confidence,source,"
        "probabilities.cat,probabilities.dog,given_label,given_split\n"
    )


def test_the_expanded_set_has_given_rows_first(client):
    job = succeeded_job(client, two_chains(spec=PROPAGATE | {"alpha": 1}))
    url = f"/v1/jobs/{job['id']}/expanded"
    rows = every_item(client, url, limit=3)
    assert [(row["source"], row["rank"]) for row in rows] == [
        *[("given", None)] * 2,
        *[("pseudo", rank) for rank in (1, 2, 3, 4)],
    ]
    confidence = {row["node_id"]: row["confidence"] for row in job["labels"]}
    least = confidence[rows[2]["node_id"]]
    kept = [row for row in rows if confidence[row["node_id"]] >= least]
    assert every_item(client, url, min_confidence=least) == kept


@pytest.mark.parametrize("file_format", READERS)
def test_a_download_holds_every_row_whatever_the_limit(client, job, file_format):
    response = client.get(job["labels_url"], params={"format": file_format, "limit": 1})
    assert response.headers["content-disposition"].endswith(f'.{file_format}"')
    rows = READERS[file_format](response.content)
    rows = [{name: None if cell == "" else cell for name, cell in row.items()} for row in rows]
    assert [row | {"confidence": float(row["confidence"])} for row in rows] == job["labels"]
    nothing = client.get(job["labels_url"], params={"format": file_format, "label": "fox"})
    assert READERS[file_format](nothing.content) == []


@pytest.mark.parametrize("file_format", READERS)
def test_an_expanded_set_uploads_again_as_it_was(client, file_format):
    names = [
        "=1+1",
        "-5",
        "'quoted",
        "007",
        'a,"b";c',
        "#1",
        "@home",
        " padded ",
        "two\nlines",
        "7",
    ]
    graph = {
        "nodes": [{"id": name} for name in names],
        "edges": [[names[i], names[i + 2]] for i in range(len(names) - 2)],
    }
    graph["nodes"][0]["label"], graph["nodes"][1]["label"] = "=SUM(A1)", "NA"
    first = succeeded_job(client, graph | {"spec": PROPAGATE | {"alpha": 1}})
    file = client.get(f"/v1/jobs/{first['id']}/expanded", params={"format": file_format}).content

    upload = {"labels": (f"expanded.{file_format}", file)}
    child = answer(client.post(f"/v1/datasets/{first['dataset_id']}/labels", files=upload), 201)
    assert (child["classes"], child["labeled"]["train"]) == (["=SUM(A1)", "NA"], len(names))
    assert child["labeled"]["pseudo"] == len(names) - 2
    request = {"dataset_id": child["id"], "spec": PROPAGATE}
    second = answer(client.post("/v1/jobs", json=request, headers=WAIT), 202)
    pairs = [(row["node_id"], row["label"]) for row in every_item(client, second["labels_url"])]
    assert pairs == [(name, "NA" if i % 2 else "=SUM(A1)") for i, name in enumerate(names)]


def test_a_jobs_scores_are_also_rows_across_jobs(client, job):
    metrics = answer(client.get(f"/v1/jobs/{job['id']}/metrics"))
    (own,) = [row for row in metrics["stages"] if (row["stage"], row["split"]) == ("final", "test")]
    assert (own["accuracy"], own["support"]) == (1, 2)

    filters = {"dataset_id": job["dataset_id"], "stage": "final", "split": "test"}
    (row,) = every_item(client, "/v1/metrics", **filters)
    expected = own | {"job_id": job["id"], "finished_at": job["finished_at"]}
    assert {name: row[name] for name in expected} == expected
    (line,) = READERS["csv"](client.get("/v1/metrics", params=filters | {"format": "csv"}).content)
    assert list(line) == list(row)
    assert (line["dataset_name"], line["accuracy"]) == ("chains", "1")
    assert line["finished_at"][:19] == job["finished_at"][:19]
    assert every_item(client, "/v1/metrics", **filters, method="supervised") == []


@pytest.mark.parametrize(
    ("since", "found"),
    [("2001-01-01", True), ("2001-01-01T00:00:00+02:00", True), ("2999-01-01T00:00:00Z", False)],
)
def test_scores_since_a_time(client, job, since, found):
    page = answer(client.get(f"/v1/metrics?job_id={job['id']}&since={since}"))
    assert bool(page["items"]) is found


def test_a_node_comes_with_its_attributes_and_neighbors(client):
    body = two_chains()
    for node in body["nodes"]:
        node["attributes"] = {"coat": "striped" if node.pop("features")[0] > 0.5 else "plain"}
    url = f"/v1/jobs/{succeeded_job(client, body)['id']}/nodes"
    node = answer(client.get(url, params={"node_id": "b"}))
    assert (node["label"], node["given_label"], node["degree"]) == ("cat", None, 2)
    assert node["attributes"] == {"coat": "striped"}
    shown = ("node_id", "weight", "given_label", "split", "label")
    assert [[neighbor[name] for name in shown] for neighbor in node["neighbors"]] == [
        ["c", 2, "cat", "test", "cat"],
        ["a", 1, "cat", "train", "cat"],
    ]
    assert answer(client.get(url, params={"node_id": "b", "limit": 0}))["neighbors"] == []
    problem(client.get(url, params={"node_id": "nobody"}), 404, "node_not_found")


def test_without_edges_a_node_comes_with_the_nearest_train_labels(client):
    job = succeeded_job(client, two_chains(edges=[]))

    def similar(node_id):
        node = answer(client.get(f"/v1/jobs/{job['id']}/nodes", params={"node_id": node_id}))
        return [(other["node_id"], other["label"]) for other in node["similar"]]

    assert similar("y") == [("x", "dog"), ("a", "cat")]
    assert similar("x") == [("a", "cat")]


@pytest.mark.parametrize("route", ["suspects", "suggestions", "embedding?space=input"])
def test_rows_that_a_worker_must_compute_are_first_pending(client, route):
    response = client.get(f"/v1/jobs/{succeeded_job(client, two_chains())['id']}/{route}")
    assert answer(response, 202)["status"] == "pending"
    assert int(response.headers["retry-after"]) > 0


def test_an_embedding_can_be_waited_for(client, job):
    page = answer(client.get(f"/v1/jobs/{job['id']}/embedding", headers=WAIT))
    assert [list(row) for row in page["items"]] == [["node_id", "x", "y", "label"]] * 6
    labels = {row["node_id"]: row["label"] for row in job["labels"]}
    assert {row["node_id"]: row["label"] for row in page["items"]} == labels
