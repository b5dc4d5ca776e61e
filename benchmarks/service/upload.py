"""Upload a CSV of edges to a running service, and measure the time and memory that it takes.

    python -m benchmarks.service.upload --edges 1000000 10000000

Each size gets a fresh embedded service, and a tenth as many nodes as edges. The time runs from the
first byte sent to the 201. The memory is the peak of the API and of the processes that it starts.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.service.harness import (
    resident_bytes,
    working_folder,
)
from tests.support.labelling import label_karate
from tests.support.service import Deployment


def write_edges(path, edges):
    rng = np.random.default_rng(0)
    sources, targets = rng.integers(edges // 10, size=(2, edges))
    weights = rng.integers(1, 1000, edges) / 100
    table = pa.table({"source": sources, "target": targets, "weight": weights})
    csv.write_csv(table, path, csv.WriteOptions(quoting_header="none"))


def measure(edges, folder):
    path = folder / "edges.csv"
    write_edges(path, edges)
    with Deployment(folder) as service, path.open("rb") as file, ThreadPoolExecutor(1) as thread:
        api = service.serve()
        # A first small job starts every process, so that their start-up is not timed.
        label_karate(api)
        idle = peak = resident_bytes(api.tree())
        start, slowest = time.perf_counter(), 0.0
        answer = thread.submit(api.client.post, "/v1/datasets", files={"edges": file})
        while not answer.done():
            peak = max(peak, resident_bytes(api.tree()))
            slowest = max(slowest, api.client.get("/healthz").elapsed.total_seconds())
            time.sleep(0.05)
        seconds = time.perf_counter() - start
    stored = answer.result().raise_for_status().json()
    print(
        f"{edges:,} rows ({path.stat().st_size / 1e6:.0f} MB) became {stored['nodes']:,} nodes and "
        f"{stored['edges']:,} edges in {seconds:.1f} s. Peak {peak / 2**30:.2f} GiB "
        f"({idle / 2**30:.2f} when idle). Slowest /healthz meanwhile: {1000 * slowest:.0f} ms."
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[1_000_000, 10_000_000])
    times = []
    for edges in parser.parse_args().edges:
        with working_folder() as folder:
            times.append(measure(edges, folder))
    print(f"The last took {times[-1] / times[0]:.1f} times as long as the first.")


if __name__ == "__main__":
    main()
