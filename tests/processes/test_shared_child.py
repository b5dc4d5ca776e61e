import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from graphlabel.core.text.encoder import EncoderUnavailableError
from graphlabel.processes import ChildDiedError, SharedChild
from tests.support.processes import wait_until


@pytest.fixture
def child():
    child = SharedChild("json")
    yield child
    child.stop()


def test_a_call_passes_a_slow_one_and_stopping_ends_both(child, tmp_path):
    started = tmp_path / "started"
    slow_work = f"import time; open({str(started)!r}, 'w').close(); time.sleep(600)"
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(child.call, partial(exec, slow_work))
        wait_until(started.exists, "the slow call")
        first = child.call(os.getpid)
        child.stop()
        assert isinstance(slow.exception(), ChildDiedError)
    assert child.call(os.getpid) != first


def test_errors_cross_and_only_a_crash_replaces_the_child(child):
    first = child.call(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        child.call(partial(int, "x"))
    with pytest.raises(TypeError, match="pickle"):
        child.call(partial(memoryview, b""))
    assert child.call(os.getpid) == first
    with pytest.raises(ChildDiedError):
        child.call(partial(os._exit, 1))
    assert child.call(os.getpid) != first


def test_an_idle_child_ends():
    child = SharedChild("json", idle_seconds=0)
    first = child.call(os.getpid)
    wait_until(lambda: not psutil.pid_exists(first), "the child's end")
    assert child.call(os.getpid) != first


def test_our_errors_keep_their_kind_and_code():
    error = pickle.loads(pickle.dumps(EncoderUnavailableError("It is gone.")))
    assert isinstance(error, EncoderUnavailableError)
    assert (error.code, str(error)) == ("text_encoder_unavailable", "It is gone.")
