import os
import signal

import pytest

from graphlabel.settings import Settings
from graphlabel.worker.process import WorkProcess


@pytest.mark.parametrize(("oom_kills", "code"), [(7, "worker_crashed"), (8, "out_of_memory")])
def test_a_child_that_the_kernel_killed_ran_out_of_memory(tmp_path, monkeypatch, oom_kills, code):
    # Exhausting the machine's memory is no way to test, so a file stands in for its counters.
    counters = tmp_path / "vmstat"
    monkeypatch.setattr("graphlabel.processes.child._KERNEL_COUNTERS", counters)
    counters.write_text("pgfault 3\noom_kill 7\n")
    child = WorkProcess("analyse", Settings(data_dir=tmp_path))

    counters.write_text(f"pgfault 4\noom_kill {oom_kills}\n")
    os.kill(child.pid, signal.SIGKILL)

    failure = child.receive(60)
    assert (failure.code, failure.worth_retrying) == (code, True)
