"""The experiments of `reproduce_co_gcn`, and the file that their scores are kept in."""

import json
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

SETS = ("cora", "citeseer", "reuters", "handwritten", "course", "ads")
SHARES = (1, 5, 10)
NEIGHBORS = (9, 7, 5, 3, 1)
METRICS = ("cosine", "euclidean")
SIGMAS = (1.0, 0.1, 0.01)


@dataclass(frozen=True)
class Experiment:
    dataset: str
    method: str = "co_gcn"
    neighbors: int = 9
    metric: str = "auto"
    sigma: float | str = "auto"
    shares: tuple[int, ...] = SHARES
    """Percents of the nodes that are labelled."""
    trials: int = 1

    def spec(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("method", "neighbors", "metric", "sigma")}


@dataclass(frozen=True)
class Scores:
    """Accuracies in percent, by share and trial."""

    val: list[list[float]]
    test: list[list[float]]
    device: str
    seconds: float


class Results(dict[Experiment, Scores]):
    def __init__(self, path: Path) -> None:
        self._path, self._writing = path, threading.Lock()
        for line in path.read_text().splitlines() if path.exists() else []:
            experiment, scores = json.loads(line)
            shares = tuple(experiment.pop("shares"))
            self[Experiment(**experiment, shares=shares)] = Scores(**scores)

    def add(self, experiment: Experiment, scores: Scores) -> None:
        with self._writing, self._path.open("a") as file:
            print(json.dumps([asdict(experiment), asdict(scores)]), file=file)
            self[experiment] = scores
            print(*asdict(experiment).values(), f"{scores.seconds} s", flush=True)

    def accuracies(self, experiment: Experiment, share: int, split: str) -> list[float]:
        if experiment not in self:  # Each share may have been run by itself.
            experiment = replace(experiment, shares=(share,))
        return getattr(self[experiment], split)[experiment.shares.index(share)]

    def best(self, experiments: list[Experiment], share: int) -> Experiment:
        """By the first trial's validation set. A tie goes to the earlier one."""
        best = max(experiments, key=lambda each: self.accuracies(each, share, "val")[0])
        return replace(best, shares=(share,))

    def choose(self, dataset: str, share: int) -> Experiment:
        return self.best([*grid(dataset), *with_sigmas(self, dataset, share)], share)


def grid(dataset: str) -> list[Experiment]:
    return [Experiment(dataset, neighbors=k, metric=each) for k in NEIGHBORS for each in METRICS]


def with_sigmas(results: Results, dataset: str, share: int) -> list[Experiment]:
    """The paper's values of σ, at the best k and distance."""
    return [replace(results.best(grid(dataset), share), sigma=sigma) for sigma in SIGMAS]
