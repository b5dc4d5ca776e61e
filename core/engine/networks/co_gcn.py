"""One view of Co-GCN: Z = L₁ relu(L₀ X W₀ + b₀) W₁ + b₁, where Lₖ = Σ_w π_kw Â_w (Equation 12).

π is the softmax of logits that Adam trains. Equation 13, applied to π itself after each step,
would pull it back to 1/V. With one graph there is no π, and this is a plain GCN.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
import torch
from numpy.random import Generator
from scipy import sparse
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints, Matrix, Sparse, to_dense
from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.fixed_matrices import FixedMatrix, apply_linear
from graphlabel.core.engine.graph import Graph, nodes_by_distance
from graphlabel.core.engine.networks.base import Forward, Network, Update, Weights, glorot, zeros
from graphlabel.core.engine.ops import Ops
from graphlabel.core.features.multi_view import union
from graphlabel.core.specs.view_networks import ViewTraining

LOGITS = "laplacian_logits"
"""The weight whose softmax is π, as [runs, layers, graphs]."""

Layer = Callable[[Tensor, Tensor], Tensor]
"""From a layer's π of [runs, graphs] and its input, to its output of [rows, runs, width]."""


class Mixture:
    """The graphs that a network mixes, cut down to what the `watched` nodes can see.

    Training and validation both ask about watched nodes, so they share one first layer.
    """

    def __init__(self, adjacencies: Sequence[Sparse], watched: Ints, ops: Ops) -> None:
        self.ops = ops
        self.count = len(adjacencies)
        self.union = union(adjacencies)
        self._matrices = [normalize_adjacency(each, self_loops=True) for each in adjacencies]
        self.input_nodes, sizes = nodes_by_distance(self.union, watched, hops=2)
        self.hidden_nodes = self.input_nodes[: sizes[1]]
        self.inner = self._stack(self.hidden_nodes, self.input_nodes)

    def outer(self, rows: Ints) -> FixedMatrix:
        return self._stack(rows, self.hidden_nodes)

    def _stack(self, rows: Ints, columns: Ints) -> FixedMatrix:
        """One graph under another, so that one product takes a step on each."""
        parts = [matrix[rows][:, columns] for matrix in self._matrices]
        return self.ops.sparse_matrix(sparse.vstack(parts, format="csr"))

    @cached_property
    def inner_transposes(self) -> list[FixedMatrix]:
        parts = (matrix[self.input_nodes][:, self.hidden_nodes] for matrix in self._matrices)
        return [self.ops.sparse_matrix(part) for part in parts]

    @cached_property
    def whole(self) -> list[FixedMatrix]:
        return [self.ops.sparse_matrix(matrix) for matrix in self._matrices]

    def unstack(self, stacked: Tensor) -> Tensor:
        """[graphs * rows, runs, width] to [runs, graphs, rows, width]."""
        return torch.unflatten(stacked.transpose(0, 1), 1, (self.count, -1))


def _mix(shares: Tensor, terms: Tensor) -> Tensor:
    """Σ_w π_w terms_w, for terms of [runs or 1, graphs, rows, width], as [rows, runs, width]."""
    runs, graphs = shares.shape
    if graphs == 1:
        mixed = terms.expand(runs, -1, -1, -1)
    elif len(terms) == 1:
        mixed = shares @ terms.reshape(graphs, -1)
    else:
        mixed = shares[:, None] @ terms.flatten(2)
    return mixed.reshape(runs, *terms.shape[2:]).transpose(0, 1)


def _step(matrices: Sequence[FixedMatrix], shares: Tensor, values: Tensor) -> Tensor:
    """Σ_w π_w Â_w values, a graph at a time, for when the terms need not be kept."""
    values = values.contiguous()
    total = matrices[0].multiply(values) * shares[:, :1]
    for position, matrix in enumerate(matrices[1:], 1):
        total.addcmul_(matrix.multiply(values), shares[:, position, None])
    return total


class _Projection(threading.local):
    """The last Â_w X W₀ that this thread computed, and the W₀ that it came from."""

    weights: Tensor | None = None
    terms: Tensor | None = None

    def forget(self) -> None:
        self.weights = self.terms = None


class CoGCNNetwork(Network[ViewTraining]):
    def __init__(
        self, spec: ViewTraining, features: Matrix, mixture: Mixture, classes: int
    ) -> None:
        super().__init__(spec, Graph(features, mixture.union, mixture.ops), classes)
        self.mixture = mixture
        self.traced = (LOGITS,) if mixture.count > 1 else ()
        self._last = _Projection()

    @property
    def width(self) -> int:
        return self.spec.hidden

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        return {
            "hidden": glorot(random, self.graph.dimensions, self.width),
            "hidden_bias": zeros(self.width),
            "output": glorot(random, self.width, self.classes),
            "output_bias": zeros(self.classes),
            LOGITS: np.zeros((2, self.mixture.count), np.float32),
        }

    def updates(self, names: tuple[str, ...]) -> list[Update]:
        """Algorithm 1: fix π and step W, then fix W and step π."""
        steps = super().updates(tuple(name for name in names if name != LOGITS))
        if self.mixture.count > 1:
            steps.append(Update((LOGITS,), self.spec.laplacian_learning_rate, weight_decay=0))
        return steps

    def bytes_per_run(self) -> int:
        terms = self.mixture.count * len(self.mixture.hidden_nodes) * self.width
        return super().bytes_per_run() + (0 if self._smooths_features else 8 * terms)

    def forward_for(self, rows: Ints | None) -> Forward:
        """`rows` must be among the mixture's watched nodes."""
        first, second = self._whole_layers() if rows is None else self._watched_layers(rows)

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            first_shares, second_shares = weights[LOGITS].softmax(2).unbind(1)
            hidden = first(first_shares, weights["hidden"])
            hidden = self.ops.activate(hidden, weights["hidden_bias"], dropout(self.spec.dropout))
            output = self.ops.transform(hidden, weights["output"])
            return second(second_shares, output) + weights["output_bias"]

        return forward

    def _whole_layers(self) -> tuple[Layer, Layer]:
        features, step = self.graph.features_of(None), partial(_step, self.mixture.whole)

        def first(shares: Tensor, weights: Tensor) -> Tensor:
            self._last.forget()
            return step(shares, features.project(weights))

        return first, step

    def _watched_layers(self, rows: Ints) -> tuple[Layer, Layer]:
        outer, unstack = self.mixture.outer(rows), self.mixture.unstack
        return self._first_layer, lambda shares, values: _mix(
            shares, unstack(outer.multiply(values))
        )

    @property
    def _smooths_features(self) -> bool:
        """Whether X is narrower than X W₀, and so the cheaper of the two to propagate."""
        return self.graph.dimensions <= self.width

    @cached_property
    def _first_layer(self) -> Layer:
        mixture = self.mixture
        if not self._smooths_features:
            return partial(self._project_first, self.graph.features_of(mixture.input_nodes))
        values = self.ops.tensor(to_dense(self.graph.features[mixture.input_nodes]))
        smoothed = mixture.unstack(mixture.inner.times(values[:, None]))
        return lambda shares, weights: self.ops.transform(_mix(shares, smoothed), weights)

    def _project_first(self, features: FixedMatrix, shares: Tensor, weights: Tensor) -> Tensor:
        """The π step, validation and the next W step see the same W₀, so they share its terms."""
        last, mixture = self._last, self.mixture
        if last.terms is None or last.weights is None or not last.weights.is_set_to(weights):
            last.forget()
            stacked = mixture.inner.times(features.project(weights.detach()))
            last.weights, last.terms = weights, mixture.unstack(stacked).contiguous()
        mixed = _mix(shares, last.terms)
        if not weights.requires_grad:
            return mixed
        assert not shares.requires_grad, "W and π take turns."
        last.forget()  # This pass is for a step that changes W₀ in place.

        def transposed(gradient: Tensor) -> Tensor:
            projected = _step(mixture.inner_transposes, shares, gradient)
            return features.transposed.times(projected).transpose(0, 1)

        return apply_linear(weights, lambda _: mixed, transposed)
