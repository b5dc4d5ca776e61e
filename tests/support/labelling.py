"""What a user does with a running service: post a graph, submit a job, wait for it."""

import json
import subprocess

from tests.support.processes import find_program, wait_until
from tests.support.requirements import ROOT

KARATE_NODES = 34
PATIENCE_SECONDS = 240  # A worker's first start compiles kernels, perhaps on a busy machine.


def training_for(epochs):
    """A spec that never stops early, so its time grows with `epochs`."""
    model = {"name": "gcn", "epochs": epochs, "window": 0}
    return {"method": "supervised", "model": model, "runs": 1}


QUICK = training_for(50)
SLOW = training_for(1000)  # Long enough to be interrupted.
ENDLESS = training_for(100_000) | {"runs": 100}


def karate_files():
    paths = {part: ROOT / "examples" / "karate" / f"{part}.csv" for part in ("edges", "labels")}
    return {part: (path.name, path.read_bytes()) for part, path in paths.items()}


def answer(response):
    assert response.is_success, response.text
    return response.json()


def post_karate(api):
    return answer(api.client.post("/v1/datasets", files=karate_files()))["id"]


def label_karate(api, spec=QUICK):
    """The job, with its labels, from one request."""
    form = {"spec": json.dumps(spec)} if spec else {}
    wait = {"Prefer": "wait=60"}
    job = answer(api.client.post("/v1/label", files=karate_files(), data=form, headers=wait))
    assert job["status"] == "succeeded", job
    return job


def submit(api, dataset_id, spec, **options):
    body = {"dataset_id": dataset_id, "spec": spec}
    return answer(api.client.post("/v1/jobs", json=body, **options))["id"]


def get_job(api, job_id, **options):
    return answer(api.client.get(f"/v1/jobs/{job_id}", **options))


def wait_for_job(api, job_id):
    """The job once it has ended."""

    def ended():
        job = get_job(api, job_id, headers={"Prefer": "wait=10"})
        return job if job["finished_at"] else None

    return wait_until(ended, f"job {job_id} to end", PATIENCE_SECONDS)


def start_job(api, dataset_id, spec):
    """Submit a job, and return its id while a worker has it."""
    job_id = submit(api, dataset_id, spec)
    wait_until(lambda: get_job(api, job_id)["attempt"], f"job {job_id} to start", PATIENCE_SECONDS)
    assert get_job(api, job_id)["status"] == "running"
    return job_id


def download(api, job_id, rows="labels"):
    return api.client.get(f"/v1/jobs/{job_id}/{rows}?format=csv").raise_for_status().text


def final_test_accuracy(api, job_id):
    stages = answer(api.client.get(f"/v1/jobs/{job_id}/metrics"))["stages"]
    [final] = [row for row in stages if (row["stage"], row["split"]) == ("final", "test")]
    return final["accuracy"]


def post_cora_with_curl(api, shared):
    """The id of a job that self-trains APPNP on what SGC and APPNP agree on."""
    spec = {"method": "rank_aggregation", "models": ["sgc", "appnp"], "final_model": "appnp"}
    parts = ["edges=@edges.csv", "features=@words.npz", "labels=@labels.csv"]
    parts.append(f"spec={json.dumps(spec | {'runs': 4})}")
    command = [find_program("curl", "curl"), "--silent", "--fail-with-body", "--noproxy", "*"]
    command += [word for part in parts for word in ("--form", part)]
    printed = subprocess.run(
        [*command, f"{api.url}/v1/label"], cwd=shared / "data" / "cora", capture_output=True
    )
    assert printed.returncode == 0, printed
    return json.loads(printed.stdout)["id"]
