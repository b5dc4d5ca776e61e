"""The way in: a dataset and a spec to a result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from graphlabel.core.admission.checks import check_job
from graphlabel.core.data.conversion import from_arrays
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.task import Task
from graphlabel.core.resources import usable_cores
from graphlabel.core.results.result import Progress, Result, Review
from graphlabel.core.specs.methods import Spec, parse_spec


def label(
    dataset: Dataset,
    spec: Spec | Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Label every node.

    `spec` is a job spec, as the HTTP API takes it. `device` is "cpu", "cuda", "cuda:N", or "auto"
    for CUDA when there is one. `threads` defaults to the cores that this process may use.
    """
    # Imported here because they load torch, which takes seconds.
    from graphlabel.core.engine.devices import ops_for, releasing_memory
    from graphlabel.core.methods.context import Context
    from graphlabel.core.methods.delivery import deliver
    from graphlabel.core.methods.dispatch import run_method

    parsed = parse_spec(spec)
    check_job(dataset.shape(), parsed)
    context = Context(ops_for(device), threads or usable_cores(), progress or (lambda *_: None))
    context.progress("preparing", 0)
    task = Task.of(dataset)
    with releasing_memory(context.ops), threadpool_limits(context.threads):
        outcome = run_method(task, parsed, context)
        context.progress("scoring", 1)
        return deliver(outcome, task, dataset.labels, context.ops.device.type)


def review(
    dataset: Dataset,
    spec: Spec | Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
) -> Review:
    """Suspect labels, and the nodes to label next, for a job whose method does not give them."""
    quick = parse_spec(spec).preparation() | {"method": "auto", "effort": "fast"}
    found = label(dataset, quick, device=device, threads=threads).review
    assert found is not None
    return found


def warm_up(device: str = "auto") -> None:
    """Load torch and the compiled kernels, so that the first job does not wait for them."""
    from graphlabel.core.engine.devices import ops_for

    ops_for(device).prepare()
    ring = np.arange(32)
    dataset = from_arrays(edges=np.c_[ring, np.roll(ring, 1)], labels={0: "a", 16: "b"})
    brief = [{"name": name, "epochs": 1} for name in ("gcn", "arma", "appnp")]
    brief.append({"name": "appnp", "epochs": 1, "hidden": 32})  # As wide as `auto`'s networks.
    spec = {"method": "rank_aggregation", "models": brief, "final_model": brief[0], "runs": 1}
    label(dataset, spec, device=device)
    label(dataset, {"method": "auto", "effort": "fast"}, device=device)
