"""Explanations, and the `novelty` and `rescore` of `predict`."""

import pytest

from graphlabel import Client
from graphlabel.core.text.choice import DEFAULT_ENCODER
from tests.support.api import answer, problem, succeeded_job, two_chains
from tests.support.texts import TEXTS, tickets_body


def explanation(client, job, node_id, **query):
    return client.get(f"/v1/jobs/{job['id']}/explanation", params={"node_id": node_id, **query})


def predict(client, job, **body):
    return client.post(f"/v1/jobs/{job['id']}/predict?probabilities=true", json=body)


def falls_in_predict(client, job, label, whole, shortened):
    """A request for each row, as the new nodes of one may sway each other."""
    nodes = ([{"id": "new", "attributes": cells}] for cells in (whole, *shortened))
    rows = [answer(predict(client, job, nodes=each))["items"][0] for each in nodes]
    return [rows[0]["probabilities"][label] - row["probabilities"][label] for row in rows[1:]]


@pytest.mark.parametrize("encoder", [DEFAULT_ENCODER, "none"])
def test_a_word_weighs_about_what_predict_loses_without_it(client, encoder):
    spec = {"effort": "fast", "text_encoder": encoder}
    job = succeeded_job(client, tickets_body() | {"spec": spec})
    found = answer(explanation(client, job, "t8", limit=2))
    example, word = found["examples"][0], found["features"][0]
    assert example["label"] == found["label"]
    assert example["attributes"]["ticket"] == TEXTS[int(example["node_id"][1:])]
    assert (word["column"], word["name"]) == ("ticket", word["value"].lower())
    assert found["neighbors"] == []

    kept = [each for each in TEXTS[8].replace("-", " - ").split() if each != word["value"]]
    rows = [{"ticket": text} for text in (TEXTS[8], " ".join(kept))]
    (fall,) = falls_in_predict(client, job, found["label"], rows[0], rows[1:])
    # A new node's neighbours read it too, which among twelve tickets adds much to the direct fall.
    assert word["weight"] == pytest.approx(fall, rel=0.5)


def test_a_column_weighs_what_predict_loses_without_it(client):
    rows = [
        {
            "kilos": 4 + 20 * (n % 2) + n % 3,
            "sound": ["Meow", "Woof"][n % 2],
            "legs": 3 + n % 5 // 4,
        }
        for n in range(30)
    ]
    nodes = [
        {"id": n, "attributes": row, "label": ["cat", "dog"][n % 2] if n < 10 else None}
        for n, row in enumerate(rows)
    ]
    job = succeeded_job(client, {"nodes": nodes, "spec": {"effort": "fast"}})
    features = answer(explanation(client, job, "21"))["features"]
    assert {(f["name"], f["value"]) for f in features[:2]} == {("kilos", "24"), ("sound", "Woof")}
    shortened = [rows[21] | {feature["name"]: None} for feature in features]
    falls = falls_in_predict(client, job, "dog", rows[21], shortened)
    assert [feature["weight"] for feature in features] == pytest.approx(falls, abs=2e-3)


def test_a_graph_is_explained_by_its_neighbours_too(client, job):
    found = answer(explanation(client, job, "b"))
    assert (found["label"], [each["node_id"] for each in found["examples"]]) == ("cat", ["a"])
    assert {row["node_id"]: row["given_label"] for row in found["neighbors"]}["a"] == "cat"


def test_bad_questions_are_refused(client, job, idle):
    assert "'nobody'" in problem(explanation(client, job, "nobody"), 404, "node_not_found")
    assert explanation(client, job, "b", limit=0).status_code == 422
    queued = answer(idle.post("/v1/label", json=two_chains()), 202)
    problem(explanation(idle, queued, "b"), 409, "job_not_succeeded")


def test_known_nodes_are_rescored_after_the_new_ones(client, job):
    new = [{"id": "rex", "features": [0, 1]}]
    (before,) = answer(predict(client, job, rescore=["c"]))["items"]
    edges = [["c", "rex"], ["c", "x"], ["y", "c"]]
    rows = answer(predict(client, job, nodes=new, edges=edges, rescore=["c", "x"]))["items"]
    assert [row["node_id"] for row in rows] == ["rex", "c", "x"]
    assert rows[1]["probabilities"]["dog"] > before["probabilities"]["dog"]
    assert 0 == rows[2]["novelty"] <= rows[0]["novelty"] <= 1


def test_the_client_rescores(service, job):
    with Client(service.url) as client:
        (row,) = client.wait(job["id"]).predict(edges=[("c", "b")], rescore="c")
    assert (row.node_id, row.label, 0 <= row.novelty <= 1) == ("c", "cat", True)


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ({"rescore": ["nobody"]}, "unknown_id", "'nobody'"),
        ({"rescore": ["b", "b"]}, "repeated_id", "'b'"),
        ({"rescore": ["b"], "edges": [["c", "x"]]}, "invalid_edge", "listed in rescore"),
        ({"nodes": []}, "invalid_request", "at least one new node"),
    ],
)
def test_a_bad_rescore_is_refused(client, job, body, code, words):
    assert words in problem(predict(client, job, **body), 422, code)
