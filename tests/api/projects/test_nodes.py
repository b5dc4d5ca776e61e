from concurrent.futures import ThreadPoolExecutor

import pytest

from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.store import Role
from tests.support.api import answer, problem
from tests.support.projects import ProjectApi, line
from tests.support.texts import TEXTS, tickets_body


def queued(project):
    items = answer(project.post("/queue", reviewer="ann", count=100))["items"]
    return {item["node_id"]: item for item in items}


def test_new_nodes_have_the_answer_of_whichever_round_is_current(client):
    project = ProjectApi(client, line(10))
    first = project.train()
    nodes = [{"id": "p", "attributes": {"size": 1}}, {"id": "q"}, {"id": "r", "label": "bird"}]
    added = answer(project.post("/nodes", nodes=nodes, edges=[["p", "n0"], ["q", "n9"]]))
    assert [added[name] for name in ("nodes", "added", "edges", "labels")] == [13, 3, 2, 1]
    assert project.state()["nodes"] == 13
    items = queued(project)
    assert (items["p"]["label"], items["p"]["attributes"]) == ("cat", {"size": "1"})
    assert (items["q"]["label"], "r" in items) == ("dog", False)
    rows = project.rows(probabilities=True, attributes=True)
    assert [rows[node]["label"] for node in "pqr"] == ["cat", "dog", "bird"]
    assert (rows["p"]["source"], rows["p"]["attributes"]) == ("predicted", {"size": "1"})
    assert rows["p"]["probabilities"]["cat"] == rows["p"]["confidence"] > 0.5

    answer(project.post("/nodes", edges=[["q", "p", 50], ["q", "n0", 50], ["n2", "n7"]]))
    assert queued(project)["q"]["label"] == "cat"
    project.label("bo", p="bird")
    second = project.train()
    dataset = answer(client.get(f"/v1/datasets/{second['dataset_id']}"))
    assert (dataset["nodes"], dataset["edges"], dataset["labeled"]["train"]) == (13, 14, 4)

    answer(project.post("/nodes", nodes=[{"id": "s"}], edges=[["s", "r"]]))
    assert queued(project)["s"]["label"] == "bird"
    answer(client.put(f"{project.url}/current", json={"job_id": first["id"]}))
    items = queued(project)
    assert (items["q"]["label"], items["s"]["label"] in ("cat", "dog")) == ("cat", True)


def test_predict_links_to_and_rescores_nodes_that_came_after_the_round(client):
    project = ProjectApi(client, line(10))
    project.train()
    nodes = [{"id": "p", "attributes": {"size": 1}}, {"id": "q"}, {"id": "r"}]
    answer(project.post("/nodes", nodes=nodes, edges=[["p", "n0"], ["q", "n9"], ["r", "q"]]))

    def predicted(**body):
        return {row["node_id"]: row for row in answer(project.post("/predict", **body))["items"]}

    def labels(**body):
        return [(node, row["label"]) for node, row in predicted(**body).items()]

    stored = project.rows()["r"]["confidence"]
    assert predicted(rescore=["r"])["r"]["confidence"] == pytest.approx(stored, abs=1e-4)
    new = [{"id": "s", "attributes": {"size": 2}}, {"id": "t"}]
    assert labels(nodes=new, edges=[["s", "p"], ["t", "r"]], rescore=["q", "n1", "p"]) == [
        *(("s", "cat"), ("t", "dog"), ("q", "dog"), ("n1", "cat"), ("p", "cat"))
    ]
    assert labels(edges=[["p", "n9", 50]], rescore=["p"]) == [("p", "dog")]
    # An added id that is sent as new means the request's node, as it does to the job.
    assert labels(nodes=[{"id": "q"}], edges=[["q", "n0"]], rescore=["r"]) == [
        *(("q", "cat"), ("r", "dog"))
    ]
    assert "'u'" in problem(project.post("/predict", rescore=["r", "u"]), 422, "unknown_id")


def test_two_callers_may_use_one_idempotency_key(start_api):
    api = start_api()
    project, keys = ProjectApi(api.client, line(4)), api.store.keys
    callers = [
        {"Authorization": f"Bearer {keys.create(name, Role.WRITE)}", "Idempotency-Key": "monday"}
        for name in ("shop", "phone")
    ]
    for _ in range(2):
        sent = [project.post("/nodes", each, nodes=[{"id": i}]) for i, each in enumerate(callers)]
        assert [answer(response)["nodes"] for response in sent] == [5, 6]


def test_a_batch_is_stored_once_and_whole_or_not_at_all(idle):
    project = ProjectApi(idle, line(10))

    def send(nodes, key="monday", **params):
        files = {"nodes": ("day.csv", nodes), "edges": ("links.csv", "source,target\np,n3\n")}
        options = {"data": {"reviewer": "feed"}, "headers": {"Idempotency-Key": key}}
        return idle.post(f"{project.url}/nodes", files=files, params=params, **options)

    good = "id,size,label\np,4,cat\nn3,77,\n"
    assert "'weight'" in problem(send("id,weight,label\np,4,cat\n"), 422, "unknown_attribute")
    assert "'p'" in problem(send("id,size,label\nq,4,cat\n"), 422, "unknown_id")
    checked = answer(send(good, dry_run=True))
    assert (project.state()["nodes"], project.items("/history")) == (10, [])

    assert answer(send(good)) == answer(send(good)) == checked
    assert (checked["added"], checked["replaced"], project.state()["nodes"]) == (1, 1, 11)
    problem(send("id,size\np,5\n"), 422, "idempotency_mismatch")
    [sent] = project.items("/history")
    assert (sent["node_id"], sent["label"], sent["reviewer"]) == ("p", "cat", "feed")
    assert queued(project)["n3"]["attributes"] == {"size": "77"}


def test_rows_without_ids_sent_to_two_servers_at_once_all_get_their_own(start_api):
    clients = [start_api().client for _ in range(2)]
    project = ProjectApi(clients[0], line(4))

    def send(number):
        files = {"nodes": ("rows.csv", f"size\n{number}\n{number}\n")}
        return answer(clients[number % 2].post(f"{project.url}/nodes", files=files))

    with ThreadPoolExecutor(4) as pool:
        firsts = [int(each["first_assigned_id"]) for each in pool.map(send, range(6))]
    assert sorted(firsts) == list(range(4, 16, 2))
    items = queued(project)
    assert [items[str(first + 1)]["attributes"]["size"] for first in firsts] == list("012345")


def test_a_round_encodes_only_the_texts_that_are_new(client):
    spec = {"effort": "fast", "text_encoder": DEFAULT_ENCODER}
    project = ProjectApi(client, tickets_body(), spec=spec)

    def encoded():
        return project.train()["text_encoder"]["encoded_cells"]

    assert encoded() == len(TEXTS)
    project.label("ann", t2="billing")
    assert encoded() == 0
    texts = {"new": "Why was my card charged twice?", "t3": "A corrected text", "t4": TEXTS[4]}
    nodes = [{"id": node, "attributes": {"ticket": text}} for node, text in texts.items()]
    answer(project.post("/nodes", nodes=nodes))
    assert queued(project)["new"]["label"] == "billing"
    assert encoded() == 2
