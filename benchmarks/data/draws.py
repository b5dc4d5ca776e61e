"""What the benchmarks that repeat a random draw on public data sets share."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data.field_cases import FIELD_FOLDER, read_case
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


def read_named(name, data=DEFAULT_FOLDER):
    """A public data set or a field case, and its nodes' true classes."""
    if (data / name).exists():
        truth = read_truth(data / name)
        return read_dataset(data / name, {"train": np.arange(len(truth))}), truth
    ingested, truth = read_case(data.with_name(FIELD_FOLDER.name) / name)
    return ingested.dataset, truth


def print_draws(measure, options, digits):
    """`measure(dataset, truth, random)` gives figures by name. Prints their mean and deviation."""
    rows = []
    for name in options.datasets:
        dataset, truth = read_named(name, options.data)
        draws = [measure(dataset, truth, np.random.default_rng(seed)) for seed in options.seeds]
        columns = np.array([list(draw.values()) for draw in draws]).T
        rows.append([name, *(f"{c.mean():.{digits}f} ± {c.std():.{digits}f}" for c in columns)])
    print(table(["", *draws[0]], rows))
