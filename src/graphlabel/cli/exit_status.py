"""How the commands that label and follow jobs end: one clear line, and a telling exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

import typer

from graphlabel.cli.operating.startup import fail


class Exit(IntEnum):
    """docs/interfaces/cli.md lists these."""

    JOB_FAILED = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    NOT_ALLOWED = 4
    INTERRUPTED = 130


@contextmanager
def explaining_errors() -> Iterator[None]:
    from graphlabel.core.errors import GraphLabelError

    try:
        yield
    except KeyboardInterrupt as interrupt:
        typer.echo(_with_notes("Interrupted.", interrupt), err=True)
        raise typer.Exit(Exit.INTERRUPTED) from None
    except GraphLabelError as error:
        _fail(f"{error.detail} ({error.code})", error)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", error)


def _fail(message: str, error: Exception) -> NoReturn:
    fail(_with_notes(message, error), _status(error))


def _with_notes(message: str, error: BaseException) -> str:
    from graphlabel.client.terminal import printable

    return printable(" ".join([message, *getattr(error, "__notes__", ())]))


def _status(error: Exception) -> Exit:
    from graphlabel.client import ApiError, InvalidInputError, UnreachableError

    match error:
        case ApiError(status=401 | 403) if error.code != "unexpected_answer":
            return Exit.NOT_ALLOWED
        case ApiError(status=status):
            is_ours = status < 500 and status != 429 and error.code != "unexpected_answer"
            return Exit.BAD_INPUT if is_ours else Exit.UNAVAILABLE
        case UnreachableError():
            return Exit.UNAVAILABLE
        case InvalidInputError() | OSError():
            return Exit.BAD_INPUT
    return Exit.JOB_FAILED
