"""What every child runs first: it ties its life to its parent's, and then starts its program."""

import fcntl
import importlib.util
import os
import signal
import sys
import threading
from contextlib import suppress
from types import ModuleType

from graphlabel.processes.channel import Channel
from graphlabel.processes.tuning import loading_for_good


def launch(descriptor: str, program_path: str, *arguments: str) -> None:
    # Ctrl-C and service managers signal the whole group, but the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _die_with_parent()
    with loading_for_good():
        program = _load(program_path)
    try:
        program.main(Channel(int(descriptor)), *arguments)
    except (EOFError, ConnectionError):
        sys.exit(1)


def _die_with_parent() -> None:
    """The parent never writes to standard input, which closes however the parent dies."""
    lifeline = sys.stdin.fileno()

    def wait_and_exit() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    # Native code that holds the interpreter lock keeps the thread from running. So the kernel is
    # also asked to send SIGIO, which ends a process on Linux.
    with suppress(OSError):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=wait_and_exit, daemon=True).start()


def _load(path: str) -> ModuleType:
    """By its path, so that a small program need not import the large package that it lies in."""
    spec = importlib.util.spec_from_file_location("program", path)
    assert spec is not None
    assert spec.loader is not None
    program = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(program)
    return program


if __name__ == "__main__":
    launch(*sys.argv[1:])
