"""GCN, with dropout on the hidden layer.

Kipf and Welling, "Semi-Supervised Classification with Graph Convolutional Networks", 2017.

    Z = Â relu(Â X W₀ + b₀) W₁ + b₁

Shapes: Â is [nodes, nodes], X is [nodes, columns], W₀ is [columns, hidden], and W₁ is
[hidden, classes].
"""

from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.networks.base import Forward, Network, Weights, glorot, zeros
from graphlabel.core.specs.networks import GCN


class GCNNetwork(Network[GCN]):
    @property
    def width(self) -> int:
        return self.spec.hidden

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        return {
            "hidden": glorot(random, self.graph.dimensions, self.width),
            "hidden_bias": zeros(self.width),
            "output": glorot(random, self.width, self.classes),
            "output_bias": zeros(self.classes),
        }

    def forward_for(self, rows: Ints | None) -> Forward:
        # Dense features take the first step once, here, instead of at every epoch.
        smoothed_hops = 1 if self.graph.is_dense else 0
        field = self.graph.field(rows, 2 - smoothed_hops)
        features = self.graph.features_of(field.nodes, smoothed_hops)
        *inner, outer = field.steps

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            hidden = propagate(inner, features.project(weights["hidden"]))
            hidden = self.ops.activate(hidden, weights["hidden_bias"], dropout(self.spec.dropout))
            output = self.ops.transform(hidden, weights["output"])
            return self.ops.add_bias(outer.multiply(output), weights["output_bias"])

        return forward
