"""Whether a GPU gives the CPU's answers, and how much sooner, on generated data."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.from_python.conversion import from_arrays
from graphlabel.core.engine.devices import ops_for
from graphlabel.core.entry_points import label
from graphlabel.core.resources import usable_cores
from graphlabel.core.text.encoder import TextEncoder

T = TypeVar("T")

# The devices round differently, which may turn the few answers that are nearly tied.
LEAST_AGREEMENT = 0.98
_LEAST_COSINE = 0.999
_CLASSES, _EDGES_OF_A_NODE = 8, 5
# Too wide for `auto` to grow trees on, which it would do on the host.
_COLUMNS = 104
_FEWEST_NODES = 100
_TEXTS = 256
_WORDS = "my card was charged twice and the parcel never came so please send a refund today"

_BRIEF = [{"name": name, "epochs": 50} for name in ("gcn", "sgc", "arma", "appnp")]
_AGGREGATION = {"method": "rank_aggregation", "models": _BRIEF, "final_model": _BRIEF[-1]}
# Each has a name, a spec, a number of nodes, and whether there are edges.
_JOBS: list[tuple[str, Mapping[str, Any], int, bool]] = [
    ("networks", _AGGREGATION | {"runs": 10}, 3_000, True),
    ("diffusion and ridge", {"effort": "fast"}, 60_000, True),
    ("neighbour search", {"method": "label_propagation"}, 12_000, False),
]


@dataclass(frozen=True)
class Comparison:
    work: str
    agreement: float
    """The share of the labels, or of the sentence vectors, that are the CPU's."""
    cpu_seconds: float
    device_seconds: float
    fault: str | None = None
    """Why the work did not run as it should on the device."""

    @property
    def passed(self) -> bool:
        return self.fault is None and self.agreement >= LEAST_AGREEMENT


def compare_jobs(device: str, scale: float = 1) -> Iterator[Comparison]:
    """Each as soon as it is known. `scale` multiplies the numbers of nodes."""
    ops_for(device)  # So that a device that cannot serve is refused at once.
    for name, spec, usual_nodes, has_edges in _JOBS:
        nodes = max(_FEWEST_NODES, round(scale * usual_nodes))
        dataset, small = _clusters(nodes, has_edges), _clusters(_FEWEST_NODES, has_edges)
        for each in (device, "cpu"):  # Kernels are compiled or loaded when they are first used.
            label(small, spec, device=each)
        found, seconds = _timed(partial(label, dataset, spec, device=device))
        expected, cpu_seconds = _timed(partial(label, dataset, spec, device="cpu"))
        agreement = float(np.mean(found.targets == expected.targets))
        fault = next((each.detail for each in found.warnings if each.code.startswith("gpu_")), None)
        yield Comparison(f"{name}, {nodes:,} nodes", agreement, cpu_seconds, seconds, fault)


def compare_encoder(device: str, name: str) -> Comparison:
    """Raises EncoderUnavailableError if the model is neither on disk nor within reach."""
    random, words = np.random.default_rng(0), _WORDS.split()
    texts = [" ".join(random.choice(words, random.integers(5, 40))) for _ in range(_TEXTS)]
    timed = []
    for each in (str(ops_for(device).device), "cpu"):
        encoder = TextEncoder.load(name, device=each, threads=usable_cores())
        timed.append(_timed(partial(encoder.encode, texts)))
    (found, seconds), (expected, cpu_seconds) = timed
    agreement = float(np.mean((found * expected).sum(1) >= _LEAST_COSINE))
    return Comparison(f"text encoder, {_TEXTS} texts", agreement, cpu_seconds, seconds)


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _clusters(nodes: int, has_edges: bool) -> Dataset:
    """Node i has the class i % 8. Its features and its edges each leave some doubt of that."""
    random, truth = np.random.default_rng(0), np.arange(nodes) % _CLASSES
    centers = 0.3 * random.standard_normal((_CLASSES, _COLUMNS), np.float32)
    sources, targets = random.integers(nodes, size=(2, _EDGES_OF_A_NODE * nodes))
    classmates = (targets - truth[targets] + truth[sources]) % nodes
    targets = np.where(random.random(len(targets)) < 0.6, classmates, targets)
    return from_arrays(
        edges=np.c_[sources, targets] if has_edges else None,
        features=centers[truth] + random.standard_normal((nodes, _COLUMNS), np.float32),
        labels=dict(enumerate(truth[: max(5 * _CLASSES, nodes // 50)].tolist())),
    )
