"""Every method, network and candidate keeps to one device, and gives the CPU's answers there."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import torch

from benchmarks.data.databases import citations
from graphlabel.core import from_arrays, label
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.engine.fixed_matrices import apply_linear
from graphlabel.core.engine.gpu import card, learning
from graphlabel.core.engine.ops import Ops, SparseMatrix
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.auto.learners.network import NetworkCandidate
from graphlabel.core.methods.context import Context
from graphlabel.core.methods.tags import candidates as of_tags
from graphlabel.core.specs import methods, networks
from tests.support.graphs import planted_dataset
from tests.support.texts import ticket_dataset

BRIEF = {"epochs": 4, "window": 1}
# These draw their dropout from torch's generator, which is another one on a real card.
PYG_NETWORKS = {"gat", "sage"}


def tables(nodes=60, edges=True):
    """Two narrow views, and labels enough for trees."""
    random, truth = np.random.default_rng(0), np.arange(nodes) % 2
    sources = random.integers(nodes, size=3 * nodes)
    pairs = np.c_[sources, (sources + 2 * random.integers(1, 9, len(sources))) % nodes]
    return from_arrays(
        edges=pairs if edges else None,
        features={name: random.normal(truth[:, None], 1, (nodes, 3)) for name in "ab"},
        labels=dict(enumerate(truth[:32])),
    )


def dense_graph(nodes=40):
    edges = np.random.default_rng(0).integers(nodes, size=(30 * nodes, 2))
    return from_arrays(edges=edges, labels={0: "a", 1: "b"})


def database():
    dataset, truth = citations(60)
    return with_labels(dataset, dict(enumerate(truth[:32])))


def with_labels(dataset, labels):
    return replace(
        dataset, labels=from_arrays(features=np.eye(dataset.nodes), labels=labels).labels
    )


def tagged(dataset):
    """Each class becomes a tag, and every third labelled node gets another."""
    classes, targets = dataset.labels.classes, dataset.labels.targets
    labeled = np.flatnonzero(targets >= 0).tolist()
    tags = {node: [classes[targets[node]], *["urgent"] * (node % 3 == 0)] for node in labeled}
    return with_labels(dataset, tags)


def assert_all_were_fitted(registry, *results):
    fitted = {each.name for result in results for each in result.metrics.candidates}
    missing = {candidate.name for candidate in registry} - fitted
    assert not missing, "Add a dataset to this test on which these candidates apply."


def on_both(dataset, spec):
    on_card, on_cpu = (label(dataset, spec, device=each, threads=1) for each in ("cuda", "cpu"))
    assert (on_card.device, on_card.warnings) == ("cuda", on_cpu.warnings)
    return on_card, on_cpu


def brief_spec(method):
    fields, model = methods._METHODS[method].model_fields, BRIEF | {"name": "appnp"}
    if issubclass(methods._METHODS[method], methods.MultiView):
        model = BRIEF
    brief = {"model": model, "models": [model], "final_model": model, "runs": 2, "effort": "fast"}
    return {"method": method} | {name: value for name, value in brief.items() if name in fields}


@pytest.mark.parametrize("method", methods._METHODS)
@pytest.mark.parametrize("has_edges", [True, False])
def test_every_method(any_card, method, has_edges):
    dataset = planted_dataset(60) if has_edges else tables(edges=False)
    spec = brief_spec(method)
    if method == "auto" and not has_edges:
        wide = np.random.default_rng(0).normal(np.arange(20)[:, None] % 2, 1, (20, 140))
        dataset = from_arrays(features=wide, labels={0: "a", 1: "b"})
    on_card, on_cpu = on_both(dataset, spec)
    np.testing.assert_allclose(on_card.probabilities, on_cpu.probabilities, atol=0.02)


@pytest.mark.parametrize("name", get_args(networks._ModelName))
@pytest.mark.parametrize("dense", [False, True])
def test_every_network(any_card, name, dense):
    # Long enough for the host to ask which runs have stopped.
    model = {"name": name, "epochs": 26 if name == "sgc" else 3, "window": 1}
    spec = {"method": "supervised", "model": model, "runs": 2}
    on_card, on_cpu = on_both(planted_dataset(60, dense=dense), spec)
    tolerance = 0.3 if name in PYG_NETWORKS else 0.01
    np.testing.assert_allclose(on_card.probabilities, on_cpu.probabilities, atol=tolerance)


def test_every_candidate(any_card, tiny_encoder, monkeypatch):
    train = Context.train

    def briefly(context, recipes, *arguments):
        for recipe in recipes:
            recipe.network.spec = recipe.network.spec.model_copy(update={"epochs": 3})
        return train(context, recipes, *arguments)

    monkeypatch.setattr(Context, "train", briefly)
    monkeypatch.setattr("graphlabel.core.methods.auto.workload.Workload.folds", 2)
    on_card, on_cpu = on_both(tables(), {})
    np.testing.assert_allclose(on_card.probabilities, on_cpu.probabilities, atol=0.03)
    of_text = label(ticket_dataset(), {"text_encoder": tiny_encoder}, device="cuda", threads=1)
    assert (of_text.device, of_text.text_encoder.encoded_cells) == ("cuda", 12)

    of_tables = label(database(), {"effort": "fast"}, device="cuda", threads=1)
    of_edges = label(dense_graph(), {"effort": "fast"}, device="cuda", threads=1)
    assert_all_were_fitted(REGISTRY, on_card, of_text, of_tables, of_edges)
    trained = {curve.model for curve in on_card.metrics.curves}
    assert trained == {each.name for each in REGISTRY if issubclass(each, NetworkCandidate)}


def test_every_candidate_for_tags(any_card, tiny_encoder, monkeypatch):
    monkeypatch.setattr(of_tags.linear, "_FEWEST_LABELS_FOR_LOGISTIC", 1)
    on_card, on_cpu = on_both(tagged(tables()), {})
    np.testing.assert_allclose(on_card.probabilities, on_cpu.probabilities, atol=0.03)
    spec = {"text_encoder": tiny_encoder, "effort": "fast"}
    others = [
        label(tagged(each), spec, device="cuda", threads=1)
        for each in (ticket_dataset(), database())
    ]
    assert_all_were_fitted(of_tags.REGISTRY, on_card, *others)


def forgetting_to_upload(monkeypatch):
    monkeypatch.setattr(Ops, "add_bias", lambda _, values, bias: values + torch.ones(bias.shape))


def forgetting_to_download(monkeypatch):
    monkeypatch.setattr(Ops, "add_bias", lambda _, values, bias: values + bias.detach().numpy())


def mixing_in_the_backward_pass(monkeypatch):
    on_host = Ops(torch.device("cpu"))
    monkeypatch.setattr(SparseMatrix, "transpose", lambda m: SparseMatrix(m._source.T, on_host))
    monkeypatch.setattr(on_host, "sparse_tensor", lambda m: Ops.sparse_tensor(on_host, m.tocsr()))


def mixing_in_a_fold(monkeypatch):
    def loss(upload, rows, *others):
        return learning.logistic_loss(upload, rows, *others)[0], upload(rows) * torch.tensor(rows)

    monkeypatch.setitem(card.FORMS, "logistic_loss", loss)


@pytest.mark.parametrize(
    ("plant", "method"),
    [
        (forgetting_to_upload, "supervised"),
        (forgetting_to_download, "supervised"),
        (mixing_in_the_backward_pass, "supervised"),
        (mixing_in_a_fold, "auto"),
    ],
)
def test_the_pretence_fails_on_a_planted_fault(pretend_card, monkeypatch, plant, method):
    plant(monkeypatch)
    with pytest.raises((RuntimeError, TypeError), match=r"same device|tensor to numpy"):
        label(planted_dataset(60), brief_spec(method), device="cuda")


def test_the_pretence_follows_a_tensor_through_autograd(pretend_card):
    values = ops_for("auto").tensor(np.ones(3, np.float32)).requires_grad_()
    doubled = apply_linear(values, lambda each: 2 * each, lambda each: 2 * each)
    (gradient,) = torch.autograd.grad(doubled.sum(), values)
    assert (doubled.device.type, gradient.device.type) == ("cuda", "cuda")
    assert gradient.cpu().numpy().tolist() == [2, 2, 2]
