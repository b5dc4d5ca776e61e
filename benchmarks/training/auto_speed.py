"""Times `auto` on Cora's train labels, beside one 200-epoch APPNP run in plain PyG."""

import argparse
import time
from pathlib import Path

import torch

from benchmarks.data.public_data import DEFAULT_FOLDER, read_citation_graph
from benchmarks.reporting import table
from benchmarks.training.pyg_baselines import Baseline
from graphlabel.core import label, warm_up
from graphlabel.core.data.task import Task
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.networks import APPNP


def plain_run_seconds(dataset, timed_epochs):
    """At the better of one thread and all, scaled from the timed epochs."""
    task, model = Task.of(dataset), APPNP(window=0)
    loop = Baseline(task, "cpu", tuned=False)

    def epoch_seconds(threads):
        torch.set_num_threads(threads)
        return loop.train(model, task.train, timed_epochs)[1]

    return model.epochs * min(map(epoch_seconds, {1, usable_cores()}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--epochs", type=int, default=30, help="timed epochs of the baseline")
    options = parser.parse_args()

    dataset, seconds = read_citation_graph(options.data, "cora"), {}
    warm_up("cpu")
    for effort in ("fast", "balanced", "best"):
        start = time.perf_counter()
        label(dataset, {"effort": effort}, device="cpu")
        seconds[f"auto, {effort}"] = time.perf_counter() - start
    plain = seconds["one APPNP run in plain PyG"] = plain_run_seconds(dataset, options.epochs)
    rows = [[name, f"{each:.1f}", f"{each / plain:.2f}"] for name, each in seconds.items()]
    print(table(["Cora", "seconds", "share of the PyG run"], rows))


if __name__ == "__main__":
    main()
