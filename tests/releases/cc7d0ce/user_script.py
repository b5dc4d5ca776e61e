"""What a user of this release might have written, from its docs alone. Never edit it to pass.

It needs a service at GRAPHLABEL_SERVER and `graphlabel` on the PATH, and writes to the current
folder.
"""

import json
import os
import subprocess
from pathlib import Path

import httpx
import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch_geometric.data import Data
from torch_geometric.nn import GraphSAGE

import graphlabel
from graphlabel import core
from graphlabel.client import Client, Dataset, Job, Result, Rows

EDGES = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
PETS = ["cat", "cat", "cat", "dog", "dog", "dog"]
POINTS = np.random.default_rng(0).normal(size=(40, 4)) + np.repeat([[0], [6]], 20, axis=0)
SIDES = ["near"] * 20 + ["far"] * 20
KNOWN_SIDES = {row: SIDES[row] for row in (0, 1, 2, 3, 20, 21, 22, 23)}
PROPAGATION = {"method": "label_propagation"}
EVERY_OPTION = {
    "header": True,
    "missing_labels": ["", "?"],
    "repeated_edges": "max",
    "delimiter": ",",
    "decimal": ".",
    "day_first": True,
    "encoding": "cp1251",
    "sheet": None,
    "feature_columns": None,
    "ignore_columns": None,
    "files": {
        "edges.csv": {"source_column": 0, "target_column": "target", "weight_column": None},
        "labels.csv": {"id_column": "id", "label_column": "label"},
    },
}
EVERY_LIMIT = {
    f"max_{counted}": 1000
    for counted in (
        *("bytes", "compression", "document_bytes", "document_cells", "nodes", "edges", "columns"),
        *("text_columns", "dimensions", "values", "classes", "nesting", "files", "id_bytes"),
    )
}


def write_files():
    pd.DataFrame(EDGES, columns=["source", "target"]).to_csv("edges.csv", index=False)
    Path("labels.csv").write_text("id,label,split\n0,cat,train\n5,dog,train\n1,cat,test\n")


def raised(kind, call, *arguments, **keywords):
    try:
        call(*arguments, **keywords)
    except kind as error:
        return error
    raise AssertionError(f"{call} did not raise {kind}")


def use_the_routes(http):
    for path in ("/healthz", "/readyz", "/docs", "/openapi.json", "/"):
        assert http.get(path).status_code == 200, path
    assert http.head("/healthz").status_code == 200

    files = {
        part: (f"{part}.csv", Path(f"{part}.csv").read_bytes()) for part in ("edges", "labels")
    }
    options = {"options": json.dumps(EVERY_OPTION)}
    preview = http.post("/v1/datasets?dry_run=true", files=files, data=options).json()
    assert (preview["id"], preview["nodes"], preview["edges"]) == (None, 6, 7)

    wait = {"Prefer": "wait=60"}
    answer = http.post(
        "/v1/label", files=files, data={"spec": json.dumps(PROPAGATION)}, headers=wait
    )
    job, url = answer.json(), answer.headers["Location"]
    assert (answer.status_code, job["status"]) == (200, "succeeded")
    assert [row["label"] for row in job["labels"]] == PETS

    first = http.get(job["labels_url"], params={"limit": 4}).json()
    rest = http.get(job["labels_url"], params={"cursor": first["next_cursor"]}).json()
    assert (first["items"] + rest["items"], rest["next_cursor"]) == (job["labels"], None)
    download = http.get(f"{url}/labels?format=csv&probabilities=true")
    header = download.text.splitlines()[0].replace('"', "")
    assert header.startswith("node_id,label,confidence,source,probabilities.cat,probabilities.dog")
    assert http.get(f"{url}/nodes?node_id=2").json()["degree"] == 3
    scores = http.get(
        "/v1/metrics", params={"job_id": job["id"], "stage": "final", "split": "test"}
    )
    assert [row["accuracy"] for row in scores.json()["items"]] == [1]
    new = {"nodes": [{"id": "kitten"}], "edges": [["kitten", 0]]}
    assert http.post(f"{url}/predict", json=new).json()["items"][0]["label"] == "cat"

    dataset_url = f"/v1/datasets/{job['dataset_id']}"
    expanded = http.get(f"{url}/expanded").json()
    once = {"Idempotency-Key": job["id"], "X-Request-ID": "mine"}
    made, again = (http.post(f"{dataset_url}/labels", json=expanded, headers=once) for _ in "12")
    assert (made.status_code, made.headers["X-Request-ID"]) == (201, "mine")
    assert made.json()["id"] == again.json()["id"]

    refused = http.delete(dataset_url)
    assert (refused.status_code, refused.json()["code"]) == (409, "dataset_in_use")
    for path in (url, dataset_url, made.headers["Location"]):
        assert http.delete(path).status_code == 204
    assert http.get(url).json()["code"] == "job_not_found"

    series = http.get("/metrics").text
    for name in (
        "graphlabel_http_requests_total",
        "graphlabel_http_request_duration_seconds_bucket",
        "graphlabel_jobs",
        "graphlabel_oldest_queued_job_age_seconds",
        "graphlabel_job_duration_seconds_bucket",
    ):
        assert f"\n{name}" in series, name


def go_round_the_loop(client):
    views = {"left": POINTS[:, :2], "right": POINTS[:, 2:]}
    result = client.label(features=views, labels=KNOWN_SIDES, effort="fast", progress=False)
    assert isinstance(result, Result)
    rows = result.labels(probabilities=True)
    assert isinstance(rows, Rows)
    assert [row.label for row in rows] == SIDES
    assert rows[0].probabilities["near"] == rows[0].confidence
    assert len(rows[:3].to_arrow()) == 3
    assert list(result.to_pandas())[:4] == ["node_id", "label", "confidence", "source"]
    assert {row.source for row in result.expanded()} == {"given", "pseudo"}
    assert {row.suggested_label for row in result.suspects()} <= {"near", "far"}
    assert result.metrics.estimate is not None
    assert all(warning.code and warning.detail for warning in result.warnings)
    result.save("expanded.parquet", "expanded")
    assert {"node_id", "label", "rank", "score"} <= set(pd.read_parquet("expanded.parquet"))

    new = result.predict(["new"], features={"left": [[6, 6]], "right": [[6, 6]]})
    assert (new[0].label, new.warnings) == ("far", [])

    asked = result.suggestions()[0].node_id
    grown = result.add_labels({asked: SIDES[int(asked)]})
    assert (grown.parent_id, grown.labeled.train) == (result.dataset.id, len(KNOWN_SIDES) + 1)
    second = client.label(grown, spec=result.job.spec, progress=False)
    assert second.job.spec == result.job.spec
    for dataset in (grown, result.dataset):
        client.delete_dataset(dataset, cascade=True)


def work_step_by_step(client):
    graph = nx.Graph(EDGES)
    nx.set_node_attributes(graph, {0: "cat", 5: "dog"}, "pet")
    dataset = client.upload(graph, options={"label_column": "pet"}, name="pets")
    assert isinstance(dataset, Dataset)
    assert client.dataset(dataset.id).classes == ["cat", "dog"]
    assert dataset.id in (each.id for each in client.datasets())

    job = client.submit(dataset, method="label_propagation", alpha=0.6)
    assert isinstance(job, Job)
    result = client.wait(job, progress=False, timeout=60)
    assert client.job(job).finished
    assert [each.id for each in client.jobs(status="succeeded", dataset=dataset)] == [job.id]
    graph.add_edge("puppy", 5)
    assert result.predict(graph)[0].label == "dog"

    endless = {"name": "gcn", "epochs": 100_000, "window": 0}
    stopped = client.cancel(client.submit(dataset, method="supervised", model=endless))
    error = raised(graphlabel.JobFailedError, client.wait, stopped, progress=False)
    assert error.job.status == "canceled"
    client.delete_job(stopped)

    error = raised(graphlabel.ApiError, client.label, edges=[("a", "b")], labels={"a": "cat"})
    assert isinstance(error, graphlabel.GraphLabelError)
    assert (error.status, error.code) == (422, "too_few_classes")
    assert error.detail
    assert error.request_id
    client.delete_dataset(dataset, cascade=True)


def use_the_library():
    dataset = core.from_arrays(edges=EDGES, labels={0: "cat", 5: "dog"})
    stages = []
    result = core.label(dataset, PROPAGATION, progress=lambda stage, _: stages.append(stage))
    assert (result.labels, result.classes) == (PETS, ("cat", "dog"))
    assert stages

    dataset = core.from_arrays(features=POINTS, labels=KNOWN_SIDES)
    result = core.label(dataset, {"effort": "fast"}, device="cpu", threads=1)
    assert isinstance(result, core.Result)
    assert result.labels == SIDES
    assert result.probabilities.shape == result.first_stage_probabilities.shape == (40, 2)
    assert set(result.sources) == {0, 1, 2}
    expansion = result.expansion
    assert len(expansion.nodes) == len(expansion.targets) == len(expansion.scores) > 0
    assert result.metrics.model_dump()["stages"]
    review = core.review(dataset)
    assert sorted(review.suspects) == sorted(KNOWN_SIDES)
    assert not set(review.suggestions) & set(KNOWN_SIDES)
    assert core.embed(dataset, result.probabilities, seed=0).points.shape == (40, 2)
    core.Predictor(dataset, result.model)

    data = Data(
        x=torch.eye(2).repeat_interleave(3, 0),
        edge_index=torch.tensor(EDGES).T,
        y=torch.tensor([0, -1, -1, -1, -1, 1]),
    )
    mine = core.Backbone(
        name="my_sage",
        build=lambda features, classes: GraphSAGE(features, 16, 2, classes),
        epochs=30,
    )
    spec = {"method": "rank_self_training", "model": mine, "runs": 1}
    assert core.label(core.from_pyg(data), spec, device="cpu").labels == list("000111")

    error = raised(ValueError, core.label, dataset, {"method": "guessing"})
    assert isinstance(error, core.InvalidInputError)
    assert error.code == "invalid_spec"


def command(line, status=0, **variables):
    finished = subprocess.run(
        ["graphlabel", *line.split()], capture_output=True, text=True, env=os.environ | variables
    )
    assert finished.returncode == status, (line, finished.stderr)
    return finished.stdout


def use_the_commands():
    label = "label --edges edges.csv --labels labels.csv --method label_propagation -q"
    limits = json.dumps(EVERY_LIMIT)
    command(f"{label} -o here.csv", GRAPHLABEL_SERVER="", GRAPHLABEL_UPLOAD_LIMITS=limits)
    assert pd.read_csv("here.csv")["label"].tolist() == PETS

    command(f"{label} --name from-the-shell -o there.csv")
    job = json.loads(command("jobs list --method label_propagation --limit 1 --json"))
    assert job["dataset_name"] == "from-the-shell"
    command(f"jobs download {job['id']} --rows labels -o again.csv")
    assert len({Path(f"{name}.csv").read_bytes() for name in ("here", "there", "again")}) == 1
    command("jobs cancel no-such-job", status=2)

    assert len(command("keys create dashboard --role read --data-dir other-data").split()) == 1


def main():
    write_files()
    with httpx.Client(
        base_url=os.environ["GRAPHLABEL_SERVER"], timeout=90, trust_env=False
    ) as http:
        use_the_routes(http)
    with Client() as client:
        go_round_the_loop(client)
        work_step_by_step(client)
    use_the_library()
    use_the_commands()


if __name__ == "__main__":
    main()
