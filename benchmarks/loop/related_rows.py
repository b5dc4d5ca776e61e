"""How well `auto` labels a database's rows in a job, and the same rows when they come later.

The late rows are taken out with every row that depends on them, and sent to `predict` together.
"""

import argparse
import json

import numpy as np

from benchmarks.data.databases import DATABASES, hold_out
from benchmarks.data.draws import read_named, with_labels
from benchmarks.reporting import table
from graphlabel.core import Predictor, label

LATE_SHARE = 0.2


def accuracies(dataset, truth, options, seed, vectors):
    """`vectors` is the cache of the whole dataset, which every draw shares."""
    random = np.random.default_rng(seed)
    known = random.permutation(np.flatnonzero(truth != ""))
    late, others = np.split(known, [round(LATE_SHARE * len(known))])
    train = np.concatenate(
        [others[truth[others] == c][: options.labels] for c in np.unique(truth[others])]
    )
    late, spec = np.sort(late), options.spec | {"seed": seed}

    whole = with_labels(dataset, truth, train)
    inside = np.array(label(whole, spec, device="cpu", vector_cache=vectors).labels)[late]
    early, new = hold_out(whole, late)
    outside = Predictor(early, label(early, spec, device="cpu").model).predict(new).labels
    return [100 * np.mean(np.array(labels) == truth[late]) for labels in (inside, outside)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=[*DATABASES, "dblp", "chinook"])
    parser.add_argument("--nodes", type=int, default=3000, help="of a generated database")
    parser.add_argument("--labels", type=int, default=10, help="of each class")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--spec", type=json.loads, default={}, help='such as {"effort": "fast"}')
    options = parser.parse_args()
    rows = []
    for name in options.databases:
        dataset, truth = DATABASES[name](options.nodes) if name in DATABASES else read_named(name)
        vectors = {}
        draws = [
            accuracies(dataset, truth, options, seed, vectors) for seed in range(options.seeds)
        ]
        inside, outside = np.mean(draws, axis=0)
        rows.append([name, f"{inside:.1f}", f"{outside:.1f}", f"{outside - inside:+.1f}"])
    print(table(["", "in the job, %", "sent to predict, %", "difference"], rows))


if __name__ == "__main__":
    main()
