"""Times Co-GCN against the same algorithm in plain PyG layers, for the same epochs and cores.

Ours is timed from dataset to result, graphs included. The plain loop is handed its normalised
graphs, timed over a few epochs of each view at its best thread count, and scaled.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import Linear, SimpleConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import from_scipy_sparse_matrix

from benchmarks.data.public_data import DEFAULT_FOLDER, read_dataset, read_truth
from benchmarks.papers.co_gcn import draw_split
from benchmarks.reporting import table
from graphlabel.core import label
from graphlabel.core.arrays import to_dense
from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.data.task import Task
from graphlabel.core.features.multi_view import Sources
from graphlabel.core.resources import usable_cores
from graphlabel.core.specs.methods import CoGCN

EPOCHS, TIMED_EPOCHS = 100, 3


class MixedConv(nn.Module):
    def __init__(self, inputs, outputs, graphs):
        super().__init__()
        self.linear, self.add_up = Linear(inputs, outputs, False, "glorot"), SimpleConv()
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.logits = nn.Parameter(torch.zeros(len(graphs)))
        self.graphs = graphs

    def forward(self, x):
        x, pairs = self.linear(x), zip(self.logits.softmax(0), self.graphs, strict=True)
        return sum(share * self.add_up(x, *graph) for share, graph in pairs) + self.bias


def plain_epoch_seconds(features, graphs, task, spec):
    """The quickest of a few epochs: a step of W, a step of π, and validation."""
    x, train, val = map(torch.tensor, (to_dense(features), task.train, task.val))
    first = MixedConv(x.shape[1], spec.hidden, graphs)
    second = MixedConv(spec.hidden, len(task.classes), graphs)
    model = nn.Sequential(first, nn.ReLU(), nn.Dropout(spec.dropout), second)
    weights = [values for name, values in model.named_parameters() if "logits" not in name]
    turns = (
        torch.optim.Adam(weights, spec.learning_rate, weight_decay=spec.weight_decay),
        torch.optim.Adam([first.logits, second.logits], spec.laplacian_learning_rate),
    )

    def epoch():
        start = time.perf_counter()
        for optimizer in turns:
            optimizer.zero_grad()
            loss = functional.cross_entropy(model.train()(x), train.long(), ignore_index=UNLABELED)
            loss.backward(inputs=optimizer.param_groups[0]["params"])
            optimizer.step()
        with torch.no_grad():
            (model.eval()(x).argmax(1) == val).sum().item()
        return time.perf_counter() - start

    return min(epoch() for _ in range(TIMED_EPOCHS))


def plain_seconds(dataset, spec, threads):
    torch.set_num_threads(threads)
    task = Task.of(dataset)
    sources = Sources.of(task, spec)
    graphs = [
        gcn_norm(*from_scipy_sparse_matrix(graph), task.nodes) for graph in sources.graphs.values()
    ]
    return EPOCHS * sum(
        plain_epoch_seconds(x, graphs, task, spec.model.for_view(x.shape[1], validated=True))
        for x in sources.features.values()
    )


def compare(folder: Path) -> list[str]:
    truth = np.unique(read_truth(folder), return_inverse=True)[1]
    dataset = read_dataset(folder, draw_split(truth, percent=10, trial=0))
    label(dataset, CoGCN(model={"epochs": 1}), device="cpu")  # Loads the compiled kernels.
    spec, start = CoGCN(model={"epochs": EPOCHS, "window": 0}), time.perf_counter()
    label(dataset, spec, device="cpu")
    ours = time.perf_counter() - start
    plain = min(plain_seconds(dataset, spec, threads) for threads in {1, usable_cores()})
    return [folder.name, f"{plain:.1f} s", f"{ours:.1f} s", f"{plain / ours:.0f}×"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=["handwritten", "reuters"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    options = parser.parse_args()
    rows = [compare(options.data / name) for name in options.sets]
    print(table(["set", "plain PyG", "graphlabel", "speed-up"], rows))
