from tests.support.api import answer, problem
from tests.support.processes import wait_until
from tests.support.projects import ProjectApi, line


def test_rounds_become_current_and_their_figures_outlive_their_jobs(client):
    project = ProjectApi(client, line(), spec={"method": "auto", "effort": "fast"})
    project.label("ann", n2="cat", n3="cat", n27="dog", n28="dog")
    first = project.train()
    metrics = answer(client.get(f"/v1/jobs/{first['id']}/metrics"))
    suggested = answer(client.get(f"/v1/jobs/{first['id']}/suggestions"))["items"]
    assert project.queue("ann", 3) == [row["node_id"] for row in suggested[:3]]
    project.label("ann", n6="dog", n7="dog")
    second = project.train(spec={"method": "label_propagation"})

    assert project.state()["current_job_id"] == second["id"]
    assert project.name in problem(client.delete(f"/v1/jobs/{second['id']}"), 409, "job_in_use")
    assert client.delete(f"/v1/datasets/{first['dataset_id']}?cascade=true").status_code == 204
    one, two = project.items("/rounds", limit=1)
    assert (one["job_id"], one["status"], one["job_deleted"]) == (first["id"], "succeeded", True)
    assert one["estimate"] == metrics["estimate"] is not None
    assert one["expansion"]["precision"] == metrics["expansion"]["precision"]
    assert (one["changed"], one["train_per_class"]) == (None, {"cat": 3, "dog": 3})
    assert (two["labeled"], two["current"]) == ({"train": 8, "val": 0, "test": 1}, True)
    assert (two["changed"] >= 2, two["compared_with"]) == (True, first["id"])


def test_a_project_can_start_from_a_job_and_go_back_to_it(client, job):
    project = ProjectApi(client, job_id=job["id"])
    assert (project.created["current_job_id"], project.created["spec"]) == (job["id"], job["spec"])
    later = project.train()

    def go_to(job_id):
        return client.put(f"{project.url}/current", json={"job_id": job_id})

    assert answer(go_to(job["id"]))["current_round"] == 1
    assert [row["current"] for row in project.items("/rounds")] == [True, False]
    problem(go_to(ProjectApi(client).train()["id"]), 409, "not_a_round")
    problem(go_to("nothing"), 404, "job_not_found")
    owners = answer(client.get("/v1/projects", params={"job_id": later["id"]}))["items"]
    assert [each["name"] for each in owners] == [project.name]
    assert client.delete(project.url).status_code == 204


def test_enough_new_labels_start_a_round_or_say_why_not(client):
    project = ProjectApi(client, line(), retrain_after=2)

    project.label("ann", n29="cat", n2="cat")
    [warning] = wait_until(lambda: project.state()["warnings"], "the refusal")
    assert warning["code"] == "too_few_classes"
    problem(project.post("/rounds"), 422, "too_few_classes")
    project.label("ann", n29=None)
    wait_until(lambda: project.state()["current_job_id"], "the round")
    project.label("ann", n3="cat")

    assert [row["automatic"] for row in project.items("/rounds")] == [True]
    assert (project.state()["warnings"], project.state()["new_labels"]) == ([], 1)


def test_prefer_wait_holds_a_projects_answers_until_its_round_has_ended(client):
    project, wait = ProjectApi(client, line()), {"Prefer": "wait=60"}

    def start():
        return answer(project.post("/rounds"), 202)["id"]

    assert start() == answer(project.post("/predict", wait, rescore=["n2"]))["job_id"]
    assert start() == answer(client.get(project.url, headers=wait))["current_job_id"]
    project.label("ann", n20="fox")
    start()
    rows = answer(client.get(f"{project.url}/labels?node_id=n19", headers=wait))["items"]
    assert [row["label"] for row in rows] == ["fox"]


def test_a_round_needs_no_body_and_a_repeat_starts_no_other(idle):
    project, key = ProjectApi(idle), {"Idempotency-Key": "one round"}
    first, again = (idle.post(f"{project.url}/rounds", headers=key) for _ in range(2))

    job = answer(first, 202)
    assert job == answer(again, 202) == answer(idle.get(first.headers["Location"]))
    assert project.state()["pending_job_id"] == job["id"]
    problem(
        idle.put(f"{project.url}/current", json={"job_id": job["id"]}), 409, "job_not_succeeded"
    )
    answer(idle.post(f"/v1/jobs/{job['id']}/cancel"))
    assert [row["status"] for row in project.items("/rounds")] == ["canceled"]
    assert project.state()["pending_job_id"] is None
