"""GAT and GraphSAGE from PyG's layers. Both take sparse features as they are."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, SimpleConv
from torch_geometric.utils import scatter

from graphlabel.core.specs.networks import GAT, SAGE, Backbone, Training

# Part of what the name `gat` means, as its two layers are. Stored weights have this shape.
_HEADS = 8


class GATModel(nn.Module):
    """Attention takes the place of edge weights."""

    def __init__(self, spec: GAT, features: int, classes: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(spec.dropout)
        self.hidden = GATConv(features, spec.hidden, _HEADS, dropout=spec.dropout)
        self.output = GATConv(_HEADS * spec.hidden, classes, dropout=spec.dropout)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        if x.is_sparse:
            values = self.dropout(x.values())
            x = torch.sparse_coo_tensor(x.indices(), values, x.shape, is_coalesced=True)
        else:
            x = self.dropout(x)
        hidden = self.dropout(nn.functional.elu(self.hidden(x, edge_index)))
        logits: Tensor = self.output(hidden, edge_index)
        return logits


class SAGELayer(nn.Module):
    """SAGEConv, but projecting before it averages, which keeps wide features off the edges."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, outputs)
        self.neighbors = nn.Linear(inputs, outputs, bias=False)
        self.add_up = SimpleConv()

    def forward(self, x: Tensor, edge_index: Tensor, shares: Tensor) -> Tensor:
        output: Tensor = self.own(x) + self.add_up(self.neighbors(x), edge_index, shares)
        return output


class SAGEModel(nn.Module):
    def __init__(self, spec: SAGE, features: int, classes: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(spec.dropout)
        self.hidden = SAGELayer(features, spec.hidden)
        self.output = SAGELayer(spec.hidden, classes)

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        targets = edge_index[1]
        shares = edge_weight / scatter(edge_weight, targets, dim_size=len(x))[targets]
        hidden = self.dropout(self.hidden(x, edge_index, shares).relu())
        logits: Tensor = self.output(hidden, edge_index, shares)
        return logits


def as_backbone(spec: GAT | SAGE) -> Backbone:
    def build(features: int, classes: int) -> nn.Module:
        if isinstance(spec, GAT):
            return GATModel(spec, features, classes)
        return SAGEModel(spec, features, classes)

    training = spec.model_dump(include=set(Training.model_fields))
    return Backbone(name=spec.name, build=build, sparse_features=True, **training)
