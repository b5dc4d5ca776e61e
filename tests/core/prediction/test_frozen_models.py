"""A failure here means that the models which users have stored now answer differently."""

import json
from pathlib import Path

import numpy as np
import pytest

from graphlabel.core.methods.auto.candidates import REGISTRY
from graphlabel.core.methods.tags import candidates as of_tags
from graphlabel.core.prediction.restored import SAVED_METHODS
from graphlabel.core.saved.model import FORMAT_VERSION
from tests.support import frozen_models

CASES = {
    f"{path.name}-{number}": case
    for path in sorted(Path(__file__).with_name("frozen").iterdir())
    for number, case in enumerate(frozen_models.read(path))
}


@pytest.mark.parametrize("name", CASES)
def test_a_stored_model_gives_the_answers_that_it_always_gave(name):
    case = CASES[name]
    expected = pytest.approx(np.array(case["probabilities"]), abs=1e-4)
    assert frozen_models.probabilities(case) == expected, case["spec"]


@pytest.mark.parametrize("name", [name for name in CASES if "separator" in CASES[name]["graph"]])
def test_a_stored_model_of_tags_gives_the_lists_that_it_always_gave(name):
    _, new, predictor = frozen_models.restore(case := CASES[name])
    answers = predictor.predict(new, novelty=False)
    assert answers.labels == case["labels"]
    assert answers.confidence == pytest.approx(case["confidence"], abs=1e-3)


def test_todays_format_has_a_frozen_model_of_every_kind():
    configs = [case["config"] for case in CASES.values()]
    stored = json.dumps([each for each in configs if each["format_version"] == FORMAT_VERSION])
    forms = {candidate.saved_form for candidate in (*REGISTRY, *of_tags.REGISTRY)}
    # That one would need a frozen text encoder too.
    for record in {*SAVED_METHODS, *forms} - {of_tags.words.SavedMeanings}:
        assert f'"kind": "{record.model_fields["kind"].default}"' in stored
