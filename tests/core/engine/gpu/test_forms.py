"""The torch form of each offloadable function gives what its host form gives."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from graphlabel.core.data.edges import normalize_adjacency
from graphlabel.core.engine.devices import ops_for, run_on
from graphlabel.core.engine.diffusion import Diffusion
from graphlabel.core.engine.gpu import card, search
from graphlabel.core.features.neighbors.search import nearest
from graphlabel.core.features.normalization import unit_rows
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto import scores
from graphlabel.core.methods.auto.candidates.self_trained_ridge import SelfTrainedRidge
from graphlabel.core.methods.auto.inputs import spaces
from graphlabel.core.methods.auto.inputs.features import principal_axes
from graphlabel.core.methods.auto.learners.logistic import _loss
from graphlabel.core.methods.auto.learners.ridge import Examples, ridge
from graphlabel.core.methods.label_propagation import spread_labels
from graphlabel.core.text.encoder import TextEncoder
from tests.support.graphs import awkward_adjacency, random_features
from tests.support.texts import TEXTS

SPARSE = random_features(60, 24, 0.3)
DENSE = SPARSE.toarray()
EXTREME = DENSE * np.float32(10.0) ** np.linspace(-30, 30, 60, dtype=np.float32)[:, None]
MANY_LABELS, FEW_LABELS = (np.where(np.arange(60) < n, np.arange(60) % 3, -1) for n in (40, 9))


def axes(features):
    return principal_axes(features, 5, np.random.default_rng(0))


def fitted(learn, values, targets, *arguments):
    return learn(Examples(values, targets, 3), *arguments)(values)


def loss_and_gradient():
    one_hot, weights = scores.one_hot(np.arange(60) % 3, 3), np.abs(DENSE[:, 0])
    loss, gradient = _loss(DENSE, one_hot, weights, DENSE[:24, :3], DENSE[0, :3])
    return np.append(gradient, loss)


CASES = {
    "product": [
        lambda: product(DENSE.T, DENSE.astype(np.float64)),
        lambda: product(SPARSE.T, np.asfortranarray(DENSE)),
    ],
    "cholesky": [
        lambda values=values, targets=targets: fitted(ridge, values, targets)
        for values in (DENSE, SPARSE)
        for targets in (MANY_LABELS, FEW_LABELS)
    ],
    "logistic_loss": [loss_and_gradient],
    "soft_label_products": [lambda: fitted(SelfTrainedRidge(None).solve, DENSE, FEW_LABELS, DENSE)],
    "leading_axes": [lambda each=each: axes(each) for each in (DENSE, SPARSE, DENSE[:12], DENSE.T)],
    "orthonormal": [lambda: spaces.orthonormal(DENSE.copy())],
    "unit_rows": [lambda: unit_rows(EXTREME), lambda: unit_rows(EXTREME, order=1)],
    "directions_from_center": [
        lambda center=center: np.vstack(spaces.directions_from_center(DENSE, center))
        for center in (None, DENSE[0] / 9)
    ],
    "softmax": [lambda: scores.softmax(100 * DENSE.reshape(2, 30, 24))],
    "standardize": [lambda: scores.standardize(DENSE), lambda: scores.standardize(0 * DENSE)],
    "nearest_points": [lambda: nearest(DENSE[:5], DENSE[5:], 4)[0]],
}


def on_card(work):
    value, warnings = run_on("cuda", lambda ops: work())
    assert not warnings
    return value


@pytest.mark.parametrize("name", card.FORMS)
def test_each_form_is_used_and_gives_the_hosts_values(any_card, name, monkeypatch):
    form, calls = card.FORMS[name], []
    monkeypatch.setitem(card.FORMS, name, lambda *a, **k: calls.append(name) or form(*a, **k))
    for work in CASES[name]:
        calls.clear()
        expected, found = work(), on_card(work)
        assert calls
        np.testing.assert_allclose(found, expected, atol=5e-4, strict=True)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("rows", "count"), [(3, 5), (128, 1), (700, 6)])
def test_neighbours_are_the_hosts_even_among_ties(any_card, storage, rows, count, monkeypatch):
    monkeypatch.setattr(search, "_VALUES_IN_A_BLOCK", 2**19)
    points = storage(np.random.default_rng(0).integers(3, size=(rows, 4)).astype(np.float32))
    for queries in (None, points[:2] * 2):
        found = on_card(lambda queries=queries: nearest(queries, points, count))
        np.testing.assert_array_equal(found, nearest(queries, points, count))


def test_diffusion_is_the_hosts(any_card):
    on = {each: Diffusion(awkward_adjacency(), ops_for(each), 1) for each in ("cuda", "cpu")}
    np.testing.assert_allclose(on["cuda"](DENSE, 10, 0.1), on["cpu"](DENSE, 10, 0.1), atol=1e-5)


def test_labels_spread_as_far_as_on_the_host(any_card):
    def spread():
        matrix = normalize_adjacency(awkward_adjacency(), self_loops=True)
        return spread_labels(matrix, FEW_LABELS.astype(np.int32), 3, lambda done: None)

    np.testing.assert_allclose(on_card(spread), spread(), rtol=1e-9)


def test_sentence_vectors_are_the_hosts(any_card, tiny_encoder):
    found, expected = (
        TextEncoder.load(tiny_encoder, device=device).encode(TEXTS) for device in ("cuda:0", "cpu")
    )
    assert (found * expected).sum(1).min() > 0.999


def test_slight_work_stays_on_the_host(pretend_card, monkeypatch):
    monkeypatch.setattr(card, "WORK_WORTH_SENDING", 10**7)
    on_card(lambda: scores.softmax(DENSE))
    assert "softmax" not in pretend_card.operations
    on_card(lambda: scores.softmax(np.tile(DENSE, (200, 1))))
    assert "softmax" in pretend_card.operations


def test_every_offloadable_function_names_a_form_that_exists():
    sources = Path(card.__file__).parents[2].rglob("*.py")
    marked = re.compile(r'@offloadable\(\s*"(\w+)"')
    assert {name for each in sources for name in marked.findall(each.read_text())} == {*card.FORMS}
