"""APPNP: a perceptron whose answers are spread by personalised PageRank.

Gasteiger, Bojchevski and Günnemann, "Predict then Propagate", 2019.

    H = mlp(X),  then K times Z ← (1 - α) Â Z + α H,  starting from Z = H

Shapes: Â is [nodes, nodes], X is [nodes, columns], and H and Z are [nodes, classes].
"""

from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.dropout import Dropout, Masks
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.networks.base import Forward, Network, Weights, linear
from graphlabel.core.specs.networks import APPNP


class APPNPNetwork(Network[APPNP]):
    @property
    def width(self) -> int:
        return self.spec.hidden

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        hidden = linear(random, "hidden", self.graph.dimensions, self.width)
        return hidden | linear(random, "output", self.width, self.classes)

    def forward_for(self, rows: Ints | None) -> Forward:
        field = self.graph.field(rows, self.spec.hops)
        features = self.graph.features_of(field.nodes)
        rate = self.spec.dropout

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            masks = Masks(entries=dropout(rate), hidden=dropout(rate))
            output = self.ops.perceptron(features, weights, masks)
            return propagate(field.steps, output, self.spec.teleport)

        return forward
