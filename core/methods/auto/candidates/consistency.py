"""Networks that are also held to their own recent answers on the unlabelled nodes."""

from typing import TYPE_CHECKING

import numpy as np

from graphlabel.core.methods.auto.candidate import Workbench
from graphlabel.core.methods.auto.learners.network import NetworkCandidate, loss_on_labels
from graphlabel.core.methods.auto.scores import softmax
from graphlabel.core.specs.networks import APPNP

if TYPE_CHECKING:
    from graphlabel.core.engine.training.objectives import Objective


class Consistency(NetworkCandidate):
    name = "consistency"
    self_trained = True
    cost = 10

    @property
    def usual_prior(self) -> float:
        return 4 if self.job.shape.edges else 1.5

    @property
    def model(self) -> APPNP:
        epochs = 300 if self.job.spec.effort == "best" else 150
        return APPNP(hidden=32, epochs=epochs, hops=6 if self.uses_graph else 0, teleport=0.2)

    def objective(self, bench: Workbench) -> "Objective":
        from graphlabel.core.engine.training import consistency

        teachers = zip(bench.teachers["ridge_smoothed"], bench.teachers["ridge"], strict=True)
        # The supervised models say how large each class is: self-trained ones even sizes out.
        shares = [softmax(2 * smoothed + own).mean(0, np.float64) for smoothed, own in teachers]
        floored = np.maximum(shares, 1e-4).astype(np.float32)
        return consistency.Consistency(loss_on_labels(bench), floored, bench.context.ops)


class ConsistencyWithoutGraph(Consistency):
    name = "consistency_mlp"
    uses_graph = False
    usual_prior = 1.5
    cost = 6

    @property
    def applies(self) -> bool:
        return super().applies and self.job.has_features and not self.job.lacks_graph
