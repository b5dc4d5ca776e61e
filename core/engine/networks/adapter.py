"""Any PyTorch Geometric model as a network."""

import inspect
from functools import cached_property

import numpy as np
import torch
from numpy.random import Generator
from scipy import sparse
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints, to_dense
from graphlabel.core.engine.dropout import Dropout
from graphlabel.core.engine.networks.base import Forward, Network, Update, Weights
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.networks import Backbone


class AdaptedNetwork(Network[Backbone]):
    """The module is a black box, so it sees the whole graph and one run at a time."""

    batches_runs = False

    @property
    def width(self) -> int:
        """A guess, which only decides how many threads the module is worth."""
        return 64

    def bytes_per_run(self) -> int:
        return super().bytes_per_run() + 8 * int(self.graph.adjacency.nnz) * self.width

    @cached_property
    def _module(self) -> torch.nn.Module:
        return self._build()

    @cached_property
    def _inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        features, tensor = self.graph.features, self.ops.tensor
        if self.spec.sparse_features and not self.graph.is_dense:
            entries = sparse.coo_array(features)
            positions, values = tensor(np.array(entries.coords, np.int64)), tensor(entries.data)
            x = torch.sparse_coo_tensor(positions, values, entries.shape).coalesce()
        else:
            x = tensor(to_dense(features))
        # A row holds the edges that its node reads from, and PyG lists those by their source.
        edges = self.graph.adjacency.T.tocsr().tocoo()
        return x, tensor(np.array(edges.coords, np.int64)), tensor(edges.data)

    def _arguments(self, module: torch.nn.Module) -> tuple[tuple[Tensor, ...], dict[str, Tensor]]:
        x, edge_index, edge_weight = self._inputs
        weighted = "edge_weight" in inspect.signature(module.forward).parameters
        return (x, edge_index), {"edge_weight": edge_weight} if weighted else {}

    def _build(self) -> torch.nn.Module:
        """One pass gives lazy layers their weights, and shows whether the model fits the task."""
        module: torch.nn.Module = self.spec.build(self.graph.dimensions, self.classes)
        inputs, options = self._arguments(module)
        with torch.no_grad():
            output = module.to(self.ops.device).eval()(*inputs, **options)
        expected = [self.graph.nodes, self.classes]
        found = list(output.shape) if isinstance(output, Tensor) else type(output).__name__
        if found != expected:
            raise InvalidInputError(
                "invalid_model",
                f"The model {self.spec.name!r} gives {found}. It must give a tensor of "
                f"{expected}: a row a node, and a column for each class of the train labels.",
            )
        return module

    def initial_weights(self, random: Generator) -> dict[str, Floats]:
        torch.manual_seed(int(random.integers(2**63)))
        module = self._build()
        state = dict(module.named_parameters()) | dict(module.named_buffers())
        return {name: values.detach().cpu().numpy() for name, values in state.items()}

    def updates(self, names: tuple[str, ...]) -> list[Update]:
        parameters = self._module.named_parameters()
        return super().updates(tuple(name for name, values in parameters if values.requires_grad))

    def forward_for(self, rows: Ints | None) -> Forward:
        module = self._module
        inputs, options = self._arguments(module)
        chosen = slice(None) if rows is None else self.ops.tensor(rows.astype(np.int64))

        def forward(weights: Weights, dropout: Dropout) -> Tensor:
            module.train(dropout.keys is not None)
            runs = zip(*weights.values(), strict=True)
            outputs = [
                torch.func.functional_call(
                    module, dict(zip(weights, values, strict=True)), inputs, options
                )[chosen]
                for values in runs
            ]
            return torch.stack(outputs, 1)

        return forward
