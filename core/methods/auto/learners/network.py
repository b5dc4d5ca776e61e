"""What the trained candidates share: an APPNP that drops whole nodes, and its saved form."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from graphlabel.core.arrays import Floats
from graphlabel.core.methods.auto.candidate import (
    Candidate,
    Fit,
    SavedCandidate,
    Vicinity,
    Workbench,
)
from graphlabel.core.methods.auto.inputs.spaces import Space
from graphlabel.core.methods.auto.scores import class_weights
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.networks import APPNP

if TYPE_CHECKING:
    from graphlabel.core.engine.training.objectives import CrossEntropy, Objective


class SavedPerceptron(SavedCandidate):
    kind: Literal["perceptron"] = "perceptron"
    space: Space
    model: APPNP
    weights: Mapping[str, Array]

    def scores(self, vicinity: Vicinity) -> Floats:
        from graphlabel.core.engine.inference import infer
        from graphlabel.core.engine.networks.appnp import APPNPNetwork

        network = APPNPNetwork(self.model, vicinity.spaces.graph(self.space), vicinity.classes)
        scores: Floats = infer(network, self.weights, vicinity.new.count)[0]
        return scores


class NetworkCandidate(Candidate):
    saved_form = SavedPerceptron

    @property
    @abstractmethod
    def model(self) -> APPNP: ...

    @abstractmethod
    def objective(self, bench: Workbench) -> "Objective": ...

    @property
    def applies(self) -> bool:
        """Without any label, a network would only learn the seeds' mistakes by heart."""
        return self.job.spec.effort != "fast" and self.job.shape.train > 0

    def memory(self, sizes: Footprint) -> int:
        per_run = sizes.columns(2 * self.job.dimensions) + 8 * sizes.probabilities
        return sizes.runs_at_once(per_run, self.job.runs)

    def fit(self, bench: Workbench) -> Fit:
        from graphlabel.core.engine.networks.node_dropping import NodeDroppingNetwork
        from graphlabel.core.engine.training.recipe import Recipe
        from graphlabel.core.methods.outcome import TrainedStage

        space = bench.spaces.for_networks
        network = NodeDroppingNetwork(self.model, bench.spaces.graph(space), bench.classes)
        seed = (self.job.spec.seed, *self.name.encode())
        recipe = Recipe(network, self.objective(bench), None, len(bench.targets), seed)
        (trained,) = bench.context.train([recipe], self.name, (0, 1))
        weights = {name: values[:1].copy() for name, values in trained.weights.items()}
        saved = SavedPerceptron(space=space, model=self.model, weights=weights)
        curve = TrainedStage("second" if self.self_trained else "first", self.name, trained).curve()
        return Fit(trained.log_probabilities, saved, curve)


def loss_on_labels(bench: Workbench) -> "CrossEntropy":
    from graphlabel.core.engine.training.objectives import CrossEntropy

    weights = class_weights(bench.targets[0], bench.classes)
    return CrossEntropy(bench.targets, bench.context.ops, weights)
