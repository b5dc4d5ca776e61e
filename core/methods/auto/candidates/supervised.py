"""A short network on the given labels alone."""

from typing import TYPE_CHECKING

from graphlabel.core.methods.auto.candidate import Workbench
from graphlabel.core.methods.auto.learners.network import NetworkCandidate, loss_on_labels
from graphlabel.core.specs.networks import APPNP

if TYPE_CHECKING:
    from graphlabel.core.engine.training.objectives import Objective


class Supervised(NetworkCandidate):
    name = "supervised"
    model = APPNP(hidden=32, epochs=80, hops=2, teleport=0.1, learning_rate=0.02)
    cost = 2

    @property
    def prior(self) -> float:
        """Self-training repeats the mistakes of a built graph, which this network does not."""
        return 1 if self.job.shape.edges else 3

    def objective(self, bench: Workbench) -> "Objective":
        return loss_on_labels(bench)
