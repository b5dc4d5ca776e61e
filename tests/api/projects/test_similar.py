"""The nodes that a reviewer can label together, and what they need in order to read one."""

from graphlabel.store import Role
from tests.support.api import answer, problem
from tests.support.projects import ProjectApi, line


def like(project, node, **params):
    rows = answer(project.get("/similar", node_id=node, **params))["items"]
    return [row["node_id"] for row in rows]


def test_the_nearest_unlabelled_nodes_come_first(idle):
    project = ProjectApi(idle, line())
    assert like(project, "n0", limit=3) == ["n2", "n3", "n4"], "n1 has a test label"
    project.label("ann", n2="cat")
    (row,) = answer(project.get("/similar", node_id="n0", limit=1))["items"]
    assert (row["node_id"], row["label"], row["attributes"]) == ("n3", None, {"size": "3"})
    problem(project.get("/similar", node_id="nobody"), 404, "node_not_found")


def test_without_features_the_edges_say_what_is_similar(idle):
    edges = [["a", "b"], ["b", "c"], ["c", "d"], ["x", "y"]]
    project = ProjectApi(idle, {"edges": edges, "nodes": [{"id": "x", "label": "dog"}]})
    assert (like(project, "a"), like(project, "y")) == (["b", "c"], [])


def test_a_wide_row_can_be_read_whole(idle):
    def row(at):
        cells = {f"measure {column}": (at * column) % 7 + 0.5 for column in range(1, 41)}
        cells |= {f"kind {column}": "abc"[(at + column) % 3] for column in range(40)}
        return {"id": at, "attributes": cells | {"note": f"the words of row {at}, written out"}}

    project = ProjectApi(idle, {"nodes": [row(at) for at in range(12)]})
    (item,) = answer(project.post("/queue", count=1))["items"]
    assert list(item["attributes"]) == list(row(0)["attributes"])


def test_a_caller_can_ask_whose_key_it_has(start_api):
    api = start_api()
    assert answer(api.client.get("/v1/key")) == {"name": None, "role": "write"}
    headers = {"Authorization": f"Bearer {api.store.keys.create('ann', Role.READ)}"}
    assert answer(api.client.get("/v1/key", headers=headers)) == {"name": "ann", "role": "read"}
