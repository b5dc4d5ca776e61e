import numpy as np
import pytest
import torch
from torch_geometric import nn

from graphlabel.core import Backbone, InvalidInputError, label
from graphlabel.core.data.task import Task
from graphlabel.core.engine.training.blocks import train
from tests.support.graphs import planted_dataset
from tests.support.recipes import planted_recipe


def with_batch_norm(features, classes):
    return nn.GCN(features, 16, 2, classes, dropout=0.3, norm="batch_norm")


def with_lazy_layers(features, classes):
    return nn.GraphSAGE(-1, 16, 2, classes)


@pytest.mark.parametrize(
    "model",
    [
        Backbone(name="mine", build=with_batch_norm, epochs=25),
        Backbone(name="lazy", build=with_lazy_layers, epochs=25),
        {"name": "gat", "epochs": 25, "learning_rate": 0.02},
        {"name": "sage", "epochs": 25, "learning_rate": 0.02},
    ],
)
def test_a_pyg_model_self_trains(device, model):
    spec = {"method": "rank_self_training", "model": model, "runs": 1}
    result = label(planted_dataset(), spec, device=device)
    assert (result.targets == np.arange(150) % 3).mean() > 0.7


def test_the_kept_weights_and_statistics_load_into_the_users_module(ops):
    model = Backbone(name="mine", build=with_batch_norm, epochs=20, learning_rate=0.1)
    [trained] = train([planted_recipe(model, ops, runs=2)], threads=1)
    task, module = Task.of(planted_dataset()), with_batch_norm(30, 3).eval()
    edges, x = task.relations["edges"].tocoo(), task.views["features"].values.toarray()
    inputs = [torch.tensor(each) for each in (x, np.array(edges.coords, np.int64), edges.data)]
    for run in range(2):
        state = {name: torch.tensor(values[run]) for name, values in trained.weights.items()}
        module.load_state_dict(state)
        best_epoch = np.nanargmin(trained.val_scores[run]) + 1
        assert state["norms.0.module.num_batches_tracked"] == best_epoch
        expected = module(*inputs).log_softmax(1).detach()
        np.testing.assert_allclose(trained.log_probabilities[run], expected, atol=1e-3)


def test_the_seed_alone_fixes_the_result_and_torchs_generator_is_left_alone():
    spec = {"method": "supervised", "model": {"name": "gat", "epochs": 3}, "runs": 2}
    results = []
    for outside_seed in (1, 2):
        state = torch.manual_seed(outside_seed).get_state()
        results.append(label(planted_dataset(dense=True), spec, device="cpu").probabilities)
        assert torch.equal(torch.get_rng_state(), state)
    np.testing.assert_array_equal(*results)


def test_a_model_of_the_wrong_shape_is_refused():
    model = Backbone(name="mine", build=lambda features, _: nn.GCNConv(features, 2))
    with pytest.raises(InvalidInputError, match=r"gives \[150, 2\].*\[150, 3\]"):
        label(planted_dataset(), {"method": "supervised", "model": model}, device="cpu")
