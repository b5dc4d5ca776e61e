import pytest

from tests.support.api import PROPAGATE, answer, problem, two_chains
from tests.support.projects import ProjectApi


def test_a_project_starts_with_its_datasets_labels(idle):
    project = ProjectApi(idle, retrain_after=5)
    state = project.state()

    assert state == project.created == answer(idle.get("/v1/projects"))["items"][0]
    assert (state["nodes"], state["classes"], state["conflicts"]) == (6, ["cat", "dog"], 0)
    assert state["labeled"] == {"train": 2, "val": 0, "test": 2}
    assert (state["current_job_id"], state["retrain_after"]) == (None, 5)
    assert project.items("/history") == []


@pytest.mark.parametrize(
    ("changes", "status", "code"),
    [
        ({"name": ""}, 422, "invalid_name"),
        ({"name": "a/b"}, 422, "invalid_name"),
        ({"name": "line\n"}, 422, "invalid_name"),
        ({"dataset_id": "nothing"}, 404, "dataset_not_found"),
        ({"dataset_id": None}, 422, "invalid_request"),
        ({"job_id": "nothing"}, 404, "job_not_found"),
        ({"retrain_after": 0}, 422, "invalid_request"),
        ({"spec": {"method": "guess"}}, 422, "invalid_spec"),
    ],
)
def test_a_bad_project_is_refused(idle, changes, status, code):
    dataset = answer(idle.post("/v1/datasets", json=two_chains()), 201)
    body = {"name": "refused", "dataset_id": dataset["id"]} | changes

    problem(idle.post("/v1/projects", json=body), status, code)
    problem(idle.get("/v1/projects/refused"), 404, "project_not_found")


def test_a_taken_name_is_refused_unless_the_request_is_a_repeat(idle):
    body = {"name": "once", "dataset_id": ProjectApi(idle).created["dataset_id"]}
    key = {"Idempotency-Key": "create once"}
    first, again = (idle.post("/v1/projects", json=body, headers=key) for _ in range(2))

    assert answer(first, 201) == answer(again, 201)
    assert first.headers["Location"] == "/v1/projects/once"
    assert "'once'" in problem(idle.post("/v1/projects", json=body), 409, "project_exists")


def test_a_change_leaves_the_other_setting_alone(idle):
    project = ProjectApi(idle, retrain_after=5)

    changed = answer(idle.patch(project.url, json={"retrain_after": None}))
    assert (changed["retrain_after"], changed["spec"]["method"]) == (None, PROPAGATE["method"])
    assert answer(idle.patch(project.url, json={"spec": {}}))["spec"]["method"] == "auto"


def test_its_dataset_can_be_deleted_only_after_the_project(idle):
    project = ProjectApi(idle)
    dataset = f"/v1/datasets/{project.created['dataset_id']}?cascade=true"
    project.label("ann", b="cat")
    project.queue("ann")

    assert project.name in problem(idle.delete(dataset), 409, "dataset_in_use")
    assert idle.delete(project.url).status_code == 204
    problem(project.get("/history"), 404, "project_not_found")
    assert idle.delete(dataset).status_code == 204
