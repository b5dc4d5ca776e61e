"""The labelled nodes that speak for an answer: those of its class that are closest to the node."""

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Bools, Floats, Sparse, to_dense
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.prediction.novelty import Describer
from graphlabel.core.saved.arrivals import TrainingData

_MOST_COMPARED = 20_000
_WALK_STEPS, _MOST_WALKERS = 10, 2_000


def closest_examples(
    data: TrainingData, describer: Describer | None, node: int, has_label: Bools, count: int
) -> dict[int, float]:
    """Closeness is the mean of the rows' likeness and of nearness in the graph, where they exist.

    Nearness is how often a short walk from the node meets an example, where the most met has 1.
    """
    task = data.task
    examples = np.setdiff1d(np.flatnonzero(task.given & has_label), [node])
    if not len(examples):
        return {}
    measures = []
    visits = _visits(data.adjacency, node)[examples] if task.relations else np.zeros(len(examples))
    if len(examples) > _MOST_COMPARED:
        shuffled = np.random.default_rng(0).permutation(len(examples))
        kept = np.lexsort((shuffled, -visits))[:_MOST_COMPARED]
        examples, visits = examples[kept], visits[kept]
    if visits.any():
        measures.append(visits / visits.max())
    if describer:
        rows = describer.old_rows(np.r_[node, examples])
        cosines = (rows[1:] @ to_dense(rows[:1])[0]).clip(-1, 1)
        measures.append((1 + cosines) / 2)
    closeness = np.mean(measures or [visits], axis=0)
    best = np.argsort(-closeness, kind="stable")[:count]
    return {int(examples[at]): float(closeness[at]) for at in best if closeness[at] > 0}


def _visits(adjacency: Sparse, node: int) -> Floats:
    """Only the likeliest places are walked on from, so the cost does not grow with the graph."""
    visits = np.zeros(adjacency.shape[0])
    places, chances = np.array([node]), np.ones(1)
    for _ in range(_WALK_STEPS):
        reached = sparse.csr_array(chances[None]) @ unit_rows(adjacency[places], order=1)
        visits[reached.indices] += reached.data
        likeliest = np.argsort(-reached.data)[:_MOST_WALKERS]
        places, chances = reached.indices[likeliest], reached.data[likeliest]
    return visits
