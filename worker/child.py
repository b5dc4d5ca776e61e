"""The child process. It outlives jobs, as importing torch takes seconds, but not its parent."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

import pyarrow as pa

from graphlabel import core
from graphlabel.core.errors import GraphLabelError
from graphlabel.core.resources import usable_cores
from graphlabel.settings import Settings
from graphlabel.store import NotFoundError, Store, UnavailableError
from graphlabel.worker.messages import Failed, Progressed, Ready, Saved
from graphlabel.worker.work import Work

_REPORT_SECONDS = 0.1


class _Reporter:
    """Training reports every epoch. The parent hears of each new stage, and ten times a second."""

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._stage = ""
        self._quiet_until = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if stage != self._stage or time.monotonic() >= self._quiet_until:
            self._stage, self._quiet_until = stage, time.monotonic() + _REPORT_SECONDS
            self._parent.send(Progressed(stage, float(fraction)))


def serve(parent: Connection, purpose: str) -> None:
    settings: Settings = parent.recv()
    # What loads now stays for good, so looking for garbage in it only delays the first job.
    gc.disable()
    try:
        threads = max(1, usable_cores() // settings.concurrency)
        work = Work(Store(settings), settings.device, threads, _Reporter(parent))
        if purpose == "train":
            core.warm_up(settings.device)
            # Where pandas is installed, Arrow's first array imports it, which takes half a second.
            pa.array([0])
    except Exception as error:
        parent.send(describe(error))
        return
    gc.freeze()
    gc.enable()
    parent.send(Ready())
    while True:
        claim = parent.recv()
        try:
            parent.send(Saved(work.perform(claim)))
        except Exception as error:
            parent.send(describe(error))


def describe(error: Exception) -> Failed:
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


def _exit_with_parent() -> None:
    """The parent never writes to standard input, which closes however the parent dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    # Ctrl-C and service managers signal the whole group, but the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    purpose, descriptor = sys.argv[1:]
    try:
        serve(Connection(int(descriptor)), purpose)
    except (EOFError, ConnectionError):
        sys.exit(1)


if __name__ == "__main__":
    main()
