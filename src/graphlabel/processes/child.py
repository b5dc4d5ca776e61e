"""The parent's handle on a child process."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from graphlabel.processes.channel import Channel

_LAUNCHER = "graphlabel.processes.launcher"
_KERNEL_COUNTERS = Path("/proc/vmstat")


class ChildDiedError(Exception):
    def __init__(self, status: int, out_of_memory: bool) -> None:
        super().__init__(status, out_of_memory)
        self.status = status
        self.out_of_memory = out_of_memory
        """Whether it seems that the system killed it for want of memory."""


class ChildProcess:
    """Runs `main(parent, *arguments)` of the file `program`, and never outlives this process.

    It is a fresh interpreter, not a fork: CUDA and OpenMP do not survive forking. `niceness` is
    added to this process's own. What a `quiet` child prints is dropped. `with` kills it at the end.
    """

    def __init__(
        self, program: Path, *arguments: str, niceness: int = 0, quiet: bool = False
    ) -> None:
        self._oom_kills_before = _oom_kills()
        output = subprocess.DEVNULL if quiet else None
        parents_end, childs_end = socket.socketpair()
        with parents_end, childs_end:
            descriptor = childs_end.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", _LAUNCHER, str(descriptor), program, *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[descriptor],
            )
            self._channel = Channel(parents_end.detach())
        self.pid = self._process.pid
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + niceness)
        # When Linux runs out of memory, it should pick the child and not the API or the database.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def memory(self) -> int:
        """Resident bytes."""
        try:
            return int(psutil.Process(self.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def send(self, message: object) -> None:
        self._oom_kills_before = _oom_kills()
        # If the child is dead, `receive` says so.
        with suppress(OSError):
            self._channel.send(message)

    def receive(self, seconds: float) -> Any:
        """The next message, or None if none comes in time. Raises ChildDiedError."""
        try:
            return self._channel.receive() if self._channel.has_message(seconds) else None
        except (EOFError, OSError):
            self.kill()
        status = self._process.returncode
        was_picked = status == -signal.SIGKILL and _oom_kills() > self._oom_kills_before
        raise ChildDiedError(status, out_of_memory=was_picked)

    def interrupt(self) -> None:
        """Kill it while another thread is in `receive`, which then tidies up."""
        self._process.kill()

    def kill(self) -> None:
        """Returns once it is gone. Killing a dead child does no harm."""
        with self._process:
            self._process.kill()
        self._channel.close()


def _oom_kills() -> int:
    """The processes that Linux has killed for want of memory, the machine's or a container's."""
    with suppress(OSError):
        if counter := re.search(r"^oom_kill (\d+)", _KERNEL_COUNTERS.read_text(), re.MULTILINE):
            return int(counter[1])
    return 0
