"""Child processes that log to a file, and the waiting that goes with them."""

import contextlib
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil

from tests.support.requirements import missing

HOST = "127.0.0.1"


def free_port():
    """A port below the ephemeral range, so no client takes it while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(15_000, 32_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            return port


def wait_until(condition, what, timeout=60.0):
    """Poll `condition` and return its first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}.")
        time.sleep(0.05)
    return value


def find_program(name, package, also_in=()):
    folders = [os.environ.get("PATH", ""), *map(str, also_in)]
    return shutil.which(name, path=os.pathsep.join(folders)) or missing(
        f"{name} is not installed. On Debian or Ubuntu: apt-get install {package}"
    )


def is_running(process):
    """Whether a `psutil.Process` still lives. A zombie does not."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A command that can be started, signalled and started again. `with` starts and kills it."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, log_path, **popen_options):
        self.command = [str(word) for word in command]
        self.log_path = Path(log_path)
        self.popen_options = popen_options
        self.popen = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *exception):
        self.kill()

    def is_ready(self):
        return True

    def start(self):
        self.spawn()
        wait_until(self._is_ready_or_raise, f"{self.command} to start (see {self.log_path})", 120)
        return self

    def spawn(self):
        """Start without waiting for readiness."""
        with self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self.popen_options,
            )

    def _is_ready_or_raise(self):
        if not self.alive:
            raise RuntimeError(f"{self.command} exited with {self.popen.returncode}:\n{self.log}")
        return self.is_ready()

    @property
    def pid(self):
        return self.popen.pid

    @property
    def alive(self):
        return self.popen is not None and self.popen.poll() is None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def tree(self):
        """The process and its descendants, as `psutil.Process`."""
        if not self.alive:
            return []
        root = psutil.Process(self.pid)
        return [root, *root.children(recursive=True)]

    def signal_tree(self, number):
        for process in self.tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def freeze(self):
        self.signal_tree(signal.SIGSTOP)

    def resume(self):
        self.signal_tree(signal.SIGCONT)

    def kill(self):
        """kill -9 the process and its descendants."""
        if self.alive:
            self.signal_tree(signal.SIGKILL)
            self.popen.wait()

    def stop(self, timeout=30):
        """Ask the process alone to end, as a supervisor would, and return its exit code."""
        self.popen.send_signal(self.stop_signal)
        return self.popen.wait(timeout)


class Server(Process):
    """A process that is ready once its port on loopback accepts a connection."""

    def __init__(self, command, log_path, port, **popen_options):
        super().__init__(command, log_path, **popen_options)
        self.port = port

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
