"""The program of a `Pool`'s children: it calls the functions that it is sent, one at a time."""

import gc
import traceback
from importlib import import_module

from graphlabel.processes import Channel, loading_for_good


def main(parent: Channel, preload: str) -> None:
    with loading_for_good():
        import_module(preload)
    # A parser makes millions of objects that all live, and each collection would walk them.
    gc.set_threshold(100_000)
    while True:
        _answer_call(parent)
        parent.send("idle")


def _answer_call(parent: Channel) -> None:
    function = parent.receive()
    try:
        parent.send((function(), None))
    except Exception as error:
        # An exception leaves its traceback behind when it crosses to the other process.
        error.add_note(traceback.format_exc())
        parent.send((None, error))
