"""The requests whose answers are recorded, by topic."""

from tests.releases.exchanges import WAIT
from tests.releases.recorder import specs
from tests.releases.recorder.filling import DERIVED_FROM
from tests.releases.recorder.uploads import CLASSES, IDS

FORMATS = ("csv", "jsonl", "parquet")
SPACES = ("input", "first_stage", "output")


def questions(client, datasets, jobs, uploads, repeatable):
    succeeded = [f"/v1/jobs/{jobs[name]}" for name in specs.SUCCEEDING]
    examined = [f"/v1/jobs/{jobs[name]}" for name in specs.FULLY_EXAMINED]
    return {
        "datasets": [_get(f"/v1/datasets/{each}") for each in datasets.values()],
        "jobs": [_get(f"/v1/jobs/{each}") for each in jobs.values()],
        "lists": list(_lists(client, datasets)),
        "results": [*_results(succeeded), *_filtered_rows(client, examined[0])],
        "analyses": list(_analyses(succeeded, examined)),
        "downloads": list(_downloads(examined)),
        "nodes": list(_nodes(jobs)),
        "predictions": list(_predictions(jobs, uploads)),
        "repeats": [*repeatable, repeatable[-1] | {"json": {"nodes": [{"id": "other"}]}}],
        "refusals": list(_refusals(jobs)),
    }


def _get(url, **parameters):
    return {"method": "GET", "url": url, "params": parameters, "headers": WAIT}


def _second_page(client, url):
    """A user may hold a cursor across an upgrade."""
    cursor = client.get(url, params={"limit": 3}).json()["next_cursor"]
    return _get(url, limit=3, cursor=cursor)


def _lists(client, datasets):
    for url in ("/v1/datasets", "/v1/jobs", "/v1/metrics"):
        yield _get(url, limit=10_000)
        yield _second_page(client, url)
    yield _get("/v1/jobs", status="canceled")
    yield _get("/v1/jobs", method="co_gcn", dataset_id=datasets["views"])
    yield _get("/v1/metrics", method="auto", stage="final", split="test", since="2001-01-01")


def _results(jobs):
    for job in jobs:
        yield _get(f"{job}/labels", probabilities=True)
        yield _get(f"{job}/expanded")
        yield _get(f"{job}/metrics")


def _filtered_rows(client, job):
    yield _second_page(client, f"{job}/labels")
    yield _get(f"{job}/labels", node_id=IDS[:5])
    yield _get(f"{job}/labels", source="predicted", min_confidence=0.5)
    yield _get(f"{job}/expanded", label=CLASSES[1], q="N1")


def _analyses(succeeded, examined):
    # `auto` stores its review with the job. The other methods' are computed on demand.
    for job in dict.fromkeys([*succeeded[:3], *examined]):
        yield _get(f"{job}/suspects")
        yield _get(f"{job}/suggestions")
    for job in examined:
        for space in SPACES:
            yield _get(f"{job}/embedding", space=space)


def _downloads(jobs):
    for job in jobs:
        for file_format in FORMATS:
            yield _get(f"{job}/labels", format=file_format, probabilities=True)
            for rows in ("expanded", "suspects", "suggestions", "embedding"):
                yield _get(f"{job}/{rows}", format=file_format)
            yield _get("/v1/metrics", format=file_format, job_id=job.rpartition("/")[2])


def _nodes(jobs):
    a_job_of_each_dataset = {dataset: name for name, (dataset, _) in specs.SUCCEEDING.items()}
    for dataset, name in a_job_of_each_dataset.items():
        # This route alone shows raw attributes, so every row of the table is asked for.
        node_ids = {"karate": ["1", "33"], "table": IDS}.get(dataset, [IDS[0], IDS[6], IDS[18]])
        for node_id in node_ids:
            yield _get(f"/v1/jobs/{jobs[name]}/nodes", node_id=node_id)


def _predictions(jobs, uploads):
    for name, (dataset, _) in specs.SUCCEEDING.items():
        for body in uploads[DERIVED_FROM.get(dataset, dataset)].new_nodes:
            url = f"/v1/jobs/{jobs[name]}/predict"
            yield {"method": "POST", "url": url, "params": {"probabilities": True}, "json": body}


def _refusals(jobs):
    for name in ("failed", "canceled_while_running", "canceled_while_queued"):
        yield _get(f"/v1/jobs/{jobs[name]}/labels")
    yield _get(f"/v1/jobs/{jobs['auto_table']}/nodes", node_id="absent")
    yield {"method": "POST", "url": f"/v1/jobs/{jobs['auto_table']}/cancel"}
