"""What every child can be relied on for."""

import os
import signal
import socket
import sys
from pathlib import Path

import psutil
import pytest

from graphlabel.processes import ChildDiedError, ChildProcess
from tests.support.processes import Process, is_running, wait_until

# It answers each expression that it is sent with its value.
PROGRAM = """
import ctypes, os, time
from graphlabel.processes import limit_memory_growth

def main(parent, *arguments):
    while True:
        expression = parent.receive()
        try:
            parent.send([eval(expression)])
        except MemoryError:
            parent.send(["no memory"])
"""
PARENT = """
import sys
from graphlabel.processes import ChildProcess
child = ChildProcess(sys.argv[1])
child.send(sys.argv[2])
child.receive(600)
"""


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "program.py"
    path.write_text(PROGRAM)
    return path


def ask(child, expression):
    child.send(expression)
    return child.receive(60)[0]


def test_a_child_gives_way_to_its_parent_and_is_deaf_to_the_groups_signals(program):
    with ChildProcess(program, "one", "two", niceness=3) as child:
        assert ask(child, "arguments") == ("one", "two")
        os.kill(child.pid, signal.SIGINT)
        os.kill(child.pid, signal.SIGTERM)

        assert ask(child, "os.nice(0)") == min(19, os.nice(0) + 3)
        assert Path(f"/proc/{child.pid}/oom_score_adj").read_text() == "1000\n"
        assert child.receive(0.01) is None
    assert not psutil.pid_exists(child.pid)


def test_a_default_timeout_for_sockets_does_not_break_the_channel(program):
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(5)
    try:
        child = ChildProcess(program)
    finally:
        socket.setdefaulttimeout(before)
    with child:
        assert len(ask(child, "bytes(2**23)")) == 2**23


def test_a_busy_child_dies_with_its_parent(program, tmp_path):
    # As a parser stuck in native code does, it holds the interpreter lock all the while.
    work = "(libc := ctypes.PyDLL(None)).write(1, b'busy', 4) and libc.sleep(120)"
    with Process([sys.executable, "-c", PARENT, program, work], tmp_path / "log") as parent:
        wait_until(lambda: "busy" in parent.log, "the child to start")
        [child] = parent.tree()[1:]
        parent.popen.kill()
        wait_until(lambda: not is_running(child), "the child to die")


def test_a_death_is_told_with_its_status(program):
    with ChildProcess(program) as child, pytest.raises(ChildDiedError) as death:
        ask(child, "os._exit(3)")
    assert (death.value.status, death.value.out_of_memory) == (3, False)


def test_a_child_can_bound_its_memory(program):
    with ChildProcess(program) as child:
        ask(child, "limit_memory_growth(2**28)")
        assert ask(child, "len(bytes(2**20))") == 2**20
        assert ask(child, "len(bytes(2**29))") == "no memory"
