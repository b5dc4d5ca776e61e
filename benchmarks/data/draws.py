"""What the benchmarks that repeat a random draw on public data sets share."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data.public_data import DEFAULT_FOLDER, read_dataset, read_truth
from benchmarks.reporting import table
from graphlabel.core.data.labels import Labels, Split


def with_labels(dataset, names, train, test=()):
    """The dataset with these nodes' labels only."""
    splits, kept = np.full(dataset.nodes, Split.TRAIN), [None] * dataset.nodes
    splits[list(test)] = Split.TEST
    for node in (*train, *test):
        kept[node] = str(names[node])
    return replace(dataset, labels=Labels.from_names(kept, splits))


def add_draw_options(parser):
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--spec", type=json.loads, default={}, help='such as {"effort": "fast"}')
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5), help="one for each draw")


def print_draws(measure, options, digits):
    """`measure(dataset, truth, random)` gives figures by name. Prints their mean and deviation."""
    rows = []
    for name in options.datasets:
        truth = read_truth(options.data / name)
        dataset = read_dataset(options.data / name, {"train": np.arange(len(truth))})
        draws = [measure(dataset, truth, np.random.default_rng(seed)) for seed in options.seeds]
        columns = np.array([list(draw.values()) for draw in draws]).T
        rows.append([name, *(f"{c.mean():.{digits}f} ± {c.std():.{digits}f}" for c in columns)])
    print(table(["", *draws[0]], rows))
