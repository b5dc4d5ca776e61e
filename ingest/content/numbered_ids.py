"""Ids that are small whole numbers, as most large graphs' are, looked up without hashing.

A hash table of ten million texts fits no cache, and is many times slower than a plain array.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Ints
from graphlabel.ingest.content.tables import Cells

FEWEST_CELLS = 10_000
_MOST_SLOTS_A_CELL = 4


def as_numbers(text: Cells) -> Ints | None:
    """None unless each would be spelled the same after a trip through int32, as 007 would not."""
    if not pa.types.is_string(text.type) or text.null_count:
        return None
    # The first few settle it for most columns of words.
    if not all(pc.all(pc.ascii_is_decimal(cells)).as_py() for cells in (text[:100], text)):
        return None
    lengths = pc.binary_length(text)
    is_padded = pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))
    if pc.max(lengths).as_py() >= 10 or pc.any(is_padded).as_py():
        return None
    return np.asarray(text.cast(pa.int32()))


def are_compact(*arrays: Ints) -> bool:
    """Whether an array with a slot for every number up to the greatest is worth making."""
    return bool(max(each.max() for each in arrays) < _MOST_SLOTS_A_CELL * sum(map(len, arrays)))


def first_positions(numbers: Ints, greatest: int) -> Ints:
    """Where each of 0 to `greatest` first occurs, or -1."""
    # Unsigned, -1 is greater than any position.
    first = np.full(greatest + 1, -1, np.int32)
    np.minimum.at(first.view(np.uint32), numbers, np.arange(len(numbers), dtype=np.uint32))
    return first


def coded_numbers(numbers: Ints) -> tuple[Ints, Ints]:
    """The distinct numbers as they first appear, and each number's place among those."""
    first = first_positions(numbers, int(numbers.max()))
    distinct = numbers[np.sort(first[first >= 0])]
    return distinct, first_positions(distinct, len(first) - 1)[numbers]
