"""Real exports of other tools, through a running service."""

import json
from pathlib import Path

QUICK = {"method": "supervised", "runs": 1, "model": {"name": "sgc", "epochs": 5}}


def test_every_sample_has_its_known_counts_and_can_be_labelled(shared, service):
    folder = shared / "samples"
    entries = json.loads((folder / "expected.json").read_text())
    assert entries
    client = service.client
    for entry in entries:
        files = [(part, (Path(n).name, (folder / n).read_bytes())) for part, n in entry["parts"]]
        form = {"options": json.dumps(entry.get("options", {}))}
        dataset = client.post("/v1/datasets", files=files, data=form).raise_for_status().json()

        counts = dataset["nodes"], dataset["edges"], len(dataset["classes"])
        assert counts == (entry["nodes"], entry["edges"], entry.get("classes", 0)), entry
        if dataset["classes"]:
            body = {"dataset_id": dataset["id"], "spec": QUICK}
            job = client.post("/v1/jobs", json=body, headers={"Prefer": "wait=60"}).json()
            assert job["status"] == "succeeded", (entry, job)
