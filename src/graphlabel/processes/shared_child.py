"""Function calls in one child process, which keeps what they load."""

import itertools
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

from graphlabel.processes.child import ChildDiedError, ChildProcess

T = TypeVar("T")

_PROGRAM = Path(__file__).with_name("shared_child_program.py")
_TICK_SECONDS = 1


class SharedChild:
    """Safe to share between threads: calls that overlap run in threads of the child.

    The child starts with the first call, and again with the first after it has ended. It imports
    the module `preload`, and ends once it has had nothing to do for `idle_seconds`.
    """

    def __init__(self, preload: str, idle_seconds: float = float("inf"), niceness: int = 0) -> None:
        self._start = partial(ChildProcess, _PROGRAM, preload, niceness=niceness)
        self._idle_seconds = idle_seconds
        self._numbers = itertools.count()
        # Sending waits for the child to read, and answers must be taken meanwhile.
        self._sending = threading.Lock()
        self._lock = threading.Lock()
        self._child: ChildProcess | None = None
        self._waiting: dict[int, Future[bytes]] = {}

    def call(self, function: Callable[[], T]) -> T:
        """Returns or raises what `function` does, or raises ChildDiedError."""
        number, message = next(self._numbers), pickle.dumps(function, pickle.HIGHEST_PROTOCOL)
        answer: Future[bytes] = Future()
        with self._sending:
            with self._lock:
                child = self._running()
                self._waiting[number] = answer
            child.send((number, message))
        result: T
        result, error = pickle.loads(answer.result())
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        """End the child. The calls that it was working on raise ChildDiedError."""
        with self._lock:
            if self._child is not None:
                self._child.interrupt()
                self._child = None

    def _running(self) -> ChildProcess:
        if self._child is None or not self._child.is_alive:
            self._child, self._waiting = self._start(), {}
            arguments = self._child, self._waiting
            threading.Thread(target=self._take_answers, args=arguments, daemon=True).start()
        return self._child

    def _take_answers(self, child: ChildProcess, waiting: dict[int, Future[bytes]]) -> None:
        last_answer = time.monotonic()
        try:
            while True:
                message = child.receive(_TICK_SECONDS)
                with self._lock:
                    if message is not None:
                        number, outcome = message
                        waiting.pop(number).set_result(outcome)
                        last_answer = time.monotonic()
                    elif not waiting and time.monotonic() - last_answer > self._idle_seconds:
                        child.kill()
                        return
        except ChildDiedError as error:
            with self._lock:
                for answer in waiting.values():
                    answer.set_exception(error)
