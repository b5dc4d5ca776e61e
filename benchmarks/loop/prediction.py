"""How accurately and how fast a job's model labels nodes that it has not seen."""

import argparse
import contextlib
import json
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from scipy import sparse

from benchmarks.data.draws import add_draw_options, print_draws, with_labels
from benchmarks.data.held_back import hold_back
from benchmarks.data.planted_graph import planted_graph
from benchmarks.data.public_data import DEFAULT_FOLDER
from benchmarks.service.harness import (
    running_service,
    wait_for_success,
    working_folder,
)
from benchmarks.service.latency import report
from graphlabel.core import Predictor, label
from tests.support.labelling import answer

LATE_SHARE = LABELED_SHARE = 0.1


def accuracies(dataset, truth, random, spec):
    """The new nodes arrive together. Those that were in the training had no label either."""
    cuts = np.cumsum([round(share * len(truth)) for share in (LATE_SHARE, LABELED_SHARE)])
    late, train, others = np.split(random.permutation(len(truth)), cuts)
    early, new = hold_back(with_labels(dataset, truth, train), late)
    result = label(early, spec, device="cpu")
    prediction = Predictor(early, result.model).predict(new)
    answers = np.empty_like(truth)
    answers[np.sort(np.r_[train, others])] = result.labels
    answers[late] = np.array(prediction.classes)[prediction.targets]
    inside, outside = (100 * (answers == truth)[nodes].mean() for nodes in (others, late))
    return {"in the training": inside, "kept out": outside, "difference": outside - inside}


def accuracy(options):
    print_draws(partial(accuracies, spec=options.spec), options, digits=1)


def cora(options, _folder):
    files = {"edges": "edges.csv", "features": "words.npz", "labels": "labels.csv"}
    files = {part: options.data / "cora" / name for part, name in files.items()}
    edges = np.loadtxt(files["edges"], int, delimiter=",", skiprows=1)
    return files, edges, sparse.load_npz(files["features"]).toarray()


def planted(options, folder):
    graph = planted_graph(options.nodes)
    return graph.write(folder), graph.edges, graph.features


def trained_job(api, files, spec):
    """A succeeded job that the service's folder holds already, or else a new one."""
    if jobs := answer(api.client.get("/v1/jobs?status=succeeded"))["items"]:
        return jobs[0]
    with contextlib.ExitStack() as opened:
        parts = {part: opened.enter_context(path.open("rb")) for part, path in files.items()}
        form = {"spec": json.dumps(spec)}
        job = answer(api.client.post("/v1/label", files=parts, data=form, timeout=None))
    return wait_for_success(api, job["id"])


def speed(options):
    """Each request has one new node, with the features and the edges of a random old one."""
    with working_folder(options.keep) as folder:
        files, edges, features = (planted if options.nodes else cora)(options, folder)
        with running_service(folder) as (_, api):
            seconds, used = [], []
            job = trained_job(api, files, options.spec)
            for node in np.random.default_rng(0).integers(len(features), size=options.requests + 1):
                ends = np.setdiff1d(edges[(edges == node).any(1)], node)
                body = {
                    "nodes": [{"id": "new", "features": features[node].tolist()}],
                    "edges": [["new", end] for end in ends.tolist()],
                }
                response = api.client.post(f"/v1/jobs/{job['id']}/predict", json=body)
                seconds.append(response.raise_for_status().elapsed.total_seconds())
                used.append(sum(psutil.Process(api.pid).cpu_times()[:2]))
    print(f"{job['spec']}\nThe first request, which loads torch and the model: {seconds[0]:.1f} s")
    report(f"One new node beside {len(features):,}", seconds[1:])
    print(f"The service's CPU time: {1000 * np.diff(used).mean():.0f} ms a request")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    benchmarks = parser.add_subparsers(required=True)
    of_accuracy, of_speed = (benchmarks.add_parser(name) for name in ("accuracy", "speed"))
    of_accuracy.set_defaults(run=accuracy)
    add_draw_options(of_accuracy)
    of_speed.set_defaults(run=speed)
    of_speed.add_argument("--nodes", type=int, help="a generated graph, in place of Cora")
    of_speed.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    of_speed.add_argument("--spec", type=json.loads, default={}, help='such as {"effort": "fast"}')
    of_speed.add_argument("--requests", type=int, default=200)
    of_speed.add_argument("--keep", type=Path, help="a folder whose job a later run reuses")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
