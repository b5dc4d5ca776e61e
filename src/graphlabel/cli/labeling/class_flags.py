"""`--class`, `--describe` and `--cost`, as fields of a spec."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphlabel.cli.exit_status import Exit
from graphlabel.cli.operating.startup import fail


def with_class_flags(
    spec: Mapping[str, Any], names: Sequence[str], descriptions: Sequence[str], costs: Sequence[str]
) -> dict[str, Any]:
    """The flags add to the spec's own classes, and win where both name one."""
    bare = _by_class("--class", [_bare_name(name) for name in names])
    described = _by_class("--describe", [_description(text) for text in descriptions])
    fields = {
        "class_descriptions": bare | described,
        "class_costs": _by_class("--cost", [_cost(text) for text in costs]),
    }
    merged = dict(spec)
    for field, by_class in fields.items():
        # Anything but an object is left for the spec's own check to refuse.
        if by_class and isinstance(own := spec.get(field, {}), dict):
            merged[field] = own | by_class
    return merged


def _by_class(flag: str, pairs: Sequence[tuple[str, object]]) -> dict[str, object]:
    by_class: dict[str, object] = {}
    for name, value in pairs:
        if by_class.setdefault(name, value) != value:
            fail(f"{flag} names the class {name!r} twice. Keep one.", Exit.BAD_INPUT)
    return by_class


def _bare_name(text: str) -> tuple[str, str]:
    """`cardArrival` and `card_arrival` are described as the two words that they are."""
    name = text.strip()
    if not name:
        fail("--class needs a name, as in --class billing.", Exit.BAD_INPUT)
    return name, re.sub(r"(?<=[a-z])(?=[A-Z])|[_/-]+", " ", name).strip() or name


def _description(text: str) -> tuple[str, str]:
    name, _, phrase = (part.strip() for part in text.partition("="))
    if not (name and phrase):
        fail(
            f"--describe takes CLASS=PHRASE, as in 'billing=charges and refunds', not {text!r}. "
            "For a name alone, use --class.",
            Exit.BAD_INPUT,
        )
    return name, phrase


def _cost(text: str) -> tuple[str, float]:
    # From the right, since a class may be called "<=50K".
    name, _, number = (part.strip() for part in text.rpartition("="))
    try:
        cost = float(number)
    except ValueError:
        cost = math.nan
    if not (name and 0 < cost < math.inf):
        fail(f"--cost takes CLASS=N with N above 0, as in fraud=5, not {text!r}.", Exit.BAD_INPUT)
    return name, cost
