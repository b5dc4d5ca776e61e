from functools import partial

import pytest
from typer.testing import CliRunner

from graphlabel.cli import app
from graphlabel.core import device_check
from graphlabel.core.engine.ops import SparseMatrix
from tests.support.pretend_card import PretendCard


@pytest.fixture
def check(monkeypatch):
    monkeypatch.setattr("graphlabel.logs.configure_logging", lambda *_, **__: None)
    return lambda *flags: CliRunner().invoke(
        app, ["check-gpu", *flags], env={"GRAPHLABEL_TEXT_ENCODER": "/no/such/model"}
    )


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setitem(device_check._JOBS[0][1], "runs", 1)
    for model in device_check._BRIEF:
        monkeypatch.setitem(model, "epochs", 2)
    monkeypatch.setattr(device_check, "compare_jobs", partial(device_check.compare_jobs, scale=0))
    with PretendCard() as pretended:
        pretended.install(monkeypatch)
        yield


def test_a_sound_card_passes(check, card):
    result = check()
    assert result.exit_code == 0, result.output
    assert "cuda:0 is Pretend" in result.stdout
    assert result.stdout.count("100 nodes") == 3
    assert "There is no such folder. It was not checked." in result.stderr


def test_a_card_that_multiplies_wrongly_fails(check, card, monkeypatch):
    monkeypatch.setattr(device_check, "_JOBS", device_check._JOBS[1:2])
    times = SparseMatrix.times
    monkeypatch.setattr(SparseMatrix, "times", lambda self, values: times(self, values).flip(0))
    result = check()
    assert (result.exit_code, "failed the check" in result.stderr) == (1, True)


@pytest.mark.parametrize(("device", "words"), [("cuda:99", "no device"), ("cpu", "Name the card")])
def test_without_a_card_it_says_so(check, device, words):
    result = check("--device", device)
    assert result.exit_code
    assert words in result.stderr
