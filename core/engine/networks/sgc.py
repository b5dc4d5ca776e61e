"""SGC: a linear model on smoothed features.

Wu et al., "Simplifying Graph Convolutional Networks", 2019.

    Z = Â^K X W + b

Shapes: Â is [nodes, nodes], X is [nodes, columns], and W is [columns, classes].
"""

from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints, density
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.networks.base import Forward, Network, Weights, linear
from graphlabel.core.specs.networks import SGC

SMOOTHED_FROM = 0.1


class SGCNetwork(Network[SGC]):
    @property
    def width(self) -> int:
        return self.classes

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        return linear(random, "output", self.graph.dimensions, self.classes)

    def forward_for(self, rows: Ints | None) -> Forward:
        # X is smoothed once, unless it is so sparse that filling it in costs more than smoothing
        # X W at every epoch.
        smoothed_hops = self.spec.hops if density(self.graph.features) >= SMOOTHED_FROM else 0
        field = self.graph.field(rows, self.spec.hops - smoothed_hops)
        features = self.graph.features_of(field.nodes, smoothed_hops)

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            output = propagate(field.steps, features.project(weights["output"]))
            return self.ops.add_bias(output, weights["output_bias"])

        return forward
