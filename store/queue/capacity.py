"""What a job needs and what a worker has, so that each job goes to a worker that can hold it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, false, or_

from graphlabel.core.admission.memory import estimate_device_memory, estimate_memory
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import Notice
from graphlabel.core.specs.methods import Spec
from graphlabel.store.sql.tables import jobs


@dataclass(frozen=True)
class Capacity:
    """What a worker gives each of its jobs, in bytes."""

    memory: int
    gpu_memory: int = 0

    def fits(self) -> ColumnElement[bool]:
        """Whether it can run a row of `jobs`. One that is too large for a card runs on the CPU."""
        return (jobs.c.needs_memory <= self.memory) | self.fits_on_gpu()

    def fits_on_gpu(self) -> ColumnElement[bool]:
        if not self.gpu_memory:
            return false()
        on_host = jobs.c.needs_memory_beside_gpu <= self.memory
        return on_host & (jobs.c.needs_gpu_memory <= self.gpu_memory)

    def __str__(self) -> str:
        card = f" beside a GPU of {_gibibytes(self.gpu_memory)}" if self.gpu_memory else ""
        return _gibibytes(self.memory) + card


ANY_JOB = Capacity(memory=2**62)


def needs_of(shape: DatasetShape, spec: Spec) -> dict[str, int]:
    """The values for a new row of `jobs`."""
    estimates = {
        "needs_memory": estimate_memory(shape, spec),
        "needs_memory_beside_gpu": estimate_memory(shape, spec, on_gpu=True),
        "needs_gpu_memory": estimate_device_memory(shape, spec),
    }
    return {name: min(int(size), ANY_JOB.memory) for name, size in estimates.items()}


def fits_any(capacities: Sequence[Capacity]) -> ColumnElement[bool]:
    return or_(false(), *(capacity.fits() for capacity in set(capacities)))


def cannot_be_taken(on_cpu: Capacity, on_gpu: Capacity, alive: Sequence[Capacity]) -> Notice:
    """The warning for a job that needs either of two capacities, which no live worker has."""
    needs = f"This job needs a worker with about {on_cpu} of memory, or {on_gpu}"
    if not alive:
        detail = f"{needs}, and no worker is running. It starts when one does."
        return Notice(code="no_worker", detail=detail)
    largest = sorted(set(alive), key=lambda each: (-each.memory, -each.gpu_memory))[:5]
    return Notice(
        code="no_worker_fits",
        detail=f"{needs}. The running workers have {', '.join(map(str, largest))}. It starts when "
        "a larger one does. Or cancel it, and ask for fewer runs or a lighter method.",
    )


def _gibibytes(size: int) -> str:
    return f"{size / 2**30:,.2f} GiB"
