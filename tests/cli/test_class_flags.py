import json

import pytest

from graphlabel.cli.labeling.class_flags import with_class_flags
from tests.support.payments import payments_body
from tests.support.texts import DESCRIPTIONS, TEXTS


@pytest.fixture
def label(graphlabel, tmp_path):
    def run(rows, *flags):
        nodes = tmp_path / "nodes.jsonl"
        nodes.write_text("\n".join(map(json.dumps, rows)))
        output = tmp_path / "labels.csv"
        return graphlabel("label", "--nodes", nodes, "--effort", "fast", "-o", output, *flags)

    return run


def test_the_flags_add_to_the_spec():
    spec = {"seed": 1, "class_costs": {"<=50K": 1, "other": 2}}
    assert with_class_flags(spec, ["card_arrival", "sums"], ["sums=1 + 1 = 2"], ["<=50K=2.5"]) == {
        "seed": 1,
        "class_descriptions": {"card_arrival": "card arrival", "sums": "1 + 1 = 2"},
        "class_costs": {"<=50K": 2.5, "other": 2},
    }


def test_text_is_labelled_from_descriptions_alone(label):
    rows = [{"id": f"t{row}", "ticket": text} for row, text in enumerate(TEXTS)]
    done = label(rows, "--describe", f"billing={DESCRIPTIONS['billing']}", "--class", "password")
    assert (done.exit_code, done.stderr.count("Warning:")) == (0, 1), done.stderr
    assert "password" in done.stdout
    assert "Estimated" not in done.stdout


def test_the_summary_sets_a_rare_class_against_the_baseline(label):
    summary = label(payments_body()["nodes"]).stdout
    assert "Always answering the largest class would score about" in summary
    assert summary.count("Estimated average precision") == 1
    assert "Estimated average precision for 'fraud'" in summary


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--describe", "billing"], "use --class"),
        (["--class", " "], "needs a name"),
        (["--cost", "fraud"], "CLASS=N"),
        (["--cost", "fraud=0"], "above 0"),
        (["--cost", "fraud=2", "--cost", "fraud=3"], "twice"),
    ],
)
def test_a_malformed_flag_is_explained(label, flags, advice):
    refused = label([], *flags)
    assert (refused.exit_code, advice in refused.stderr) == (2, True)
