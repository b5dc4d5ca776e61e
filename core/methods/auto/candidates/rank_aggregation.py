"""The self-training paper's second stage, on the fused margins of two ridge regressions."""

from typing import TYPE_CHECKING

import numpy as np

from graphlabel.core.methods.auto.candidate import Workbench
from graphlabel.core.methods.auto.learners.network import NetworkCandidate
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.methods.ranking import expand_by_class, fuse, with_pseudo_labels
from graphlabel.core.specs.networks import APPNP

if TYPE_CHECKING:
    from graphlabel.core.engine.training.objectives import Objective

_RANKED_SHARE = 0.4


class RankAggregation(NetworkCandidate):
    name = "rank_aggregation"
    model = APPNP(hidden=32, epochs=80, hops=6, teleport=0.2, learning_rate=0.02)
    usual_prior = 0.5
    self_trained = True
    cost = 4

    def objective(self, bench: Workbench) -> "Objective":
        from graphlabel.core.engine.training.objectives import CrossEntropy

        teachers = [bench.teachers[name] for name in ("ridge_smoothed", "ridge_self_trained")]
        expanded = []
        for run, targets in enumerate(bench.targets):
            fused, answers, agreed = fuse(np.log(softmax(s[run]) + 1e-30) for s in teachers)
            expansion = expand_by_class(targets, answers, fused, _RANKED_SHARE, agreed)
            expanded.append(with_pseudo_labels(targets, expansion))
        return CrossEntropy(np.stack(expanded), bench.context.ops)
