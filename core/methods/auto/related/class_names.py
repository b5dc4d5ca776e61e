"""The names of classes, held against the texts of related rows.

An author's papers may speak of "databases" before any label does. How far each text column is to
be believed is fitted to the labels, so names that say nothing get no say.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.methods.auto.related.blocks import Meaning
from graphlabel.core.methods.auto.related.embedding import Block
from graphlabel.core.methods.auto.related.regression import BlockWeights

_PENALTY = 0.5
# Of each class. Many labels teach the regression all that a name could.
_LABELS_THAT_HALVE_BELIEF = 50


def with_class_names(
    linear: BlockWeights, blocks: Sequence[Block], names: Floats, nodes: Ints, answers: Floats
) -> BlockWeights:
    """The regression, plus how well each name fits. `names` are sentence vectors, or zeros."""
    slopes, has_name = {}, np.asarray(names.any(1))
    for position, block in enumerate(blocks):
        if isinstance(block.source, Meaning) and has_name.sum() > 1:
            directions = unit_rows((names - names[has_name].mean(0)) @ block.source.axes)
            slopes[position] = (directions * has_name[:, None]).T
    if not slopes:
        return linear
    matches = [blocks[position].values[nodes] @ each for position, each in slopes.items()]
    design = np.column_stack([(each - each.mean(0)).ravel() for each in matches])
    penalties = np.sqrt(_PENALTY) * np.eye(len(slopes))
    wanted = np.r_[(answers - answers.mean(0)).ravel(), np.zeros(len(slopes))]
    beliefs = nnls(np.vstack([design, penalties]), wanted)[0].astype(np.float32)
    beliefs /= 1 + len(nodes) / len(names) / _LABELS_THAT_HALVE_BELIEF
    weights, bias = list(linear.weights), linear.bias
    for position, belief, match in zip(slopes, beliefs, matches, strict=True):
        weights[position] = weights[position] + belief * slopes[position]
        bias = bias - belief * match.mean(0)
    return linear.model_copy(update={"weights": weights, "bias": bias})
