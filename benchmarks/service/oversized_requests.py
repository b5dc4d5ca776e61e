"""Send oversized and malformed requests, and see what they cost everyone else.

    python -m benchmarks.service.oversized_requests
    python -m benchmarks.service.oversized_requests --only predict

While each is handled, another process polls `/healthz` and a job, and asks for one new node's
label. Memory is the highest resident size, sampled every 20 ms, less that just before the request:
for the API's own process, and for all its children together (parsers, models and the idle worker).
"""

import argparse
import gzip
import json
import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import httpx
import numpy as np
import psutil
from cachetools.func import ttl_cache

from benchmarks.reporting import MIB, table
from benchmarks.service.harness import resident_bytes, running_service, working_folder
from tests.support.api import succeeded_job, two_chains

COLUMNS, CLASSES = 2000, 1000
MOST_POLL_SECONDS, MOST_MEMORY, MOST_REFUSAL_SECONDS = 0.25, 300 * MIB, 1
ONE_NODE = {"nodes": [{"id": "new"}], "edges": [["new", "a"]]}


def train(client):
    """A small job, one on a wide table, and one with many classes."""
    rng = np.random.default_rng(0)
    wide = [
        {"id": row, "label": row % 2, "attributes": {f"c{i}": x for i, x in enumerate(values)}}
        for row, values in enumerate(rng.normal(size=(40, COLUMNS)).round(3).tolist())
    ]
    many = [{"id": row, "label": f"class {row // 2}"} for row in range(2 * CLASSES)]
    bodies = [
        two_chains(),
        {"nodes": wide, "spec": {"effort": "fast"}},
        {"nodes": many, "edges": [[row, row + 1] for row in range(0, 2 * CLASSES, 2)]},
    ]
    return [f"/v1/jobs/{succeeded_job(client, body)['id']}" for body in bodies]


def listed(item, count):
    return b"[" + b", ".join([item] * count) + b"]"


def body(**fields):
    return {"content": json.dumps(fields).encode()}


def nodes(text):
    return {"content": b'{"nodes": ' + text + b"}"}


def packed(name, text):
    return {"files": {"nodes": (f"{name}.gz", gzip.compress(text))}}


def requests(small, wide, many):
    """Each one's name, path, and a function that makes the rest of it."""
    predict, datasets = f"{small}/predict", "/v1/datasets"
    deep = json.loads('{"a":' * 67 + "1" + "}" * 67)
    return [
        ("predict, 2 million numbers as nodes", predict, lambda: body(nodes=[*range(2_000_000)])),
        ("predict, 2 million nodes", predict, lambda: nodes(listed(b'{"id": 1}', 2_000_000))),
        (
            "predict, a fault after 100,000 nodes",
            predict,
            lambda: body(nodes=[{"id": i} for i in range(100_000)], edges=[0] * 2_000_000),
        ),
        (
            "predict, 10,000 nodes with one of 2,000 columns",
            f"{wide}/predict",
            lambda: body(
                nodes=[{"id": f"n{i}", "attributes": {f"c{i % COLUMNS}": 1}} for i in range(10_000)]
            ),
        ),
        (
            "predict, 20,000 nodes with 1,000 probabilities",
            f"{many}/predict?probabilities=true",
            lambda: body(
                nodes=[{"id": f"n{i}"} for i in range(20_000)],
                edges=[[f"n{i}", i % (2 * CLASSES)] for i in range(20_000)],
            ),
        ),
        ("dataset, 2 MB of numbers as nodes", datasets, lambda: nodes(listed(b"1", 700_000))),
        ("dataset, gzip of `[{}, …]`", datasets, lambda: packed("n", listed(b"{}", 7_500_000))),
        ("dataset, gzip of commas", datasets, lambda: packed("n", b"," * 30_000_000)),
        ("dataset, gzip of lines of commas", datasets, lambda: packed("n", b",,\n" * 10_000_000)),
        (
            "dataset, gzip of a header and commas",
            datasets,
            lambda: packed("n", b"id,label\n1,a\n" + b"," * 30_000_000),
        ),
        ("dataset, 70 levels deep", datasets, lambda: body(nodes=[{"id": 1, "attributes": deep}])),
        ("dataset, 900 files", datasets, lambda: {"files": [("edges", ("e", b"1,2\n" * 9))] * 900}),
        (
            "job, 70,000 unknown fields in its spec",
            "/v1/jobs",
            lambda: body(dataset_id="d", spec={f"k{i}": 0 for i in range(70_000)}),
        ),
    ]


def slowest(url, call, stop):
    worst = 0.0
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        while not stop.is_set():
            worst = max(worst, call(client).raise_for_status().elapsed.total_seconds())
            time.sleep(0.05)
    return worst


def watch(url, job, pid, signals):
    """In a process of its own, so that sending a large request does not slow the polls."""
    api, stop = psutil.Process(pid), threading.Event()
    calls = [
        lambda client: client.get("/healthz"),
        lambda client: client.get(job),
        lambda client: client.post(f"{job}/predict", json=ONE_NODE),
    ]

    # Finding the children reads all of /proc, which would take a core at this rate.
    children = ttl_cache(ttl=0.25)(lambda: api.children(recursive=True))

    def weigh():
        return np.array([resident_bytes([api]), resident_bytes(children())])

    with ThreadPoolExecutor(len(calls)) as threads:
        polls = [threads.submit(slowest, url, call, stop) for call in calls]
        time.sleep(0.3)
        before = peak = weigh()
        signals.send("ready")
        while not signals.poll(0.02):
            peak = np.maximum(peak, weigh())
        stop.set()
    return [poll.result() for poll in polls], peak - before


def measure(api, watcher, job, path, request):
    ours, theirs = multiprocessing.Pipe()
    watched = watcher.submit(watch, api.url, job, api.tree()[0].pid, theirs)
    built = api.client.build_request("POST", path, **request)
    size = len(built.read())
    ours.recv()
    start = time.perf_counter()
    response = api.client.send(built, stream=True)
    received = sum(map(len, response.iter_bytes()))
    seconds = time.perf_counter() - start
    ours.send("stop")
    (health, poll, one_node), (own, children) = watched.result()
    is_slow = response.is_error and seconds > MOST_REFUSAL_SECONDS
    is_met = max(health, poll) <= MOST_POLL_SECONDS and own <= MOST_MEMORY and not is_slow
    return [
        f"{size / 1e6:.2f} / {received / 1e6:.2f}",
        response.status_code,
        f"{seconds:.2f}",
        *(f"{1000 * worst:.0f}" for worst in (health, poll, one_node)),
        *(f"{rise / MIB:.0f}" for rise in (own, children)),
        "yes" if is_met else "no",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="Only requests whose name has this text.")
    only = parser.parse_args().only
    with (
        working_folder() as folder,
        running_service(folder) as (_, api),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as watcher,
    ):
        small, wide, many = train(api.client)
        answers = [api.client.post(f"{small}/predict", json=ONE_NODE) for _ in range(51)]
        cold, *warm = [answer.raise_for_status().elapsed.total_seconds() for answer in answers]
        rows = [
            [name, *measure(api, watcher, small, path, make())]
            for name, path, make in requests(small, wide, many)
            if only in name
        ]
    header = ["request", "MB sent / received", "status", "seconds", "worst `/healthz`, ms"]
    header += ["worst poll, ms", "worst new node, ms", "API, +MiB", "children, +MiB", "targets met"]
    print(table(header, rows))
    print(f"\nOne new node takes {cold:.1f} s at first, and then {1000 * np.median(warm):.0f} ms.")
    print(
        f"The targets are {1000 * MOST_POLL_SECONDS:.0f} ms for `/healthz` and the poll, "
        f"{MOST_MEMORY // MIB} MiB for the API, and {MOST_REFUSAL_SECONDS} s for a refusal."
    )


if __name__ == "__main__":
    main()
