"""Personalised PageRank from each class's labelled nodes, with every class given equal mass.

Zhou et al., "Learning with Local and Global Consistency", 2003.

    Z ← (1 − α) Â Z + α Y

Shapes: Â is [nodes, nodes]. Y, which holds a 1 for each given label, and Z are [nodes, classes].
"""

from collections.abc import Callable

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Sparse
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice
from graphlabel.core.features.joining import graph_and_rule
from graphlabel.core.features.products import multiplications
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.outcome import Outcome
from graphlabel.core.methods.ranking import expand_by_margin
from graphlabel.core.offloading import offloadable
from graphlabel.core.results.scoring import Answers
from graphlabel.core.saved.model import save_model
from graphlabel.core.saved.propagation import SavedPropagation
from graphlabel.core.specs.methods import LabelPropagation

_STEPS = 30
_TELEPORT = 0.1
# Further out than this, a label's share would underflow.
_MOST_STEPS = 500


def spread_labels(
    propagation: Sparse, train: Ints, classes: int, report: Callable[[float], None]
) -> Floats:
    """[nodes, classes] of mass. Goes on past _STEPS while labels still reach new nodes."""
    labeled = np.flatnonzero(train != UNLABELED)
    mass = np.zeros((len(train), classes))
    mass[labeled, train[labeled]] = 1
    return _spread(propagation.astype(np.float64), mass, labeled, train[labeled], report)


@offloadable(None, lambda matrix, mass, *_: _STEPS * multiplications(matrix, mass.shape[1]))
def _spread(
    matrix: Sparse, mass: Floats, labeled: Ints, targets: Ints, report: Callable[[float], None]
) -> Floats:
    reached = 0
    for step in range(1, _MOST_STEPS + 1):
        mass = matrix @ mass
        mass *= 1 - _TELEPORT
        mass[labeled, targets] += _TELEPORT
        report(min(1, step / _STEPS))
        before, reached = reached, int(mass.any(1).sum())
        if step >= _STEPS and reached == before:
            break
    balanced: Floats = mass / mass.sum(0)
    return balanced


def label_propagation(task: Task, spec: LabelPropagation, context: Context) -> Outcome:
    graph = graph_and_rule(task, spec, context.threads)
    propagation = normalize_adjacency(graph[0], self_loops=True)
    mass = spread_labels(
        propagation,
        task.train,
        len(task.classes),
        lambda done: context.progress("first_stage", done),
    )
    saved = SavedPropagation(mass=mass.astype(np.float32))
    reached = np.asarray(mass.any(1))
    mass[~reached] = np.bincount(task.train[task.train != UNLABELED])
    probabilities = (mass / mass.sum(1, keepdims=True)).astype(np.float32)
    unreached = Notice(
        code="unreached_nodes",
        detail=f"No label reaches {np.count_nonzero(~reached):,} of the nodes, so they got the "
        "commonest class. Label a node in each component, or use a method that reads features.",
    )
    return Outcome(
        model=spec.method,
        probabilities=probabilities,
        first_stage_probabilities=probabilities,
        expansion=expand_by_margin(task.train, probabilities, spec.alpha, eligible=reached),
        answers=[Answers("first", spec.method, probabilities.argmax(1)[None])],
        warnings=[] if reached.all() else [unreached],
        trained_model=save_model(saved, task, spec.normalize, graph),
    )
