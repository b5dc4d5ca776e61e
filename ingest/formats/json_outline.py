"""The limits on a JSON text's shape, checked from its punctuation before any of it is parsed.

A parsed value takes up to a hundred times the memory of its text. This takes a block's worth.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphlabel.core.arrays import Ints
from graphlabel.ingest.schemas.limits import Limits

_BLOCK_BYTES = 1 << 18
_IS_MARK = bytes(byte in b'"[]{},' for byte in range(256))
_STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
_KEY = re.compile(rb'"(\w+)"\s*:\s*$')
_KEY_REACH = 100


class _Marks(NamedTuple):
    """The brackets and commas of one block that stand outside strings."""

    positions: Ints
    characters: NDArray[np.uint8]
    depths: Ints
    """Just after each."""


def check_outline(
    text: bytes, limits: Limits, where: str, list_limits: Mapping[str, str] | None = None
) -> None:
    """`list_limits` names the limit on the length of each list that is a top-level field."""
    limit, commas = None, 0
    for marks in _marks(text):
        limits.check("nesting", int(marks.depths.max(initial=0)), where)
        if not list_limits:
            continue
        in_field = marks.depths == 2
        openings = marks.positions[in_field & (_STEP[marks.characters] > 0)]
        separators = marks.positions[in_field & (marks.characters == ord(","))]
        counts = np.bincount(np.searchsorted(openings, separators), minlength=len(openings) + 1)
        # The first count is of the field that was open when the block began.
        for opening, count in zip([None, *openings.tolist()], counts.tolist(), strict=True):
            if opening is not None:
                limit, commas = list_limits.get(_key_before(text, opening)), 0
            commas += count
            if limit:
                limits.check(limit, commas + 1, where)


def _key_before(text: bytes, position: int) -> str:
    key = _KEY.search(text, max(0, position - _KEY_REACH), position)
    return key[1].decode() if key else ""


def _marks(text: bytes) -> Iterator[_Marks]:
    start = quotes = depth = 0
    while start < len(text):
        block = text[start : start + _BLOCK_BYTES]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
            # An escape that the block cuts in two is passed over whole.
            block += b"_" * block.endswith(b"\\")
        positions = np.flatnonzero(np.frombuffer(block.translate(_IS_MARK), bool))
        characters = np.frombuffer(block, np.uint8)[positions]
        is_quote = characters == ord('"')
        is_quoted = np.logical_xor.accumulate(is_quote) ^ bool(quotes % 2)
        outside = np.flatnonzero(~(is_quoted | is_quote))
        characters = characters[outside]
        depths = np.cumsum(_STEP[characters], dtype=np.int32) + depth
        yield _Marks(positions[outside] + start, characters, depths)
        start, quotes = start + len(block), quotes + int(np.count_nonzero(is_quote))
        depth = int(depths[-1]) if len(depths) else depth
