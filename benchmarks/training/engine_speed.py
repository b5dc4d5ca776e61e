"""Times the engine against plain and tuned PyG loops, on the same cores and for the same epochs.

Nothing stops early. The engine is timed from dataset to result. The baselines are timed over a few
runs and scaled, on their epochs alone, each model at its best thread count.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.data.public_data import DEFAULT_FOLDER, citation_models, read_citation_graph
from benchmarks.reporting import MIB, in_new_process, peak_memory, table
from graphlabel.core import label, warm_up
from graphlabel.core.data.labels import Split
from graphlabel.core.data.task import Task
from graphlabel.core.methods.ranking import expand, fuse, with_pseudo_labels
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.methods import RankAggregation, Supervised

RUNS, EPOCHS, ALPHA = 20, 200, 0.4
WORKLOADS = ("supervised APPNP", "aggregation")


def load(options):
    models = citation_models(options.graph).values()
    never_stopping = [model.model_copy(update={"window": 0}) for model in models]
    return read_citation_graph(options.data, options.graph), never_stopping


def peak(device):
    import torch

    return peak_memory() if device == "cpu" else torch.cuda.max_memory_allocated(device)


def engine(options):
    """For each workload: seconds, peak bytes, and the mean test accuracy of the last stage."""
    dataset, models = load(options)
    warm_up(options.device)
    figures = []
    for spec in (
        Supervised(model=models[-1], runs=RUNS),
        RankAggregation(models=models, final_model=models[-1], runs=RUNS),
    ):
        start = time.perf_counter()
        stages = label(dataset, spec, device=options.device).metrics.stages
        seconds = time.perf_counter() - start
        *_, last, _ = (row for row in stages if row.split == "test")
        figures.append((seconds, peak(options.device), last.accuracy))
    return figures


def baseline(options, tuned):
    import torch

    from benchmarks.training.pyg_baselines import Baseline

    dataset, (*others, appnp) = load(options)
    task, tested = Task.of(dataset), dataset.labels.in_split(Split.TEST)
    loop = Baseline(task, options.device, tuned)
    cores = usable_cores() if options.device == "cpu" else 1
    thread_counts = {cores, *(2**power for power in range(cores.bit_length()))}
    torch.manual_seed(0)

    def stage(model, targets):
        def epoch_seconds(threads):
            torch.set_num_threads(threads)
            return loop.train(model, targets, epochs=4)[1]

        torch.set_num_threads(min(thread_counts, key=epoch_seconds))
        runs = [loop.train(model, targets, options.epochs) for _ in range(options.runs)]
        answers, seconds = map(np.array, zip(*runs, strict=True))
        threads = torch.get_num_threads()
        print(f"  {model.name}: {1000 * seconds.mean():.1f} ms an epoch, {threads} threads")
        return answers, RUNS * EPOCHS * seconds.mean()

    def figures(answers, seconds):
        accuracy = (answers.argmax(2) == dataset.labels.targets)[:, tested].mean()
        return seconds, peak(options.device), accuracy if options.epochs == EPOCHS else None

    first = [stage(appnp, task.train)]
    supervised = figures(*first[0])
    first += [stage(model, task.train) for model in others]
    scores, answers, agreed = fuse(run for runs, _ in first for run in runs)
    expansion = expand(task.train, answers, scores, ALPHA, eligible=agreed)
    answers, seconds = stage(appnp, with_pseudo_labels(task.train, expansion))
    return [supervised, figures(answers, seconds + sum(each for _, each in first))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", choices=["cora", "citeseer", "pubmed"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--device", default="cpu", help="cpu, or cuda: memory is then the GPU's")
    parser.add_argument("--runs", type=int, default=1, help="timed runs of each baseline")
    parser.add_argument(
        "--epochs", type=int, default=EPOCHS, help="timed epochs; with fewer, no accuracy is given"
    )
    options = parser.parse_args()

    results = {"graphlabel": in_new_process(engine, options)}
    for name, tuned in (("tuned PyG", True), ("plain PyG", False)):
        print(name, flush=True)
        results[name] = in_new_process(baseline, options, tuned)
    rows = []
    for position, workload in enumerate(WORKLOADS):
        for name, figures in results.items():
            seconds, memory, accuracy = figures[position]
            ratio = seconds / results["graphlabel"][position][0]
            percent = "" if accuracy is None else f"{100 * accuracy:.1f}"
            rows.append([workload, name, f"{seconds:.1f}", f"{ratio:.1f}", memory // MIB, percent])
    print(table([options.graph, "", "seconds", "ratio", "peak MiB", "accuracy, %"], rows))


if __name__ == "__main__":
    main()
