"""Predicting new nodes, and going round the loop of suspects, suggestions and added labels."""

import pytest

from tests.support.api import (
    PROPAGATE,
    WAIT,
    answer,
    every_item,
    problem,
    succeeded_job,
)
from tests.support.labelling import PATIENCE_SECONDS
from tests.support.processes import wait_until

FAST = {"effort": "fast"}


def predict(client, job, body):
    return client.post(f"/v1/jobs/{job['id']}/predict", json=body)


def labels_of(rows):
    return {row["node_id"]: row["label"] for row in rows}


def rows_of(client, job, route):
    url = f"/v1/jobs/{job['id']}/{route}"
    wait_until(lambda: client.get(url, headers=WAIT).status_code != 202, url, PATIENCE_SECONDS)
    return every_item(client, url)


def test_raw_attributes_are_encoded_as_the_uploaded_table_was(client):
    pets = [f"c{n},{'cat' * (n < 3)},{3 + n / 10},meow" for n in range(12)]
    pets += [f"d{n},{'dog' * (n < 3)},{20 + n},woof" for n in range(12)]
    files = {"nodes": ("pets.csv", "\n".join(["id,label,kilos,sound", *pets]))}
    job = answer(client.post("/v1/label", files=files, headers=WAIT))
    nodes = [
        {"id": "light", "attributes": {"kilos": 3.5, "sound": "meow"}},
        {"id": "heavy", "attributes": {"kilos": "27", "sound": "never heard"}},
        {"id": "giant", "attributes": {"kilos": 1e6, "sound": "woof"}},
        {"id": "blank"},
    ]
    found = answer(predict(client, job, {"nodes": nodes}))
    assert labels_of(found["items"][:2]) == {"light": "cat", "heavy": "dog"}
    assert [row["confidence"] for row in found["items"][2:]] == pytest.approx([0.5] * 2, abs=0.01)
    codes = [each["code"] for each in found["warnings"]]
    assert codes == ["unlike_training_data", "nothing_known", "unseen_values", "missing_features"]


@pytest.mark.parametrize(
    ("body", "code", "named"),
    [
        ({"nodes": [{"id": "d"}], "edges": [["d", "nobody"]]}, "unknown_id", "nobody"),
        ({"nodes": [{"id": "d"}], "edges": [["a", "z"]]}, "invalid_edge", "new node"),
        ({"nodes": [{"id": "d", "features": {"sound": [1]}}]}, "unknown_view", "sound"),
    ],
)
def test_new_nodes_that_do_not_fit_the_dataset_are_refused(client, job, body, code, named):
    assert named in problem(predict(client, job, body), 422, code)


@pytest.mark.parametrize("spec", [FAST, PROPAGATE], ids=["auto", "another method"])
def test_a_round_of_the_loop_mends_a_label_and_reaches_a_new_group(client, spec):
    groups = {group: [f"{group}{n}" for n in range(8)] for group in ("cat", "dog", "owl")}
    given = {node: node[:3] for node in groups["cat"][:6] + groups["dog"][:6]} | {"cat0": "dog"}
    nodes = [{"id": node, "label": label} for node, label in given.items()]
    nodes.append({"id": "owl0", "label": "owl", "split": "test"})
    edges = [[a, b] for group in groups.values() for a in group for b in group if a < b]
    first = succeeded_job(client, {"nodes": nodes, "edges": edges, "spec": spec})

    if spec is FAST:
        assert client.get(f"/v1/jobs/{first['id']}/suspects").status_code == 200
    suspects, suggestions = (rows_of(client, first, route) for route in ("suspects", "suggestions"))
    assert labels_of(suspects) == given
    assert (suspects[0]["node_id"], suspects[0]["suggested_label"]) == ("cat0", "cat")
    unlabeled = {"cat6", "cat7", "dog6", "dog7", *groups["owl"][1:]}
    assert {row["node_id"] for row in suggestions} == unlabeled

    asked = [row["node_id"] for row in (suspects[0], *suggestions[:2])]
    answers = {"labels": [{"id": node, "label": node[:3]} for node in asked]}
    child = answer(client.post(f"/v1/datasets/{first['dataset_id']}/labels", json=answers), 201)
    body = {"dataset_id": child["id"], "spec": spec}
    second = answer(client.post("/v1/jobs", json=body, headers=WAIT), 202)
    assert all(row["label"] == row["node_id"][:3] for row in rows_of(client, second, "labels"))
    assert not {row["node_id"] for row in rows_of(client, second, "suggestions")} & set(asked)
    newcomer = {"nodes": [{"id": "owlet"}], "edges": [["owlet", "owl0"]]}
    assert labels_of(answer(predict(client, second, newcomer))["items"]) == {"owlet": "owl"}
