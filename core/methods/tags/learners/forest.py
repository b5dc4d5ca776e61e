"""A random forest for several tags. The trees that did not draw a row check it, so no fold must."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.methods.auto.learners.trees import GrownTrees, Trees

_TREES = 50
_MOST_DRAWS = 5000
_MOST_LEAVES = 300


def forest(
    rows: Floats, tags: Sparse, labeled: Ints, hidden: Ints, seed: int
) -> tuple[GrownTrees, Floats]:
    """Its totals are each tag's chance. Also those of the `hidden` rows, which are labelled."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    random = np.random.default_rng(seed)
    checked = np.ascontiguousarray(rows[hidden], np.float32)
    totals, votes = np.zeros((len(hidden), tags.shape[1]), np.float32), np.zeros((len(hidden), 1))
    truth, trees = tags[labeled].toarray(), []
    options = {"max_features": max(int(rows.shape[1] ** 0.5), min(rows.shape[1] // 3, 20), 1)}
    options |= {"min_samples_leaf": 1 if len(labeled) < 80 else 3, "max_leaf_nodes": _MOST_LEAVES}
    # On a small table, checking each tree's inputs takes longer than growing it.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for tree_seed in random.integers(2**31, size=_TREES).tolist():
            draws = random.integers(len(labeled), size=min(len(labeled), _MOST_DRAWS))
            drawn, times = np.unique(draws, return_counts=True)
            grower = DecisionTreeRegressor(random_state=tree_seed, **options)
            trees.append(tree := grower.fit(rows[labeled[drawn]], truth[drawn], times).tree_)
            unseen = ~np.isin(hidden, labeled[drawn])
            totals[unseen] += tree.value[tree.apply(checked[unseen]), :, 0]
            votes[unseen] += 1
    arrays = Trees.of(trees, [tree.value[:, :, 0] / _TREES for tree in trees])
    return GrownTrees(arrays, trees), totals / np.maximum(votes, 1)
