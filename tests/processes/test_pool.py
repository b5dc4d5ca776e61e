import os
import threading
import time
from functools import partial

import numpy as np
import psutil
import pytest

from graphlabel.processes import AbandonedError, Pool
from tests.support.processes import is_running, wait_until


@pytest.fixture
def call():
    pool = Pool(preload="json", max_idle_bytes=2**27)

    def call(function, *arguments, abandoned=None):
        return pool.call(partial(function, *arguments), abandoned or threading.Event())

    return call


def test_an_error_comes_back_with_its_traceback_and_the_child_is_kept(call):
    child = call(os.getpid)
    with pytest.raises(ValueError, match="Traceback"):
        call(int, "seven")
    assert call(os.getpid) == child != os.getpid()


def test_a_large_result_alone_does_not_retire_a_child(call):
    child = call(os.getpid)
    assert len(call(bytearray, 2**27)) == 2**27
    assert call(os.getpid) == child


def test_a_child_that_died_while_idle_is_replaced(call):
    child = psutil.Process(call(os.getpid))
    child.kill()
    wait_until(lambda: not is_running(child) and child.num_threads() == 1, "the child to die")
    assert call(os.getpid) != child.pid


def test_abandoning_a_call_kills_its_child(call):
    child, abandoned = call(os.getpid), threading.Event()
    threading.Timer(0.05, abandoned.set).start()
    with pytest.raises(AbandonedError):
        call(time.sleep, 600, abandoned=abandoned)
    assert not psutil.pid_exists(child)


def test_large_arrays_cross_in_both_directions_and_can_be_changed(call):
    large = np.arange(2.0**19).reshape(2, -1)
    sent = [large, np.arange(3), large.T, large[:, ::2]]
    for original, copy in zip(sent, call(list, sent), strict=True):
        assert np.array_equal(original, copy)
        assert copy.flags.writeable
