"""How much an audit proves when its threshold and size are picked from `target_precision`."""

import argparse
import csv
import json
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from scipy.stats import hypergeom

from benchmarks.data.draws import with_labels
from benchmarks.data.public_data import DEFAULT_FOLDER, read_dataset, read_truth
from benchmarks.reporting import row, table
from graphlabel import core, ingest
from graphlabel.core.results.audits import lower_bound, plan_audit

HEADER = ["data", "draw", "threshold", "size", "share of rows", "errors", "low", "true precision"]
HEADER += ["chance: claimed", "true"]


def read_case(folder):
    """The dataset without labels, and each node's true label."""
    if not (folder / "case.json").exists():
        truth = read_truth(folder)
        return read_dataset(folder, {"train": np.arange(len(truth))}), truth
    case = json.loads((folder / "case.json").read_text())
    with ExitStack() as opened:
        uploads = [
            ingest.Upload(part, name, opened.enter_context((folder / name).open("rb")))
            for part, name in case["parts"]
        ]
        dataset = ingest.read_files(uploads, ingest.Options(**case["options"])).dataset
    with (folder / "truth.csv").open(newline="") as file:
        truth = {each["id"]: each["label"] for each in csv.DictReader(file)}
    return dataset, np.array([truth[node_id] for node_id in dataset.node_ids])


def answers(dataset, truth, labels, seed, vectors):
    """For the nodes that a job was given no label of: its confidence, and whether it is right."""
    given = np.random.default_rng(seed).choice(dataset.nodes, labels, replace=False)
    result = core.label(with_labels(dataset, truth, given), device="cpu", vector_cache=vectors)
    is_right = np.array(result.labels) == truth
    return np.delete(result.confidence, given), np.delete(is_right, given)


def audit(confidence, is_right, rows, target, seed):
    plan = plan_audit(confidence, target)
    population = is_right[confidence >= plan.min_confidence]
    sample = np.random.default_rng([seed, 1]).choice(population, plan.size, replace=False)
    errors = int((~sample).sum())
    chance = hypergeom.cdf(plan.allowed_errors, len(population), (~population).sum(), plan.size)
    return [
        f"{plan.min_confidence:.3f}",
        plan.size,
        f"{plan.population / rows:.0%}",
        errors,
        f"{lower_bound(plan.population, plan.size, errors):.3f}",
        f"{population.mean():.3f}",
        f"{plan.chance:.0%}",
        f"{chance:.0%}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER.parent)
    parser.add_argument("--labels", type=int, default=120, help="picked at random")
    parser.add_argument("--target", type=float, default=0.95)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5), help="one for each draw")
    parser.add_argument("cases", nargs="*", default=["field/stackoverflow"])
    options = parser.parse_args()
    print(table(HEADER, []))
    for case in options.cases:
        (dataset, truth), vectors = read_case(options.data / case), {}
        for seed in options.seeds:
            confidence, is_right = answers(dataset, truth, options.labels, seed, vectors)
            figures = audit(confidence, is_right, dataset.nodes, options.target, seed)
            print(row([case, seed, *figures]), flush=True)


if __name__ == "__main__":
    main()
