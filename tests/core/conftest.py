"""The same tests cover CUDA where there is one. Select those with `-k cuda`."""

import pytest


def _ops(form):
    import torch

    from graphlabel.core.engine.devices import ops_for
    from graphlabel.core.engine.ops import Ops

    if form == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no CUDA device.")
    return Ops(torch.device("cpu")) if form == "portable" else ops_for(form)


@pytest.fixture(params=["cpu", "portable", "cuda"])
def ops(request):
    """The compiled operations, and the portable ones on the CPU and on CUDA."""
    return _ops(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return _ops(request.param).device.type


@pytest.fixture
def cuda_ops():
    return _ops("cuda")


@pytest.fixture
def offloading_everything(monkeypatch):
    """Otherwise the work of a test's few rows would stay on the host."""
    from graphlabel.core.engine.gpu import card

    monkeypatch.setattr(card, "WORK_WORTH_SENDING", 1)


@pytest.fixture
def pretend_card(monkeypatch, offloading_everything):
    """Makes "cuda" and "auto" mean a device that is only pretended."""
    from graphlabel.core.text.encoder import _load_once
    from tests.support.pretend_card import PretendCard

    with PretendCard() as pretended:
        pretended.install(monkeypatch)
        yield pretended
    _load_once.cache_clear()


@pytest.fixture(params=["pretend", "cuda"])
def any_card(request, offloading_everything):
    """The device "cuda" works: once as a pretence, and once for real if there is a card."""
    request.getfixturevalue("pretend_card" if request.param == "pretend" else "cuda_ops")
