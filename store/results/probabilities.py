"""A job's stored probabilities, as rows."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import pyarrow as pa

from graphlabel.core.arrays import Ints
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.row_sources import CELLS_PER_BATCH, Read, RowSource, in_steps
from graphlabel.store.files.rows import rounded


class StoredProbabilities(RowSource):
    """A column for each class, or for those that are `shown`."""

    def __init__(
        self, folder: Folder, classes: Sequence[str], size: int, shown: Sequence[str] = ()
    ) -> None:
        super().__init__(pa.schema([(name, pa.float64()) for name in shown or classes]), size)
        self._folder = folder
        self._classes = classes
        self._columns = [classes.index(name) for name in shown] if shown else slice(None)

    def only(self, column: str) -> RowSource:
        return StoredProbabilities(self._folder, self._classes, self.size, [column])

    def open(self) -> AbstractContextManager[Read]:
        return nullcontext(self._read)

    def _read(self, positions: Ints) -> pa.RecordBatch:
        parts = [
            self._folder.read_matrix_rows("probabilities", some)[:, self._columns]
            for some in in_steps(positions, CELLS_PER_BATCH // len(self._classes))
        ]
        return pa.record_batch(list(rounded(np.concatenate(parts)).T), schema=self.schema)
