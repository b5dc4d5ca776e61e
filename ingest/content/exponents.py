"""Ids that a program took for numbers: which can be spelled out again, and which lost digits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphlabel.core.arrays import Bools
from graphlabel.ingest.content.cells import CodedCells, matches
from graphlabel.ingest.content.tables import Column, to_mask

WITH_EXPONENT = r"^-?(?P<first>\d)(?:[.,](?P<rest>\d+))?(?P<mark>[eE])\+(?P<power>\d\d\d?)$"
_ADVICE = (
    "so different ids may have become one. Export the ids again from their source, as text or "
    "whole numbers. In a spreadsheet, import their column as text."
)


def refuse_rounded_floats(column: Column) -> None:
    if pa.types.is_floating(column.cells.type):
        exact = 2.0 ** (24 if pa.types.is_float32(column.cells.type) else 53)
        column.refuse(
            to_mask(pc.greater_equal(pc.abs(column.cells), exact)),
            "rounded_ids",
            f"the id {{}} is a floating-point number too large to be exact, {_ADVICE}",
        )


def spelled_out(ids: CodedCells, column: Column) -> CodedCells:
    """R's `1e+05` as 100000. A spreadsheet's `1.29403E+18` is refused."""
    if not pc.any(pc.match_substring(ids.distinct, "+")).as_py():
        return ids
    has_exponent = matches(ids.distinct, WITH_EXPONENT)
    texts = ids.distinct.filter(has_exponent)
    numbers = np.asarray(pc.replace_substring(texts, ",", ".").cast(pa.float64()))
    is_rounded = np.zeros(len(has_exponent), bool)
    is_rounded[has_exponent] = ~_are_exact(texts, numbers)
    column.refuse(
        is_rounded[ids.codes],
        "rounded_ids",
        f"the id {{}} is a long number that was rounded when the file was saved, {_ADVICE}",
    )
    # Among names, it is a name too.
    if not (has_exponent | matches(ids.distinct, r"^-?\d*$")).all() or (numbers % 1).any():
        return ids
    digits = pa.array(numbers.astype(np.int64)).cast(pa.string())
    return ids.recoded(pc.replace_with_mask(ids.distinct, pa.array(has_exponent), digits))


def _are_exact(texts: pa.Array, numbers: np.ndarray) -> Bools:
    parts = pc.extract_regex(texts, WITH_EXPONENT)
    decimals = np.asarray(pc.binary_length(pc.struct_field(parts, "rest")))
    power = np.asarray(pc.struct_field(parts, "power").cast(pa.int64()))
    # R keeps 15 digits and writes an exponent only where that is shorter. Excel keeps 11.
    is_shorter = np.asarray(pc.binary_length(texts)) <= power
    most_digits = np.where(to_mask(pc.equal(pc.struct_field(parts, "mark"), "e")), 15, 11)
    has_every_digit = (decimals >= power) | (is_shorter & (power < most_digits))
    is_exact: Bools = has_every_digit & (np.abs(numbers) < 2.0**53)
    return is_exact
