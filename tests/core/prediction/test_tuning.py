"""Tuning a constant changes new models, and leaves stored ones alone."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.data.held_back import hold_back
from graphlabel.core import Predictor, label
from graphlabel.core.features import normalization
from graphlabel.core.features.neighbors import graph
from graphlabel.core.methods.auto import preparation
from graphlabel.core.methods.auto.candidates import label_propagation
from graphlabel.core.methods.auto.inputs.spaces import Geometry
from graphlabel.core.saved import model as saved_model
from graphlabel.core.saved.records import JoiningRules
from tests.support import frozen_models
from tests.support.graphs import planted_dataset

TUNINGS = {
    "hops": (preparation, "GEOMETRY", Geometry(hops=2)),
    "teleport": (preparation, "GEOMETRY", Geometry(teleport=0.5)),
    "convolutions": (preparation, "GEOMETRY", Geometry(convolutions=1)),
    "degree bins": (preparation, "GEOMETRY", Geometry(degree_bins=(0, 2, 4), degree_weight=2)),
    "steps of propagation": (label_propagation, "_STEPS", 2),
    "teleport of propagation": (label_propagation, "_TELEPORT", 0.6),
    "room around new nodes": (saved_model, "JOINING", JoiningRules(most_nodes_of_all=20)),
    "unlike rows": (saved_model, "JOINING", JoiningRules(times_the_farthest_row=0.5)),
    "which views are standardised": (normalization, "is_measured", lambda values: False),
}


@pytest.mark.parametrize("constant", TUNINGS)
def test_a_stored_model_answers_as_before(constant, monkeypatch):
    dataset, new = hold_back(planted_dataset(300, dense=True), np.arange(295, 300))

    def train():
        return label(dataset, {"effort": "fast"}, device="cpu").model

    def answers(model):
        return Predictor(dataset, model).predict(new).probabilities

    stored = train()
    before = answers(stored)
    monkeypatch.setattr(*TUNINGS[constant])
    assert np.array_equal(answers(stored), before)
    assert not np.array_equal(answers(train()), before)


def test_the_released_models_answer_as_before_with_everything_tuned(monkeypatch):
    for tuning in [*TUNINGS.values(), (graph, "_RIGHT_ANGLE", 0.1), (graph, "_LIGHTEST_EDGE", 0.7)]:
        monkeypatch.setattr(*tuning)
    for case in frozen_models.read(Path(__file__).with_name("frozen") / "format_1.json.xz"):
        expected = pytest.approx(np.array(case["probabilities"]), abs=1e-4)
        assert frozen_models.probabilities(case) == expected, case["spec"]
