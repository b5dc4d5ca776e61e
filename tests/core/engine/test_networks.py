"""With the same weights, each network gives the outputs and gradients of PyG's layers."""

import numpy as np
import pytest
import torch
from torch.func import functional_call
from torch_geometric import nn

from graphlabel.core.engine.dropout import NO_DROPOUT, Dropout
from graphlabel.core.engine.graph import Graph
from graphlabel.core.engine.networks import build_network
from graphlabel.core.engine.networks.pyg_models import SAGELayer
from graphlabel.core.engine.ops import Ops
from graphlabel.core.specs.networks import APPNP, ARMA, GCN, SGC
from tests.support.graphs import awkward_adjacency, random_features

NODES, FEATURES, CLASSES, RUNS = 60, 21, 4, 3


def gcn(spec, weights, x, *edges):
    def layer(name, values):
        state = {"lin.weight": weights[name].T, "bias": weights[f"{name}_bias"]}
        return functional_call(nn.GCNConv(*weights[name].shape), state, (values, *edges))

    return layer("output", layer("hidden", x).relu())


def sgc(spec, weights, x, *edges):
    state = {"lin.weight": weights["output"].T, "lin.bias": weights["output_bias"]}
    return functional_call(nn.SGConv(FEATURES, CLASSES, spec.hops), state, (x, *edges))


def appnp(spec, weights, x, *edges):
    hidden = (x @ weights["hidden"] + weights["hidden_bias"]).relu()
    output = hidden @ weights["output"] + weights["output_bias"]
    return nn.APPNP(spec.hops, spec.teleport)(output, *edges)


def arma(spec, weights, x, *edges):
    def stacked(name):
        return torch.stack(torch.atleast_2d(weights[name]).chunk(spec.stacks, 1))

    def layer(name, values, activation):
        state = {
            "init_weight": stacked(name),
            "root_weight": stacked(f"{name}_skip")[None],
            "bias": stacked(f"{name}_bias")[None],
        }
        conv = nn.ARMAConv(*state["init_weight"].shape[1:], spec.stacks, act=activation)
        return functional_call(conv, state, (values, *edges))

    return layer("output", layer("hidden", x, torch.relu), None)


def pyg_edges(adjacency):
    edges = adjacency.tocoo()
    return torch.tensor(np.array(edges.coords, np.int64)), torch.tensor(edges.data)


def random_weights(network):
    """No bias is zero, as some are at the start."""
    random = np.random.default_rng(2)
    return {
        name: torch.tensor(random.normal(0, 0.5, (RUNS, *start.shape))).float().requires_grad_()
        for name, start in network.initial_weights(random).items()
    }


def assert_same_function(found, expected, weights):
    torch.testing.assert_close(found.cpu(), expected, atol=2e-5, rtol=1e-4)
    direction = torch.randn(expected.shape, generator=torch.Generator().manual_seed(0))
    gradients = [
        torch.autograd.grad(each.cpu(), list(weights.values()), direction)
        for each in (found, expected)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("rows", [None, [40, 3, 59, 57], list(range(0, 60, 3))], ids=str)
@pytest.mark.parametrize("density", [0.06, 1])
@pytest.mark.parametrize(
    ("spec", "reference"),
    [
        (GCN(), gcn),
        (SGC(), sgc),
        (SGC(hops=0), sgc),
        (APPNP(), appnp),
        (APPNP(hidden=81, hops=1, teleport=0.3), appnp),
        (APPNP(hidden=5, hops=3, teleport=0), appnp),
        (ARMA(), arma),
        (ARMA(stacks=3, hidden=7), arma),
    ],
)
def test_outputs_and_gradients_equal_pygs(ops, spec, reference, density, rows):
    features, adjacency = random_features(NODES, FEATURES, density), awkward_adjacency(NODES)
    network = build_network(spec, Graph(features, adjacency, ops), CLASSES)
    weights = random_weights(network)
    on_device = {name: values.to(ops.device) for name, values in weights.items()}
    found = network.forward_for(rows and np.array(rows))(on_device, NO_DROPOUT)

    inputs = torch.tensor(features.toarray()), *pyg_edges(adjacency)
    runs = [{name: values[run] for name, values in weights.items()} for run in range(RUNS)]
    expected = torch.stack([reference(spec, run, *inputs) for run in runs], 1)
    assert_same_function(found, expected[rows or slice(None)], weights)


@pytest.mark.parametrize("density", [0.06, 1])
@pytest.mark.parametrize("spec", [GCN(), APPNP(), APPNP(hidden=81), ARMA()], ids=repr)
def test_every_form_drops_the_same_values(ops, spec, density):
    def network_on(form):
        features = random_features(NODES, FEATURES, density)
        return build_network(spec, Graph(features, awkward_adjacency(NODES), form), CLASSES)

    def logits(form):
        dropout = Dropout(form.tensor(np.array([5, -6, 7], np.int32)))
        on_device = {name: values.to(form.device) for name, values in weights.items()}
        return network_on(form).forward_for(np.arange(0, NODES, 7))(on_device, dropout)

    weights = random_weights(network_on(ops))
    assert_same_function(logits(ops), logits(Ops(torch.device("cpu"))), weights)


def test_the_sage_layer_equals_pygs():
    x = torch.tensor(random_features(NODES, FEATURES, 1).toarray())
    edge_index, _ = pyg_edges(awkward_adjacency(NODES))
    ours = SAGELayer(FEATURES, CLASSES)
    state = {
        "lin_l.weight": ours.neighbors.weight,
        "lin_l.bias": ours.own.bias,
        "lin_r.weight": ours.own.weight,
    }
    expected = functional_call(nn.SAGEConv(FEATURES, CLASSES), state, (x, edge_index))
    shares = 1 / edge_index[1].bincount()[edge_index[1]]
    assert_same_function(ours(x, edge_index, shares), expected, state)
