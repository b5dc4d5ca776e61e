"""Pieces of the errors and warnings that users read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from graphlabel.core.errors import InvalidInputError, Notice


def quote(value: object) -> str:
    """A user's value, short and with its control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def examples(values: Iterable[object], most: int = 5) -> str:
    shown = [quote(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_notice(error: InvalidInputError) -> Notice:
    return Notice(code=error.code, detail=error.detail)


def unreadable(file: str, format_name: str, cause: str) -> InvalidInputError:
    return InvalidInputError(
        "unreadable_file",
        f"{file} cannot be read as {format_name}: {cause}. "
        "Check that the file is whole, or export it again.",
    )


@contextmanager
def library_errors(file: str, format_name: str) -> Iterator[None]:
    """Around a parsing library, which may raise anything at a damaged file."""
    try:
        yield
    except InvalidInputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        printable = "".join(char if char.isprintable() else "?" for char in cause)
        raise unreadable(file, format_name, printable.rstrip(".")) from error
