"""The four models as PyTorch Geometric loops that train one network at a time.

Plain is how PyG's own citation benchmark goes about it: dense features, and SGC's smoothing cached.
Tuned has sparse features, normalises once, fuses Adam, and gives SGC only the rows that it needs.
"""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import APPNP, ARMAConv, GCNConv, SGConv, SimpleConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from graphlabel.core.arrays import to_dense
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.engine.networks.arma import SKIP_DROPOUT


def dropout(x, rate, training):
    if not (x.is_sparse_csr and training):
        return functional.dropout(x, rate) if training else x
    values = functional.dropout(x.values(), rate)
    return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)


class TwoLayers(nn.Module):
    def __init__(self, hidden, output, rate):
        super().__init__()
        self.hidden, self.output, self.rate = hidden, output, rate

    def forward(self, x, edges, rows):
        hidden = dropout(self.hidden(x, edges).relu(), self.rate, self.training)
        return self.output(hidden, edges)[rows]


class SparseARMAConv(nn.Module):
    """ARMAConv takes no sparse features, and caches nothing."""

    def __init__(self, inputs, outputs, stacks, dropout, act=torch.relu):
        super().__init__()
        self.near = nn.Linear(inputs, stacks * outputs, bias=False)
        self.skip = nn.Linear(inputs, stacks * outputs)
        self.add_up, self.edges = SimpleConv(), None
        self.stacks, self.rate, self.act = stacks, dropout, act or nn.Identity()

    def forward(self, x, edges):
        self.edges = self.edges or gcn_norm(edges, num_nodes=len(x), add_self_loops=False)
        near = self.add_up(self.near(x), *self.edges)
        stacks = self.act(near + self.skip(dropout(x, self.rate, self.training)))
        return stacks.unflatten(1, (self.stacks, -1)).mean(1)


class SGCModel(nn.Module):
    def __init__(self, spec, features, classes, tuned):
        super().__init__()
        self.conv, self.tuned = SGConv(features, classes, spec.hops, cached=True), tuned

    def forward(self, x, edges, rows):
        if self.tuned and self.conv._cached_x is not None:
            return self.conv.lin(self.conv._cached_x[rows])
        return self.conv(x.to_dense(), edges)[rows]


class APPNPModel(nn.Module):
    def __init__(self, spec, features, classes, tuned):
        super().__init__()
        self.hidden, self.output = nn.Linear(features, spec.hidden), nn.Linear(spec.hidden, classes)
        self.spread, self.rate = APPNP(spec.hops, spec.teleport, cached=tuned), spec.dropout

    def forward(self, x, edges, rows):
        hidden = self.hidden(dropout(x, self.rate, self.training)).relu()
        return self.spread(self.output(dropout(hidden, self.rate, self.training)), edges)[rows]


def build(spec, features, classes, tuned):
    if spec.name == "gcn":
        hidden = GCNConv(features, spec.hidden, cached=tuned)
        return TwoLayers(hidden, GCNConv(spec.hidden, classes, cached=tuned), spec.dropout)
    if spec.name == "arma":
        conv = SparseARMAConv if tuned else ARMAConv
        hidden = conv(features, spec.hidden, spec.stacks, dropout=SKIP_DROPOUT)
        output = conv(spec.hidden, classes, spec.stacks, dropout=SKIP_DROPOUT, act=None)
        return TwoLayers(hidden, output, spec.dropout)
    return {"sgc": SGCModel, "appnp": APPNPModel}[spec.name](spec, features, classes, tuned)


class Baseline:
    def __init__(self, task, device, tuned):
        [view], [adjacency] = task.views.values(), task.relations.values()
        self.task, self.device, self.tuned = task, device, tuned
        x = torch.tensor(to_dense(view.values), device=device)
        self.x = x.to_sparse_csr() if tuned else x
        self.edges = torch.tensor(np.array(adjacency.tocoo().coords, np.int64), device=device)

    def train(self, spec, targets, epochs):
        """The best epoch's log-probabilities, and the seconds an epoch took after the first."""
        model = build(spec, self.x.shape[1], len(self.task.classes), self.tuned).to(self.device)
        optimizer = torch.optim.Adam(
            model.parameters(),
            spec.learning_rate,
            weight_decay=spec.weight_decay,
            fused=self.tuned or None,
        )
        train_loss, val_loss = (self._loss(model, each) for each in (targets, self.task.val))
        best_loss, ends = np.inf, []
        for _ in range(epochs):
            model.train().zero_grad()
            train_loss().backward()
            optimizer.step()
            with torch.no_grad():
                model.eval()
                if (loss := val_loss().item()) < best_loss:
                    best_loss, best = loss, {k: v.clone() for k, v in model.state_dict().items()}
            ends.append(time.perf_counter())
        model.load_state_dict(best)
        logits = model(self.x, self.edges, slice(None)).detach()
        return logits.log_softmax(1).cpu().numpy(), np.diff(ends).mean()

    def _loss(self, model, targets):
        labeled = np.flatnonzero(targets != UNLABELED)
        rows = torch.tensor(labeled, device=self.device)
        truth = torch.tensor(targets[labeled], device=self.device).long()
        return lambda: functional.cross_entropy(model(self.x, self.edges, rows), truth)
