"""The parent's handle on a child process."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from graphlabel.settings import Settings
from graphlabel.store.queue.claims import Claim
from graphlabel.worker.messages import Failed, Message, Purpose, Ready

MODULE = "graphlabel.worker.child"
# Requests come before training, and training before analyses.
_NICENESS = {"train": 5, "analyse": 19}
_KERNEL_COUNTERS = Path("/proc/vmstat")


class ChildProcess:
    """A fresh interpreter, not a fork: CUDA and OpenMP do not survive forking."""

    def __init__(self, purpose: Purpose, settings: Settings) -> None:
        self._pipe, childs_end = multiprocessing.Pipe()
        with childs_end:
            descriptor = childs_end.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", MODULE, purpose, str(descriptor)],
                stdin=subprocess.PIPE,
                pass_fds=[descriptor],
            )
        self.pid = self._process.pid
        self.memory_when_ready = 0
        self.send(settings)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + _NICENESS[purpose])
        # When Linux runs out of memory, it should pick the child and not the API or the database.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def memory(self) -> int:
        """Resident bytes."""
        try:
            return int(psutil.Process(self.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def send(self, message: Settings | Claim) -> None:
        self._oom_kills_before = _oom_kills()
        # If the child is dead, `receive` says so.
        with suppress(OSError):
            self._pipe.send(message)

    def receive(self, seconds: float) -> Message | None:
        try:
            message: Message | None = self._pipe.recv() if self._pipe.poll(seconds) else None
        except (EOFError, OSError):
            self.kill()
            return self._cause_of_death()
        if isinstance(message, Ready):
            self.memory_when_ready = self.memory()
        return message

    def kill(self) -> None:
        with self._process:
            self._process.kill()
        self._pipe.close()

    def _cause_of_death(self) -> Failed:
        status = self._process.returncode
        if status == -signal.SIGKILL and _oom_kills() > self._oom_kills_before:
            # Something else on the machine may have taken the memory, and be gone next time.
            return Failed(
                "out_of_memory",
                "The system ran out of memory and killed the training process. "
                "Ask for fewer runs or a smaller model, or give the worker more memory.",
                worth_retrying=True,
            )
        return Failed(
            "worker_crashed",
            f"The training process died with exit status {status}.",
            worth_retrying=True,
        )


def _oom_kills() -> int:
    """The processes that Linux has killed for want of memory, the machine's or a container's."""
    with suppress(OSError):
        if counter := re.search(r"^oom_kill (\d+)", _KERNEL_COUNTERS.read_text(), re.MULTILINE):
            return int(counter[1])
    return 0
