import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.api import WAIT, answer, succeeded_job, two_chains

SCHEMATHESIS = Path(sys.executable).with_name("schemathesis")
# Per operation. Set it to some hundreds after a change to the routes.
EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", 6)
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
# Most requests name a real job, to get past the 404. A fixed Prefer keeps them short.
CONFIG = """
headers = {{ Prefer = "wait=0" }}

[dictionaries.jobs]
values = ["{id}"]
[dictionaries.datasets]
values = ["{dataset_id}"]

[parameters]
"path.job_id" = {{ dictionary = "jobs", probability = 0.8 }}
"path.dataset_id" = {{ dictionary = "datasets", probability = 0.8 }}
"""


def test_the_reference_loads_only_from_this_service(client):
    page = client.get("/docs").text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(addresses) == 3
    assert all(re.match("/[a-z]", each) and client.get(each).is_success for each in addresses)
    assert '"validatorUrl": null' in page


def test_every_example_works(client):
    paths = answer(client.get("/openapi.json"))["paths"]

    def post(path, status, changes=None, **ids):
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        response = client.post(path.format(**ids), json=example | (changes or {}), headers=WAIT)
        return answer(response, status)

    labels = {row["node_id"]: row["label"] for row in post("/v1/label", 200)["labels"]}
    assert (labels["felix"], labels["fido"]) == ("cat", "dog")
    dataset = post("/v1/datasets", 201)
    child = post("/v1/datasets/{dataset_id}/labels", 201, dataset_id=dataset["id"])
    job = post("/v1/jobs", 202, {"dataset_id": child["id"]})
    assert post("/v1/jobs/{job_id}/predict", 200, job_id=job["id"])["items"][0]["label"] == "cat"


def test_generated_requests_meet_no_5xx_and_no_answer_off_its_schema(deployment):
    # A service of its own: the generated requests delete things and queue jobs of any length.
    api = deployment.serve()
    config = deployment.folder / "schemathesis.toml"
    config.write_text(CONFIG.format(**succeeded_job(api.client, two_chains())))
    options = f"""
        --checks {",".join(CHECKS)} --seed 1 --max-examples {EXAMPLES} --phases examples,fuzzing
        --generation-database none --suppress-health-check all --no-shrink --no-color
    """
    run = subprocess.run(
        [SCHEMATHESIS, "--config-file", config, "run", f"{api.url}/openapi.json", *options.split()],
        cwd=deployment.folder,
        capture_output=True,
        text=True,
    )
    print(run.stdout, run.stderr)
    assert run.returncode == 0
