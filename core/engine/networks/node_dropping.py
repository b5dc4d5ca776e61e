"""APPNP that also drops whole nodes, so that no answer can lean on one neighbour.

The idea is GRAND's (Feng et al., 2020). With no hops it is a perceptron that ignores the graph.
"""

from torch import Tensor

from graphlabel.core.arrays import Ints
from graphlabel.core.engine.dropout import Dropout, Masks
from graphlabel.core.engine.fixed_matrices import propagate
from graphlabel.core.engine.networks.appnp import APPNPNetwork
from graphlabel.core.engine.networks.base import Forward, Weights


class NodeDroppingNetwork(APPNPNetwork):
    def forward_for(self, rows: Ints | None) -> Forward:
        field = self.graph.field(rows, self.spec.hops)
        features = self.graph.features_of(field.nodes)
        rate = self.spec.dropout
        node_rate = rate if field.steps else 0

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            masks = Masks(entries=dropout(rate), rows=dropout(node_rate), hidden=dropout(rate))
            output = self.ops.perceptron(features, weights, masks)
            return propagate(field.steps, output, self.spec.teleport)

        return forward
