"""What a worker's child process runs. It outlives jobs, as importing torch takes seconds."""

import time
import traceback

import pyarrow as pa

from graphlabel import core
from graphlabel.core.errors import GraphLabelError, Notice
from graphlabel.core.resources import usable_cores
from graphlabel.core.text.encoder import memory_of_loaded_encoders
from graphlabel.processes import Channel, loading_for_good
from graphlabel.settings import Settings
from graphlabel.store import NotFoundError, Store, UnavailableError
from graphlabel.worker.messages import (
    Failed,
    GaveWay,
    Holding,
    Obstructed,
    Progressed,
    Ready,
    Saved,
)
from graphlabel.worker.work import NeededElsewhereError, Work

_REPORT_SECONDS = 0.1


class _Reporter:
    """Training reports every epoch. The parent hears of each new stage, and ten times a second."""

    def __init__(self, parent: Channel) -> None:
        self._parent = parent
        self._stage = ""
        self._quiet_until = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if stage != self._stage or time.monotonic() >= self._quiet_until:
            self._stage, self._quiet_until = stage, time.monotonic() + _REPORT_SECONDS
            self._parent.send(Progressed(stage, float(fraction)))

    def obstructed(self, error: GraphLabelError | None) -> None:
        cause = None if error is None else Notice(code=error.code, detail=error.detail)
        self._parent.send(Obstructed(cause))


def main(parent: Channel, purpose: str) -> None:
    settings: Settings = parent.receive()
    try:
        with loading_for_good():
            threads = max(1, usable_cores() // settings.concurrency)
            report = _Reporter(parent)
            work = Work(Store(settings), settings, threads, report, report.obstructed)
            gpu_memory = _warm_up(settings.device) if purpose == "train" else 0
    except Exception as error:
        parent.send(as_failure(error))
        return
    parent.send(Ready(gpu_memory))
    while True:
        claim = parent.receive()
        try:
            outcome: Saved | GaveWay | Failed = Saved(work.perform(claim))
        except NeededElsewhereError:
            outcome = GaveWay()
        except Exception as error:
            outcome = as_failure(error)
        parent.send(Holding(memory_of_loaded_encoders()))
        parent.send(outcome)


def _warm_up(device: str) -> int:
    """Returns the bytes of the device, if it is a GPU."""
    from graphlabel.core.engine.devices import device_memory

    core.warm_up(device)
    # Where pandas is installed, Arrow's first array imports it, which takes half a second.
    pa.array([0])
    return device_memory(device) or 0


def as_failure(error: Exception) -> Failed:
    if isinstance(error, GraphLabelError):
        # Another worker may reach what this one cannot.
        return Failed(error.code, error.detail, isinstance(error, UnavailableError | NotFoundError))
    if isinstance(error, MemoryError):
        return Failed("out_of_memory", "The worker ran out of memory. Ask for fewer runs.")
    return Failed(
        "internal_error",
        f"An unexpected {type(error).__name__} was raised. The worker's log has the details.",
        worth_retrying=True,
        traceback="".join(traceback.format_exception(error)),
    )
