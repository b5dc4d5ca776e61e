"""A generated graph from upload to downloaded labels, over HTTP, after one a tenth its size.

Memory is the peak of what all the service's processes hold together, Postgres and Redis included.
"""

import argparse
import contextlib
import json
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from pyarrow import csv
from sklearn.linear_model import LogisticRegression

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import MIB, table
from benchmarks.service.harness import (
    resident_bytes,
    running_service,
    wait_for_success,
    working_folder,
)
from tests.support.labelling import QUICK, answer, post_karate, submit, wait_for_job

SPEC = {"method": "rank_self_training", "model": "sgc", "runs": 1}


@contextlib.contextmanager
def measuring(step, figures):
    """Records the step's seconds, and the peak memory of everything that this process started."""
    done, samples = threading.Event(), []

    def sample():
        while not samples or not done.wait(0.1):
            samples.append(resident_bytes(psutil.Process().children(recursive=True)))

    sampler, start = threading.Thread(target=sample, daemon=True), time.perf_counter()
    sampler.start()
    yield
    figures[f"{step}, s"] = time.perf_counter() - start
    done.set()
    sampler.join()
    figures[f"{step}, peak MiB"] = max(samples) / MIB
    figures[f"{step}, MiB at its start"] = samples[0] / MIB


def label_over_http(api, files, spec, downloaded):
    figures = {}
    with measuring("upload", figures), contextlib.ExitStack() as opened:
        parts = {part: opened.enter_context(path.open("rb")) for part, path in files.items()}
        dataset = answer(api.client.post("/v1/datasets", files=parts, timeout=None))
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
        "in all, peak MiB": max(figures[f"{step}, peak MiB"] for step in steps),
    }


def accuracies(graph, downloaded):
    rows = csv.read_csv(downloaded).sort_by("node_id")
    regression = LogisticRegression().fit(graph.features[graph.labeled], graph.truth[graph.labeled])
    return {
        f"{name}, % of unlabelled nodes": 100
        * np.delete(found == graph.truth, graph.labeled).mean()
        for name, found in (
            ("accuracy", rows["label"].to_numpy()),
            ("logistic regression", regression.predict(graph.features)),
        )
    }


def measure(nodes, options, folder):
    """On a new service, once its worker is warm."""
    folder.mkdir(parents=True)
    graph, downloaded = planted_graph(nodes), folder / "downloaded.csv"
    with running_service(folder, options.mode) as (_, api):
        wait_for_job(api, submit(api, post_karate(api), QUICK))
        figures = label_over_http(api, graph.write(folder), options.spec, downloaded)
    return figures | accuracies(graph, downloaded)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--mode", choices=["embedded", "celery"], default="celery")
    parser.add_argument("--spec", type=json.loads, default=SPEC, help='such as {"effort": "fast"}')
    parser.add_argument("--keep", type=Path, help="a new folder for the files and the results")
    options = parser.parse_args()
    sizes = options.nodes // 10, options.nodes
    with working_folder(options.keep) as folder:
        small, large = (measure(nodes, options, folder / str(nodes)) for nodes in sizes)
    rows = [
        [name, f"{small[name]:.1f}", f"{large[name]:.1f}", f"{large[name] / small[name]:.1f}"]
        for name in small
    ]
    print(table(["", *(f"{nodes:,} nodes" for nodes in sizes), "ratio"], rows))


if __name__ == "__main__":
    main()
