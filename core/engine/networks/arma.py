"""ARMA: two layers of parallel filters with skip connections.

Bianchi et al., "Graph Neural Networks with Convolutional ARMA Filters", 2021.

    layer(X) = the mean over stacks of L X W + dropout(X) V + b

Shapes: L is [nodes, nodes], X is [nodes, inputs], and each stack's W and V are [inputs, outputs].

L is the normalised adjacency without self-loops. The hidden layer's stacks pass through a ReLU.
The output layer's do not, since a class whose logits all fell below zero could never recover.
"""

from functools import reduce

import torch
from numpy.random import Generator
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.graph import receptive_field
from graphlabel.core.engine.networks.base import Forward, Network, Weights, glorot, zeros
from graphlabel.core.specs.networks import ARMA

SKIP_DROPOUT = 0.75


class ARMANetwork(Network[ARMA]):
    @property
    def width(self) -> int:
        return 2 * self.spec.stacks * self.spec.hidden

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        hidden, stacks = self.spec.hidden, self.spec.stacks
        layers = {"hidden": (self.graph.dimensions, hidden), "output": (hidden, self.classes)}
        weights = {}
        for name, (inputs, outputs) in layers.items():
            weights[name] = glorot(random, inputs, outputs, stacks)
            weights[f"{name}_skip"] = glorot(random, inputs, outputs, stacks)
            weights[f"{name}_bias"] = zeros(stacks * outputs)
        return weights

    def forward_for(self, rows: Ints | None) -> Forward:
        ops = self.ops
        matrix = normalize_adjacency(self.graph.adjacency, self_loops=False)
        field = receptive_field(matrix, rows, 2, ops)
        (inner, outer), (_, middle, asked) = field.steps, field.sizes
        features = self.graph.features_of(field.nodes)
        own = features if field.nodes is None else self.graph.features_of(field.nodes[:middle])

        def mean_of_stacks(values: Tensor) -> Tensor:
            return reduce(torch.add, values.chunk(self.spec.stacks, -1)) / self.spec.stacks

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            stacks = inner.multiply(features.project(weights["hidden"]))
            stacks = stacks + own.project(weights["hidden_skip"], dropout(SKIP_DROPOUT))
            hidden = mean_of_stacks(ops.activate(stacks, weights["hidden_bias"]))
            hidden = ops.dropout(hidden, dropout(self.spec.dropout))
            # The output layer is linear, so its stacks' weights can be averaged first.
            output = outer.multiply(ops.transform(hidden, mean_of_stacks(weights["output"])))
            skipped = ops.dropout(hidden[:asked], dropout(SKIP_DROPOUT))
            output = output + ops.transform(skipped, mean_of_stacks(weights["output_skip"]))
            return ops.add_bias(output, mean_of_stacks(weights["output_bias"]))

        return forward
