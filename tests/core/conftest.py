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
