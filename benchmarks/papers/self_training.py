"""Tables 2 to 4 and Figures 2 and 3 of the rank-based self-training paper.

Test accuracies go to OUT/results.json as they arrive, and are then rendered beside the paper's.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from benchmarks.data.public_data import DEFAULT_FOLDER, citation_models, read_citation_graph
from benchmarks.papers.self_training_report import COMBINATIONS, FINAL_MODELS, render
from graphlabel.core.data.labels import Split
from graphlabel.core.data.task import Task
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.ranking import expand, fuse, margin, with_pseudo_labels
from graphlabel.core.methods.stages import StageTrainer
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.methods import Supervised

ALPHA, FUSED_RUNS = 0.4, 20
ALPHAS = [step / 10 for step in range(11)]
CURVE_MODELS = ("gcn", "sgc")
FUSED_RUN_COUNTS = range(5, 51, 5)


class Experiment:
    """One graph. Every first stage is trained once, and serves each table and curve."""

    def __init__(self, name, options):
        dataset = read_citation_graph(options.data, name)
        self.options, self.task = options, Task.of(dataset)
        self.tested = np.flatnonzero(dataset.labels.in_split(Split.TEST))
        self.truth = dataset.labels.targets[self.tested]
        self.models = {
            key: model.model_copy(update={"epochs": options.epochs})
            for key, model in citation_models(name).items()
        }
        self.context = Context(ops_for(options.device), usable_cores(), lambda *_: None)

    def train(self, stage, models, targets, runs, normalize="none"):
        """Log-probabilities of [runs, nodes, classes], by model."""
        spec = Supervised(normalize=normalize, seed=self.options.seed)
        trainer = StageTrainer(self.task, spec.model_copy(update={"runs": runs}), self.context)
        stages = trainer.train(stage, [self.models[name] for name in models], targets, until=1)
        return {each.model: each.trained.log_probabilities for each in stages}

    def accuracy(self, log_probabilities):
        percents = 100 * (log_probabilities[:, self.tested].argmax(2) == self.truth).mean(1)
        mean, spread = round(percents.mean(), 2), round(percents.std(), 2)
        return {"mean": mean, "std": spread, "runs": len(percents)}

    def self_trained(self, runs, alpha):
        """Each run's own expanded labels."""
        given = self.task.train
        expansions = (expand(given, run.argmax(1), margin(run), alpha) for run in runs)
        return [with_pseudo_labels(given, expansion) for expansion in expansions]

    def aggregated(self, first, models, fused_runs):
        scores, answers, agreed = fuse(run for name in models for run in first[name][:fused_runs])
        expansion = expand(self.task.train, answers, scores, ALPHA, eligible=agreed)
        return with_pseudo_labels(self.task.train, expansion)

    def table_targets(self, model, first):
        """The targets of every run that ends with this model, by cell."""
        runs = first[model][: self.options.runs]
        yield f"self_training/{model}", self.self_trained(runs, ALPHA)
        for models in COMBINATIONS if model in FINAL_MODELS else ():
            targets = self.aggregated(first, models, FUSED_RUNS)
            yield f"aggregation/{model}/{'+'.join(models)}", [targets] * FUSED_RUNS

    def curve_targets(self, model, first):
        for alpha in ALPHAS if model in CURVE_MODELS else ():
            yield f"alpha/{model}/{alpha}", self.self_trained(first[model][:FUSED_RUNS], alpha)
        for count in FUSED_RUN_COUNTS if model in FINAL_MODELS else ():
            yield f"n_f/{model}/{count}", [self.aggregated(first, first, count)] * count

    def second_stages(self, targets_for, first):
        """All the cells of a model are runs of one recipe."""
        for model in self.models:
            if cells := dict(targets_for(model, first)):
                targets = np.concatenate(list(cells.values()))
                second = self.train("second", [model], targets, len(targets))[model]
                ends = np.cumsum([len(each) for each in cells.values()])
                yield from zip(cells, map(self.accuracy, np.split(second, ends[:-1])), strict=True)

    def cells(self):
        """Yields each cell's name and accuracy: the tables, and then the curves."""
        given, runs = self.task.train, self.options.runs
        fused = max(FUSED_RUN_COUNTS) if self.options.curves else FUSED_RUNS
        first = self.train("first", self.models, given, max(runs, fused))
        for model in self.models:
            yield f"first/{model}", self.accuracy(first[model][:runs])
        yield from self.second_stages(self.table_targets, first)
        for model, trained in self.train("first", self.models, given, runs, "rows").items():
            yield f"normalized/{model}", self.accuracy(trained)
        if self.options.curves:
            yield from self.second_stages(self.curve_targets, first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["cora", "citeseer"], help="also: pubmed")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--runs", type=int, default=20, help="for a cell of Tables 2 and 3")
    parser.add_argument("--epochs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--curves", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()

    options.out.mkdir(parents=True, exist_ok=True)
    path, start = options.out / "results.json", time.perf_counter()
    results = json.loads(path.read_text()) if path.exists() else {}
    for name in options.graphs:
        results[name] = {}
        for cell, accuracy in Experiment(name, options).cells():
            results[name][cell] = accuracy
            path.write_text(json.dumps(results) + "\n")
        print(f"{name} done after {time.perf_counter() - start:.0f} s", flush=True)
    render(options.out)


if __name__ == "__main__":
    main()
