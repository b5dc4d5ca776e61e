"""Comparing a recorded answer with today's, which may have gained fields."""

import math


def differences(recorded, today, tolerance=0.0, path=""):
    """A line for each recorded value that is missing or has changed."""
    if isinstance(recorded, dict) and isinstance(today, dict):
        for name, value in recorded.items():
            if name in today:
                yield from differences(value, today[name], tolerance, f"{path}.{name}")
            else:
                yield f"{path}.{name} is missing"
    elif isinstance(recorded, list) and isinstance(today, list):
        if len(recorded) != len(today):
            yield f"{path} had {len(recorded)} entries, and has {len(today)}"
        else:
            for index, pair in enumerate(zip(recorded, today, strict=True)):
                yield from differences(*pair, tolerance, f"{path}[{index}]")
    elif not _is_same(recorded, today, tolerance):
        yield f"{path} was {recorded!r}, and is {today!r}"


def _is_same(recorded, today, tolerance):
    if type(recorded) is not type(today):
        return False
    if isinstance(recorded, float):
        return math.isclose(recorded, today, rel_tol=0, abs_tol=tolerance)
    return recorded == today
