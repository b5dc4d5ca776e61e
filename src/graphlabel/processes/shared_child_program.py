"""The program of a `SharedChild`: it calls each function that it is sent in a thread."""

import pickle
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from graphlabel.processes import Channel, loading_for_good

# The parent decides how many calls overlap.
_MOST_THREADS = 256


def main(parent: Channel, preload: str) -> None:
    with loading_for_good():
        import_module(preload)
    sending = threading.Lock()

    def answer(number: int, call: bytes) -> None:
        outcome = _outcome(call)
        with sending:
            parent.send((number, outcome))

    threads = ThreadPoolExecutor(_MOST_THREADS)
    while True:
        threads.submit(answer, *parent.receive())


def _outcome(call: bytes) -> bytes:
    """Pickled here, so that a value that cannot cross fails its own call and no other."""
    try:
        return pickle.dumps((pickle.loads(call)(), None), pickle.HIGHEST_PROTOCOL)
    except BaseException as error:
        # An exception leaves its traceback behind when it crosses to the other process.
        trace = traceback.format_exc()
        error.add_note(trace)
        try:
            return pickle.dumps((None, error))
        except Exception:
            return pickle.dumps((None, RuntimeError(trace)))
