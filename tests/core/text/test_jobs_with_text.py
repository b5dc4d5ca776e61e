import subprocess
import sys

import pytest

from graphlabel import core
from graphlabel.core.text.choice import DEFAULT_ENCODER
from tests.support.requirements import ROOT
from tests.support.texts import TEXTS, new_tickets, ticket_dataset

FAST = {"effort": "fast"}


def test_auto_encodes_first_and_records_its_encoder(encoder):
    heard = []
    result = core.label(ticket_dataset(), FAST, progress=lambda *report: heard.append(report))
    stages, fractions = zip(*heard, strict=True)
    assert (stages[0], list(fractions), fractions[-1]) == ("encoding", sorted(fractions), 1)
    used = result.text_encoder
    assert (used.model, used.revision) == (DEFAULT_ENCODER, encoder.revision)
    assert result.model.config["text_encoder"] == {"name": used.model, "revision": used.revision}


def test_a_dataset_is_encoded_once():
    dataset = ticket_dataset()
    assert [core.label(dataset, FAST).text_encoder.encoded_cells for _ in "12"] == [len(TEXTS), 0]
    cache = {}
    results = [core.label(ticket_dataset(), FAST, vector_cache=cache) for _ in "12"]
    assert [each.text_encoder.encoded_cells for each in results] == [len(TEXTS), 0]


def test_without_the_encoder_a_job_counts_words_and_warns(tmp_path):
    result = core.label(ticket_dataset(), FAST | {"text_encoder": str(tmp_path / "absent")})
    counted = core.label(ticket_dataset(), FAST | {"text_encoder": "none"})
    assert result.warnings[0].code == "text_encoder_unavailable"
    assert "no such folder" in result.warnings[0].detail
    assert (result.text_encoder, result.warnings[1:]) == (None, counted.warnings)
    assert (result.probabilities == counted.probabilities).all()


def test_a_model_predicts_with_its_own_revision_or_not_at_all(model_folder):
    dataset = ticket_dataset()
    result = core.label(dataset, FAST | {"text_encoder": str(model_folder)})
    prediction = core.Predictor(dataset, result.model).predict(new_tickets(dataset, TEXTS[:2]))
    assert prediction.labels == ["billing", "billing"]
    (model_folder / "sentence_bert_config.json").write_text('{"max_seq_length": 64}')
    with pytest.raises(core.GraphLabelError, match="content has changed") as refusal:
        core.Predictor(dataset, result.model)
    assert refusal.value.code == "text_encoder_unavailable"


JOBS_THAT_NEED_NO_ENCODER = """
import sys
from graphlabel import core
from tests.support.graphs import planted_dataset
from tests.support.texts import ticket_dataset

core.label(planted_dataset(), {"effort": "fast"})
core.label(ticket_dataset(), {"effort": "fast", "text_encoder": "none"})
core.label(ticket_dataset(), {"method": "label_propagation"})
assert not {"transformers", "huggingface_hub"} & set(sys.modules)
"""


def test_other_jobs_do_not_import_its_libraries():
    subprocess.run([sys.executable, "-c", JOBS_THAT_NEED_NO_ENCODER], cwd=ROOT, check=True)
