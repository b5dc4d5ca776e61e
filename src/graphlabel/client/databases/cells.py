"""A driver's values, as the numbers and texts that a SQLite file can hold."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

Cell = int | float | str | None

_LARGEST_INTEGER = 2**63 - 1
_MOST_KEY_BYTES = 32


def cell(value: Any) -> Cell:
    match value:
        case None | str() | float():
            return value
        case int():
            return int(value) if abs(value) <= _LARGEST_INTEGER else str(value)
        case Decimal():
            if not value.is_finite():
                return None
            return cell(int(value)) if value == value.to_integral_value() else float(value)
        case datetime():
            # One moment is one text, whatever the time zone of the session that reads it.
            return (value.astimezone(UTC) if value.tzinfo else value).isoformat(" ")
        case date():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes() | bytearray() | memoryview():
            return _binary_key(bytes(value))
        case list() | tuple() | dict():
            return json.dumps(value, default=cell, ensure_ascii=False)
        case set() | frozenset():
            return cell(sorted(value))
    return str(value)


def _binary_key(value: bytes) -> str | None:
    """As the service spells those of a SQLite file. Anything longer is not a key, and of no use."""
    if not 0 < len(value) <= _MOST_KEY_BYTES:
        return None
    return str(UUID(bytes=value)) if len(value) == 16 else value.hex()
