import json

import pytest

from graphlabel.core.text.choice import DEFAULT_ENCODER
from tests.support.texts import tickets_body


@pytest.fixture
def label(graphlabel, tmp_path):
    nodes = tmp_path / "tickets.jsonl"
    rows = (node.pop("attributes") | node for node in tickets_body()["nodes"])
    nodes.write_text("\n".join(map(json.dumps, rows)))
    command = ["label", "--nodes", nodes, "--effort", "fast", "-o", tmp_path / "labels.csv"]
    return lambda *flags, **settings: graphlabel(*command, *flags, **settings)


def test_the_summary_names_the_encoder(label, service):
    named = f"Text encoder: {DEFAULT_ENCODER}, revision "
    assert named in label(text_encoder=DEFAULT_ENCODER).stdout
    assert named in label("--server", service.url, "--text-encoder", DEFAULT_ENCODER).stdout
    assert named not in label("--text-encoder", "none", text_encoder=DEFAULT_ENCODER).stdout


def test_the_settings_hold_without_a_service(label, tmp_path):
    absent = tmp_path / "absent"
    warned = label(text_encoder=absent)
    assert (warned.exit_code, "Word counts alone" in warned.stderr) == (0, True)
    refused = label("--text-encoder", absent)
    assert (refused.exit_code, "GRAPHLABEL_TEXT_ENCODERS" in refused.stderr) == (2, True)
