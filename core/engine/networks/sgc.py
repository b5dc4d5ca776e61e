"""SGC: Z = Â^K X W + b."""

from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.constants import propagate
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.networks.base import Forward, Network, Weights, linear
from graphlabel.core.model_specs import SGC


class SGCNetwork(Network[SGC]):
    @property
    def width(self) -> int:
        return self.classes

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        return linear(random, "output", self.graph.dimensions, self.classes)

    def forward_for(self, rows: Ints | None) -> Forward:
        # Dense features are smoothed once. Sparse ones would fill in, so X W is smoothed instead.
        smoothed_hops = self.spec.hops if self.graph.is_dense else 0
        field = self.graph.field(rows, self.spec.hops - smoothed_hops)
        features = self.graph.features_of(field.nodes, smoothed_hops)

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            output = propagate(field.steps, features.project(weights["output"]))
            return self.ops.add_bias(output, weights["output_bias"])

        return forward
