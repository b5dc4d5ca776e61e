"""The time, memory and recall of a neighbour graph over many generated rows.

Recall is the share of a thousand rows' true nearest that the graph joins them to.
"""

import argparse
import time

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from benchmarks.reporting import MIB, in_new_process, peak_memory, table
from graphlabel.core.data.dataset import View
from graphlabel.core.features.neighbors import build_graph
from graphlabel.core.specs.methods import MethodSpec

DIMENSIONS, GROUPS, VOCABULARY, WORDS_IN_A_ROW, CHECKED = 128, 100, 30_000, 60, 1000


def noise(random, rows):
    """No structure at all: the worst case for any index."""
    return random.standard_normal((rows, DIMENSIONS), np.float32)


def clusters(random, rows):
    return noise(random, rows) + noise(random, GROUPS)[random.integers(GROUPS, size=rows)]


def words(random, rows):
    """Sparse flags. Words follow Zipf's law, in an order that depends on the row's topic."""
    odds = 1 / np.arange(1, VOCABULARY + 1)
    ranks = random.choice(VOCABULARY, (rows, WORDS_IN_A_ROW), p=odds / odds.sum())
    orders = np.array([random.permutation(VOCABULARY) for _ in range(GROUPS)])
    columns = orders[random.integers(GROUPS, size=(rows, 1)), ranks].ravel()
    ends = np.repeat(np.arange(rows), WORDS_IN_A_ROW), columns
    return sparse.csr_array((np.ones(len(columns), np.float32), ends), (rows, VOCABULARY)).sign()


KINDS = {kind.__name__: kind for kind in (clusters, noise, words)}


def measure(kind, rows):
    values, spec = KINDS[kind](np.random.default_rng(0), rows), MethodSpec()
    start = time.perf_counter()
    graph = build_graph(View(values), spec)
    seconds, peak = time.perf_counter() - start, peak_memory()
    exact = NearestNeighbors(algorithm="brute", metric=graph.rule.metric).fit(values)
    nearest = exact.kneighbors(values[:CHECKED], spec.neighbors + 1, return_distance=False)[:, 1:]
    joined = graph.adjacency[np.repeat(np.arange(CHECKED), spec.neighbors), nearest.ravel()] > 0
    shape = "{:,} × {:,}".format(*values.shape)
    return [kind, shape, f"{seconds:.0f} s", f"{peak / MIB:,.0f} MiB", f"{joined.mean():.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--rows", type=int, default=200_000)
    options = parser.parse_args()
    lines = [in_new_process(measure, kind, options.rows) for kind in options.only]
    print(table(["rows", "size", "time", "peak memory", "recall"], lines))
