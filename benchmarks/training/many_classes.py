"""Times `auto` at effort `fast` on the same number of nodes, with more and more classes."""

import argparse
import time

import numpy as np

from benchmarks.reporting import table
from graphlabel.core import from_arrays, label, warm_up


def planted(nodes, classes, labels_a_class, dimensions=64, edges_a_node=5):
    """Gaussian classes, with four edges in five inside a class. Also gives the truth."""
    random = np.random.default_rng(0)
    truth = np.arange(nodes) % classes
    features = random.standard_normal((classes, dimensions))[truth] / 2
    features += random.standard_normal(features.shape)
    sources = np.repeat(np.arange(nodes), edges_a_node)
    inside = truth[sources] + classes * random.integers(nodes // classes, size=len(sources))
    targets = np.where(random.random(len(sources)) < 0.8, inside, random.permutation(sources))
    labels = dict(enumerate(f"{each:05}" for each in truth[: labels_a_class * classes]))
    return from_arrays(edges=np.c_[sources, targets], features=features, labels=labels), truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20_000)
    parser.add_argument("--labels", type=int, default=5, help="of each class")
    parser.add_argument("--classes", type=int, nargs="+", default=[10, 100, 1000])
    options = parser.parse_args()

    warm_up("cpu")
    label(planted(1000, 10, 5)[0], {"effort": "fast"}, device="cpu")
    rows = []
    for classes in options.classes:
        dataset, truth = planted(options.nodes, classes, options.labels)
        start = time.process_time()
        result = label(dataset, {"effort": "fast"}, device="cpu")
        seconds = time.process_time() - start
        rows.append([f"{classes:,}", f"{seconds:.1f}", f"{(result.targets == truth).mean():.1%}"])
    print(table(["classes", "CPU seconds", "accuracy"], rows))


if __name__ == "__main__":
    main()
