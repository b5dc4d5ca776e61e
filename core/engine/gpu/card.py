"""Runs the `offloadable` functions of one job on its GPU."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from graphlabel.core.engine.gpu import algebra, learning, search
from graphlabel.core.engine.gpu.shortage import recover_from
from graphlabel.core.engine.gpu.transfers import Uploader, download
from graphlabel.core.engine.ops import Ops

T = TypeVar("T")

# About a millisecond of one core. Less is done sooner than it is sent.
WORK_WORTH_SENDING = 10**7

# Each takes an uploader, and then the arguments of the function that names it.
FORMS: dict[str, Callable[..., Any]] = {
    form.__name__: form
    for form in (
        algebra.cholesky,
        algebra.directions_from_center,
        algebra.leading_axes,
        algebra.orthonormal,
        algebra.product,
        algebra.unit_rows,
        learning.logistic_loss,
        learning.soft_label_products,
        learning.softmax,
        learning.standardize,
        search.nearest_points,
    )
}


class Card:
    def __init__(self, ops: Ops) -> None:
        self._upload = Uploader(ops)
        self._too_much: dict[object, float] = {}
        # One call at a time needs the least memory, and torch's solvers fail if two threads are
        # the first to use them.
        self._turn = threading.RLock()

    def run(self, call: partial[T], form: str | None, work: float) -> T:
        """On the host if the work is slight, or does not fit the card."""
        if WORK_WORTH_SENDING <= work < self._too_much.get(call.func, math.inf):
            with self._turn:
                try:
                    result: T = download(self._on_device(call, form))
                    return result
                except RuntimeError as error:
                    self._upload.forget()
                    recover_from(error, "some linear algebra ran on the CPU")
                    self._too_much[call.func] = work
        return call()

    def close(self) -> None:
        self._upload.forget()

    def _on_device(self, call: partial[T], form: str | None) -> object:
        if form is not None:
            return FORMS[form](self._upload, *call.args, **call.keywords)
        arguments = [
            self._upload(each) if isinstance(each, np.ndarray | sparse.sparray) else each
            for each in call.args
        ]
        return call.func(*arguments, **call.keywords)
