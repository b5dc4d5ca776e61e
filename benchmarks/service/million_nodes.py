"""A generated graph from upload to downloaded labels, over HTTP, after one a tenth its size.

Memory is the peak of what all the service's processes hold together, Postgres and Redis included.
It exits with 1 if the larger run passes 16 GiB, or takes over 12 times as long as the smaller.
"""

import argparse
import contextlib
import json
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from pyarrow import csv
from sklearn.linear_model import LogisticRegression

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import MIB, in_new_process, table
from benchmarks.service.harness import (
    resident_bytes,
    running_service,
    wait_for_success,
    working_folder,
)
from tests.support.labelling import QUICK, answer, post_karate, submit, wait_for_job

SPEC = {"effort": "fast"}
MOST_MIB, MOST_TIMES_AS_LONG = 16 * 1024, 12


@contextlib.contextmanager
def measuring(step, figures):
    """Records the step's seconds, and the CPU seconds and peak memory of the service."""
    done, samples, cpu_at_start, cpu = threading.Event(), [], {}, {}

    def sample():
        while not samples or not done.wait(0.1):
            processes = psutil.Process().children(recursive=True)
            cpu.update(cpu_seconds(processes))
            cpu_at_start.update({} if samples else cpu)
            samples.append(resident_bytes(processes))

    sampler, start = threading.Thread(target=sample, daemon=True), time.perf_counter()
    sampler.start()
    yield
    figures[f"{step}, s"] = time.perf_counter() - start
    done.set()
    sampler.join()
    figures[f"{step}, CPU s"] = sum(cpu.values()) - sum(cpu_at_start.values())
    figures[f"{step}, peak MiB"] = max(samples) / MIB
    figures[f"{step}, MiB at its start"] = samples[0] / MIB
    print({name: round(value, 1) for name, value in list(figures.items())[-4:]}, flush=True)


def cpu_seconds(processes):
    for process in processes:
        with contextlib.suppress(psutil.Error):
            yield process.pid, sum(process.cpu_times()[:2])


def label_over_http(api, files, spec, downloaded, form=None):
    """`files` maps each part to its path, or to several."""
    figures = {}
    with measuring("upload", figures), contextlib.ExitStack() as opened:
        parts = [
            (part, opened.enter_context(path.open("rb")))
            for part, paths in files.items()
            for path in (paths if isinstance(paths, list) else [paths])
        ]
        dataset = answer(api.client.post("/v1/datasets", files=parts, data=form, timeout=None))
    with measuring("job", figures):
        job = wait_for_success(api, submit(api, dataset["id"], spec))
    with (
        measuring("download", figures),
        api.client.stream("GET", f"{job['labels_url']}?format=csv") as response,
        downloaded.open("wb") as file,
    ):
        file.writelines(response.raise_for_status().iter_bytes())
    steps = ("upload", "job", "download")
    return figures | {
        "in all, s": sum(figures[f"{step}, s"] for step in steps),
        "in all, CPU s": sum(figures[f"{step}, CPU s"] for step in steps),
        "in all, peak MiB": max(figures[f"{step}, peak MiB"] for step in steps),
    }


def write_graph(nodes, dimensions, folder):
    """The files, the classes, the labelled nodes and a logistic regression's answers."""
    graph = planted_graph(nodes, dimensions=dimensions)
    regression = LogisticRegression().fit(graph.features[graph.labeled], graph.truth[graph.labeled])
    return graph.write(folder), graph.truth, graph.labeled, regression.predict(graph.features)


def measure(nodes, options, folder):
    """On a new service, once its worker is warm. The graph is made elsewhere, to leave it room."""
    folder.mkdir(parents=True)
    files, truth, labeled, baseline = in_new_process(write_graph, nodes, options.dimensions, folder)
    downloaded = folder / "downloaded.csv"
    with running_service(folder, options.mode) as (_, api):
        wait_for_job(api, submit(api, post_karate(api), QUICK))
        figures = label_over_http(api, files, options.spec, downloaded)
    labels = csv.read_csv(downloaded).sort_by("node_id")["label"].to_numpy()
    for name, found in (("accuracy", labels), ("logistic regression", baseline)):
        figures[f"{name}, % of unlabelled nodes"] = 100 * np.delete(found == truth, labeled).mean()
    return figures


def compared(small, large, headings):
    rows = [
        [name, f"{first:.1f}", f"{large[name]:.1f}", f"{large[name] / max(first, 0.01):.2f}"]
        for name, first in small.items()
    ]
    return table(["", *headings, "ratio"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--dimensions", type=int, default=32)
    parser.add_argument("--mode", choices=["embedded", "celery"], default="celery")
    parser.add_argument("--spec", type=json.loads, default=SPEC, help="the job's spec, as JSON")
    parser.add_argument("--keep", type=Path, help="a new folder for the files and the results")
    options = parser.parse_args()
    sizes = options.nodes // 10, options.nodes
    with working_folder(options.keep) as folder:
        small, large = (measure(nodes, options, folder / str(nodes)) for nodes in sizes)
    print(compared(small, large, [f"{nodes:,} nodes" for nodes in sizes]))
    is_slow = large["in all, s"] > MOST_TIMES_AS_LONG * small["in all, s"]
    sys.exit(is_slow or large["in all, peak MiB"] > MOST_MIB)


if __name__ == "__main__":
    main()
