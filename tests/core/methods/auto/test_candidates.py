"""A candidate is one module and one line in the registry. This module is such a one."""

import json
import subprocess
import sys
from dataclasses import replace
from typing import Literal

import numpy as np
import pytest

from benchmarks.data.held_back import hold_back
from graphlabel.core import InvalidInputError, Predictor, label
from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.methods.auto.candidate import Candidate, Fit, SavedCandidate
from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.saved.records import Array
from graphlabel.core.specs.methods import parse_spec
from tests.support.graphs import planted_dataset

FAST = {"effort": "fast"}
LATE = np.arange(270, 300)


class SavedCentroids(SavedCandidate):
    kind: Literal["centroids"] = "centroids"
    centroids: Array

    def scores(self, vicinity):
        return vicinity.spaces["smoothed"] @ self.centroids.T


class NearestCentroid(Candidate):
    name = "nearest_centroid"
    saved_form = SavedCentroids
    usual_prior = 1e6

    def memory(self, sizes):
        return 2**40

    def fit(self, bench):
        points = bench.spaces["smoothed"]
        centroids = np.array(
            [[points[run == c].mean(0) for c in range(bench.classes)] for run in bench.targets]
        )
        return Fit(points @ centroids.transpose(0, 2, 1), SavedCentroids(centroids=centroids[0]))


@pytest.fixture
def registered():
    REGISTRY.append(NearestCentroid)
    yield
    if NearestCentroid in REGISTRY:
        REGISTRY.remove(NearestCentroid)


def test_a_new_candidate_is_trained_saved_restored_and_used_by_predict(registered):
    dataset, new = hold_back(planted_dataset(300), LATE)
    result = label(dataset, FAST, device="cpu")
    last = result.metrics.candidates[-1]
    assert (last.name, last.weight > 0.99) == ("nearest_centroid", True)

    model = replace(result.model, config=json.loads(json.dumps(result.model.config)))
    answers = Predictor(dataset, model).predict(new).targets
    assert (answers == LATE % 3).mean() > 0.8
    # The answers come from its saved form: with its classes turned round, they turn too.
    array = model.config["method"]["members"][-1]["candidate"]["centroids"]["$array"]
    turned = replace(model, arrays=model.arrays | {array: np.roll(model.arrays[array], 1, 0)})
    assert (Predictor(dataset, turned).predict(new).targets == (answers + 1) % 3).mean() > 0.9


def test_its_memory_counts_when_a_job_is_admitted(registered):
    assert estimate_memory(planted_dataset(300).shape(), parse_spec(FAST)) > 2**40


def test_a_model_with_an_unknown_candidate_asks_for_an_upgrade(registered):
    dataset = planted_dataset(300)
    model = label(dataset, FAST, device="cpu").model
    REGISTRY.remove(NearestCentroid)
    with pytest.raises(InvalidInputError, match="later release"):
        Predictor(dataset, model)


def test_the_registry_loads_without_torch():
    code = "import sys, graphlabel.core.methods.auto.candidates; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_two_candidates_share_a_name_and_no_two_saved_forms_a_kind():
    assert len({candidate.name for candidate in REGISTRY}) == len(REGISTRY)
    forms = {candidate.saved_form for candidate in REGISTRY}
    assert len({form.model_fields["kind"].default for form in forms}) == len(forms)
