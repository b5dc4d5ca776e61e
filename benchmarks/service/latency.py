"""How fast the service answers: a small graph from POST to labels, and requests under load."""

import argparse
import collections
import http.client
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.service.harness import (
    running_service,
    working_folder,
)
from tests.support.labelling import (
    ENDLESS,
    answer,
    get_job,
    label_karate,
    post_karate,
    start_job,
    wait_for_job,
)
from tests.support.processes import HOST, wait_until

POLLS_PER_SECOND = 200
POLLING_SECONDS = 15
CLASSES = 10


def seconds_for(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(what, seconds):
    median, p99, worst = 1000 * np.quantile(seconds, [0.5, 0.99, 1])
    tail = f", p99 {p99:.1f} ms" if len(seconds) >= 100 else ""
    print(f"{what}: median {median:.1f} ms{tail}, worst {worst:.1f} ms, of {len(seconds)}")


def small_graph(service, api, options):
    """From the POST of a 34-node graph to its labels, with the default spec and a warm worker."""
    method = label_karate(api, spec=None)["spec"]["method"]
    times = [seconds_for(lambda: label_karate(api, spec=None)) for _ in range(5)]
    report(f"POST to labels, 34 nodes, {method}", times)


def under_load(service, api, options):
    """Status polls and pages of a large result, while a job trains and many are stored."""
    large_job = label_large_graph(api, options.nodes)
    job_ids = store_copies_of_job(service, label_karate(api)["id"], options.jobs)
    training = start_job(api, post_karate(api), ENDLESS | {"runs": 1000})
    wait_until(lambda: get_job(api, training)["progress"]["stage"] != "starting", "training")

    poll(api, job_ids)
    for query in (
        {"label": "class-3", "min_confidence": 0.5},
        {"label": "class-3", "source": "predicted", "probabilities": "true"},
        {"node_id": options.nodes - 1},
        {"label": "matches-no-row"},
    ):
        report(f"Page of 100 where {query}", page_times(api, large_job, query))
    assert get_job(api, training)["status"] == "running", "The training ended too soon."


def label_large_graph(api, nodes):
    """Each node links to two others of its class, and about a tenth of the nodes are labelled."""
    generator = np.random.default_rng(0)
    sources = np.tile(np.arange(nodes), 2)
    targets = generator.integers(nodes // CLASSES, size=len(sources)) * CLASSES + sources % CLASSES
    labelled = np.flatnonzero(generator.random(nodes) < 0.1)
    files = {
        "edges": as_csv(source=sources, target=targets),
        "labels": as_csv(id=labelled, label=[f"class-{node % CLASSES}" for node in labelled]),
    }
    form = {"spec": json.dumps({"method": "label_propagation"})}
    job = wait_for_job(api, answer(api.client.post("/v1/label", files=files, data=form))["id"])
    assert job["status"] == "succeeded", job
    return job["id"]


def as_csv(**columns):
    text = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns), text)
    return "table.csv", text.getvalue().to_pybytes()


def store_copies_of_job(service, job_id, count):
    """Copy a finished job's row, which is all that a status poll reads."""
    [row] = service.query("SELECT * FROM jobs WHERE id = :id", id=job_id)
    columns = ", ".join(name for name in row._fields if name not in ("seq", "id"))
    service.query(
        f"""WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < :n)
            INSERT INTO jobs (id, {columns})
            SELECT id || n, {columns} FROM jobs, copies WHERE id = :id""",
        id=job_id,
        n=count,
    )
    return [f"{job_id}{number}" for number in range(1, count + 1)]


def poll(api, job_ids):
    """Each poll is timed from when it was due, so a stall counts against every poll it delays."""
    # httpx would take about as much of the shared processor as the service does.
    connections = collections.defaultdict(lambda: http.client.HTTPConnection(HOST, api.port))

    def lateness(job_id, due):
        connection = connections[threading.get_ident()]
        connection.request("GET", f"/v1/jobs/{job_id}")
        assert json.load(connection.getresponse())["id"] == job_id
        return time.perf_counter() - due

    chosen = random.Random(0).choices(job_ids, k=POLLS_PER_SECOND * POLLING_SECONDS)
    start, polls = time.perf_counter(), []
    with ThreadPoolExecutor(16) as threads:
        for number, job_id in enumerate(chosen):
            due = start + number / POLLS_PER_SECOND
            time.sleep(max(0, due - time.perf_counter()))
            polls.append(threads.submit(lateness, job_id, due))
    rate = len(polls) / (time.perf_counter() - start)
    report(f"Status polls at {rate:.0f} a second", [each.result() for each in polls])


def page_times(api, job_id, query):
    """Twenty pages, following the cursor and starting again when it runs out."""
    times, cursor = [], None
    for _ in range(20):
        parameters = query | {"limit": 100} | ({"cursor": cursor} if cursor else {})
        response = api.client.get(f"/v1/jobs/{job_id}/labels", params=parameters)
        cursor = answer(response)["next_cursor"]
        times.append(response.elapsed.total_seconds())
    return times


def main():
    benchmarks = {"small-graph": small_graph, "under-load": under_load}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--mode", choices=["embedded", "celery"], default="embedded")
    parser.add_argument("--nodes", type=int, default=1_000_000, help="rows in the large result")
    parser.add_argument("--jobs", type=int, default=10_000, help="jobs stored")
    options = parser.parse_args()
    with working_folder() as folder, running_service(folder, options.mode) as (service, api):
        benchmarks[options.benchmark](service, api, options)


if __name__ == "__main__":
    main()
