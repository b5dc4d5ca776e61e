from tests.support.api import answer, problem
from tests.support.projects import ProjectApi, line


def test_the_queue_gives_attributes_and_the_models_answer(client):
    project = ProjectApi(client, line())
    [before] = answer(project.post("/queue", count=1, reviewer="ann"))["items"]
    job = project.train()
    leased = answer(project.post("/queue", count=3, reviewer="bo"))

    assert (before["label"], before["attributes"]) == (None, {"size": before["node_id"][1:]})
    rows = {row["node_id"]: row for row in answer(client.get(job["labels_url"]))["items"]}
    for item in leased["items"]:
        row = rows.pop(item["node_id"])
        assert (item["label"], item["confidence"]) == (row["label"], row["confidence"])
    del rows[before["node_id"]]
    least_sure_left = min(row["confidence"] for row in rows.values())
    assert max(item["confidence"] for item in leased["items"]) <= least_sure_left + 1e-4
    assert leased["job_id"] == job["id"]


def test_a_skipped_node_goes_to_others_first(idle):
    project = ProjectApi(idle)
    [first] = project.queue("ann", 1)

    released = project.post("/queue/release", reviewer="ann", node_ids=[first], skip=True)
    assert answer(released) == {"released": 1}
    assert {first, *project.queue("ann", 1)} == {"b", "y"}
    assert project.queue("bo") == [first]
    problem(project.post("/queue/release", node_ids=[7]), 422, "unknown_id")
    problem(project.post("/queue", count=0), 422, "invalid_request")
    problem(project.post("/queue", reviewer=""), 422, "invalid_request")
