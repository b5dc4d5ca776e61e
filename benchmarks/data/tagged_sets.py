"""Generated datasets with tags. Each maker gives arguments for `from_arrays`, and the truth."""

import numpy as np
from scipy import sparse

from graphlabel.core import from_arrays


def planted_tags(nodes, tags, *, dimensions=64, edges_a_node=5, signal=4, seed=0):
    """A node has about two tags, some much commoner than others, and a few nodes have none.

    Its features are the sum of its tags' directions, each of length `signal`, and noise. Four
    edges in five join nodes that share a tag.
    """
    random, shares = np.random.default_rng(seed), (3.0 + np.arange(tags)) ** -0.8
    owners = np.repeat(np.arange(nodes), random.choice(5, nodes, p=[0.05, 0.4, 0.3, 0.2, 0.05]))
    drawn = random.choice(tags, len(owners), p=shares / shares.sum())
    truth = sparse.csr_array((np.ones(len(owners), bool), (owners, drawn)), (nodes, tags))
    arguments = {}
    if dimensions:
        directions = random.standard_normal((tags, dimensions)) * signal / dimensions**0.5
        arguments["features"] = truth @ directions + random.standard_normal((nodes, dimensions))
    if edges_a_node:
        by_tag, pairs = truth.tocsc(), random.integers(len(owners), size=edges_a_node * nodes)
        first, sizes = by_tag.indptr[drawn[pairs]], np.diff(by_tag.indptr)[drawn[pairs]]
        edges = np.c_[owners[pairs], by_tag.indices[first + random.integers(sizes)]]
        at_random = random.random(len(edges)) < 0.2
        edges[at_random] = random.integers(nodes, size=(at_random.sum(), 2))
        arguments["edges"] = edges
    return arguments, truth


def ruled_table(nodes, tags, *, columns=16, seed=0):
    """Each tag follows a rule on two columns, of which some are skewed and some are flags."""
    random = np.random.default_rng(seed)
    hidden = random.standard_normal((nodes, columns))
    hidden[:, ::4] = np.sign(hidden[:, ::4] - 0.5)
    rules = (np.minimum, np.add, lambda a, b: b / 3 - np.abs(a), np.multiply)
    marks = []
    for tag in range(tags):
        first, second = hidden[:, random.choice(columns, 2, replace=False)].T
        score = rules[tag % len(rules)](first, second) + random.normal(0, 0.15, nodes)
        marks.append(score > np.quantile(score, random.uniform(0.7, 0.95)))
    hidden[:, 1::4] = np.exp(hidden[:, 1::4])
    return {"features": hidden}, sparse.csr_array(np.column_stack(marks))


def tag_lists(truth):
    """Each row's tags, by name."""
    return [[f"t{tag:04}" for tag in row] for row in np.split(truth.indices, truth.indptr[1:-1])]


def tagged_dataset(arguments, truth, labeled):
    """The first `labeled` nodes have train labels, and the others test labels."""
    splits = ["train"] * labeled + ["test"] * (truth.shape[0] - labeled)
    return from_arrays(**arguments, labels=tag_lists(truth), splits=splits)
