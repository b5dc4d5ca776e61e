"""Running stored weights, with no training."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch

from graphlabel.core.arrays import Floats
from graphlabel.core.engine.cpu.threads import using_threads
from graphlabel.core.engine.dropout import NO_DROPOUT
from graphlabel.core.engine.networks.base import Network

T = TypeVar("T")


@torch.no_grad()
def infer(network: Network[Any], weights: Mapping[str, Floats], first_nodes: int) -> Floats:
    """Log-probabilities of [runs, first_nodes, classes]."""
    tensors = {name: network.ops.tensor(values) for name, values in weights.items()}
    logits = network.forward_for(None)(tensors, NO_DROPOUT)[:first_nodes]
    return logits.transpose(0, 1).log_softmax(2).cpu().numpy()


def on_cores(count: int, work: Callable[[], T]) -> T:
    """On a thread of its own, so that the caller's floating-point mode is left alone."""

    def run() -> T:
        with using_threads(count):
            return work()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()
