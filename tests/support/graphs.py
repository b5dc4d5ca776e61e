"""Small graphs for the tests of the science."""

import numpy as np
from scipy import sparse

from graphlabel.core import from_arrays
from graphlabel.core.data.edges import build_adjacency

CLASSES = 3


def planted_dataset(nodes=150, *, val=True, dense=False, test_labels=None):
    """Node i has the class i % 3, which its words and its edges both hint at."""
    random = np.random.default_rng(0)
    truth = np.arange(nodes) % CLASSES
    sources = random.integers(nodes, size=3 * nodes)
    classes = np.where(random.random(len(sources)) < 0.85, sources, sources + 1) % CLASSES
    targets = CLASSES * random.integers(nodes // CLASSES, size=len(sources)) + classes
    own_words = np.arange(30) % CLASSES == truth[:, None]
    words = random.random((nodes, 30)) < np.where(own_words, 0.15, 0.03)
    splits = ["train"] * 12 + ["val" if val else "test"] * 30 + ["test"] * (nodes - 42)
    labels = [*truth[:42], *(truth[42:] if test_labels is None else test_labels)]
    return from_arrays(
        edges=np.c_[sources, targets],
        features=words + random.normal(0, 0.1, words.shape) if dense else sparse.csr_array(words),
        labels=labels,
        splits=splits,
    )


def awkward_adjacency(nodes=60):
    """Weighted: a long path with a hub at one end, a pair on its own, and a node with no edge."""
    path = np.arange(nodes - 4)
    sources = np.r_[path, np.zeros(10, int), nodes - 3]
    targets = np.r_[path + 1, np.arange(2, 12), nodes - 2]
    weights = np.random.default_rng(0).uniform(0.2, 3, len(sources))
    return build_adjacency(sources, targets, weights, nodes).matrix


def random_features(rows, columns, density):
    """Sparse, and with an empty second row."""
    random = np.random.default_rng(1)
    values = random.normal(size=(rows, columns)) * (random.random((rows, columns)) < density)
    values[1] = 0
    return sparse.csr_array(values, dtype=np.float32)
