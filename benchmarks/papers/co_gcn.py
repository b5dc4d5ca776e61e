"""Table 2 of the Co-GCN paper for its three GCN methods, and its study of k.

    python -m benchmarks.papers.co_gcn --out OUT

Each result goes to OUT/results.jsonl as it arrives, and a second call carries on from there.
"""

import argparse
import math
import multiprocessing
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data.public_data import DEFAULT_FOLDER, read_dataset, read_truth
from benchmarks.papers.co_gcn_report import write_report
from benchmarks.papers.co_gcn_results import (
    SETS,
    SHARES,
    Experiment,
    Results,
    Scores,
    grid,
    with_sigmas,
)
from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.methods import parse_spec


def draw_split(truth: Ints, percent: int, trial: int) -> dict[str, Ints]:
    """A tenth of the nodes validate, and `percent` of each class's others, rounded up, train."""
    val, rest = np.split(np.random.default_rng(trial).permutation(len(truth)), [len(truth) // 10])
    by_class = (rest[truth[rest] == each] for each in np.unique(truth))
    train = np.concatenate([nodes[: math.ceil(len(nodes) * percent / 100)] for nodes in by_class])
    return {"train": train, "val": val, "test": np.setdiff1d(rest, train)}


def run_experiment(experiment: Experiment, data: Path, device: str) -> Scores:
    """Every share and trial is a run of the same networks."""
    # Imported here so that the process that only hands out work does not load torch.
    from graphlabel.core.engine.devices import ops_for, releasing_memory
    from graphlabel.core.methods.co_gcn import aggregate, train_views, view_networks
    from graphlabel.core.methods.context import Context

    started, folder = time.perf_counter(), data / experiment.dataset
    truth = np.unique(read_truth(folder), return_inverse=True)[1]
    splits = [
        draw_split(truth, percent, trial)
        for percent in experiment.shares
        for trial in range(experiment.trials)
    ]

    def within(name: str) -> np.ndarray:
        return np.array([np.isin(np.arange(len(truth)), split[name]) for split in splits])

    train, val = (np.where(within(name), truth, UNLABELED) for name in ("train", "val"))
    spec = parse_spec(experiment.spec() | {"runs": len(splits)})
    context = Context(ops_for(device), 1, lambda *_: None)
    with threadpool_limits(1), releasing_memory(context.ops):
        sources = Sources.of(Task.of(read_dataset(folder, {"train": splits[0]["train"]})), spec)
        networks = view_networks(sources, spec, train, val, context.ops)
        right = aggregate(train_views(networks, spec, train, val, context)).argmax(2) == truth

    def accuracies(name: str) -> list[list[float]]:
        percents = 100 * right.mean(1, where=within(name))
        return percents.reshape(-1, experiment.trials).round(3).tolist()

    seconds = round(time.perf_counter() - started, 1)
    return Scores(accuracies("val"), accuracies("test"), device, seconds)


class Runner:
    """Ten trials side by side suit a GPU. Single trials are quicker spread over the cores."""

    def __init__(self, options: argparse.Namespace, results: Results, stack: ExitStack) -> None:
        self._options, self._results = options, results

        def pool(processes: int) -> Executor:
            spawning = multiprocessing.get_context("spawn")
            return stack.enter_context(ProcessPoolExecutor(max(1, processes), spawning))

        self._pools = {"cpu": pool(options.processes - (options.device != "cpu"))}
        if options.device != "cpu":
            self._pools[options.device] = pool(1)

    def run(self, experiments: list[Experiment]) -> None:
        """Returns once all of them are in the results."""
        missing = [each for each in dict.fromkeys(experiments) if each not in self._results]
        with ThreadPoolExecutor(max(1, len(missing))) as waiting:
            list(waiting.map(self._run_one, missing))

    def _run_one(self, experiment: Experiment) -> None:
        device = self._options.device if experiment.trials > 1 else "cpu"
        work = self._pools[device].submit(run_experiment, experiment, self._options.data, device)
        self._results.add(experiment, work.result())

    def defaults(self, dataset: str) -> None:
        # Apart, the shares keep more cores busy. Together, they fill a GPU.
        groups = [(share,) for share in SHARES] if self._options.device == "cpu" else [SHARES]
        trials = self._options.trials
        for method in ("co_gcn", "gcn_combined", "gcn_fusion"):
            self.run([Experiment(dataset, method, shares=each, trials=trials) for each in groups])

    def tuned(self, dataset: str) -> None:
        """k and the distance first, and then σ, each on the first trial's validation set."""
        results = self._results
        self.run(grid(dataset))
        self.run([each for share in SHARES for each in with_sigmas(results, dataset, share)])
        chosen = (results.choose(dataset, share) for share in SHARES)
        self.run([replace(each, trials=self._options.trials) for each in chosen])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument("--processes", type=int, default=usable_cores())
    parser.add_argument("--only", nargs="*", choices=SETS, default=SETS, help="none: just report")
    parser.add_argument("--trials", type=int, default=10)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.out / "results.jsonl")
    with ExitStack() as stack:
        runner = Runner(options, results, stack)
        planners = stack.enter_context(ThreadPoolExecutor(2 * len(SETS)))
        plans = [
            planners.submit(plan, dataset)
            for plan in (runner.defaults, runner.tuned)
            for dataset in options.only
        ]
    write_report(results, options.trials, options.out)
    for plan in plans:
        plan.result()


if __name__ == "__main__":
    main()
