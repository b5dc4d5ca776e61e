"""A large project in daily use: storing a label, the queue, adding rows, and the next round.

Its nodes are generated tickets, each with a text, a category and a number, and two edges.
"""

import argparse
import io
import time

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import MIB
from benchmarks.service.harness import running_service, wait_for_success, working_folder
from benchmarks.service.latency import report, seconds_for
from tests.support.labelling import answer

URL = "/v1/projects/tickets"
SPEC = {"method": "label_propagation"}
CLASSES, WORDS_PER_CLASS, WORDS_PER_TEXT = 10, 300, 8
ROWS_PER_BATCH = 100
NODES_PER_QUEUE = 20


def as_csv(**columns):
    file = io.BytesIO()
    csv.write_csv(pa.table(columns), file)
    return file.getvalue()


def ticket_ids(numbers):
    return compute.binary_join_element_wise("ticket", pa.array(numbers).cast(pa.string()), "-")


def ticket_files(numbers, truth, labeled, edges, random):
    """The parts of an upload."""
    words = pa.array([f"word{word}" for word in range(CLASSES * WORDS_PER_CLASS)])
    drawn = truth * WORDS_PER_CLASS + random.integers(
        WORDS_PER_CLASS, size=(WORDS_PER_TEXT, len(truth))
    )
    nodes = as_csv(
        id=ticket_ids(numbers),
        text=compute.binary_join_element_wise(*map(words.take, drawn), " "),
        channel=pa.array(["mail", "chat", "phone"]).take(random.integers(3, size=len(truth))),
        hours=random.exponential(8, len(truth)).round(1),
        label=pa.array(truth, mask=~labeled),
    )
    links = as_csv(source=ticket_ids(edges[:, 0]), target=ticket_ids(edges[:, 1]))
    return {"nodes": ("tickets.csv", nodes), "edges": ("links.csv", links)}


def start_project(api, nodes, random):
    graph = planted_graph(nodes, edges_per_node=2, dimensions=0, classes=CLASSES)
    labeled = np.isin(np.arange(nodes), graph.labeled)
    files = ticket_files(np.arange(nodes), graph.truth, labeled, graph.edges, random)
    dataset = answer(api.client.post("/v1/datasets", files=files, timeout=None))
    body = {"name": "tickets", "dataset_id": dataset["id"], "spec": SPEC}
    answer(api.client.post("/v1/projects", json=body))


def start_round(api):
    return answer(api.client.post(f"{URL}/rounds", timeout=None))["id"]


def review(api, requests):
    """Each reviewer takes nodes from the queue once, and labels one of them."""
    queue_seconds, label_seconds = [], []
    for turn in range(requests):
        reviewer, start = f"reviewer-{turn}", time.perf_counter()
        body = {"reviewer": reviewer, "count": NODES_PER_QUEUE, "lease_seconds": 5}
        items = answer(api.client.post(f"{URL}/queue", json=body))["items"]
        queue_seconds.append(time.perf_counter() - start)
        assert len(items) == NODES_PER_QUEUE
        assert all(item["attributes"] and item["label"] for item in items)
        body = {"reviewer": reviewer, "labels": [{"id": items[0]["node_id"], "label": "3"}]}
        start = time.perf_counter()
        answer(api.client.post(f"{URL}/labels", json=body))
        label_seconds.append(time.perf_counter() - start)
    return queue_seconds, label_seconds


def add_batches(service, api, nodes, batches, random):
    """Each has 100 rows, ten with labels, and 200 edges to known nodes."""
    seconds, sizes = [], []
    for batch in range(batches):
        numbers = nodes + batch * ROWS_PER_BATCH + np.arange(ROWS_PER_BATCH)
        edges = np.c_[numbers.repeat(2), random.integers(nodes, size=2 * ROWS_PER_BATCH)]
        truth = random.integers(CLASSES, size=ROWS_PER_BATCH)
        files = ticket_files(numbers, truth, numbers % 10 == 0, edges, random)
        before, start = stored_bytes(service), time.perf_counter()
        added = answer(api.client.post(f"{URL}/nodes", files=files))
        seconds.append(time.perf_counter() - start)
        assert added["added"] == ROWS_PER_BATCH
        # The model's answers are stored too, and this waits for them.
        last = {"node_id": f"ticket-{numbers[-1]}"}
        [row] = answer(api.client.get(f"{URL}/labels", params=last, timeout=None))["items"]
        assert row["label"]
        if not batch:
            print(f"First answers for new nodes: {time.perf_counter() - start:.1f} s")
        sizes.append(stored_bytes(service) - before)
    return seconds, sizes


def stored_bytes(service, area=""):
    """In files, and without an `area` in the database too."""
    files = (service.data_dir / "files" / area).rglob("*")
    size = sum(path.stat().st_size for path in files if path.is_file())
    if area:
        return size
    if "database_url" in service.settings:
        return size + service.query("SELECT pg_database_size(current_database())")[0][0]
    pages = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    return size + service.query(pages)[0][0]


def measure(service, api, options):
    random = np.random.default_rng(0)
    print(f"Upload: {seconds_for(lambda: start_project(api, options.nodes, random)):.1f} s")
    print(f"First round: {seconds_for(lambda: wait_for_success(api, start_round(api))):.1f} s")
    whole = stored_bytes(service, "graphs")
    queue_seconds, label_seconds = review(api, options.requests)

    seconds, sizes = add_batches(service, api, options.nodes, options.batches, random)
    report(f"Adding {ROWS_PER_BATCH} rows", seconds)
    median, most = np.quantile(sizes, [0.5, 1]) / 1024
    print(f"Stored for them: median {median:.0f} KiB, most {most:.0f} KiB")

    more_queue_seconds, more_label_seconds = review(api, options.requests)
    report("Storing a label", label_seconds + more_label_seconds)
    report(f"The queue, {NODES_PER_QUEUE} nodes", queue_seconds + more_queue_seconds)

    print(f"Starting a round with the added rows: {seconds_for(lambda: start_round(api)):.1f} s")
    patch = stored_bytes(service, "graphs") - whole
    print(f"Its graph: {patch / MIB:.1f} MiB, beside {whole / MIB:.0f} MiB for the first")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--mode", choices=["embedded", "celery"], default="celery")
    parser.add_argument("--requests", type=int, default=250, help="before and after adding rows")
    parser.add_argument("--batches", type=int, default=20)
    options = parser.parse_args()
    with working_folder() as folder, running_service(folder, options.mode) as (service, api):
        measure(service, api, options)


if __name__ == "__main__":
    main()
