"""Large arrays that are made early and read late wait in temporary files, and not in memory."""

import tempfile
import weakref
from contextlib import ExitStack, suppress

import numpy as np

from graphlabel.core.arrays import Floats

BYTES_WORTH_A_FILE = 32 * 2**20


class Shelved:
    """An array that stays in memory if it is small, or if `TMPDIR` has no room for it."""

    def __init__(self, array: Floats) -> None:
        self._array: Floats | None = array
        if array.nbytes < BYTES_WORTH_A_FILE:
            return
        with suppress(OSError), ExitStack() as opened:
            self._file = opened.enter_context(tempfile.TemporaryFile())
            np.save(self._file, array)
            self._file.flush()
            weakref.finalize(self, opened.pop_all().close)
            self._array = None

    def read(self) -> Floats:
        if self._array is not None:
            return self._array
        self._file.seek(0)
        array: Floats = np.load(self._file)
        return array
