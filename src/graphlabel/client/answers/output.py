"""Files of rows, which appear whole or not at all."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, get_args

from graphlabel.core.errors import InvalidInputError

FileFormat = Literal["csv", "jsonl", "parquet", "xlsx"]
# A Path keeps only one of the two slashes.
_DATABASE_URL = re.compile(r"\s*[\w+:]{2,}:/")


def format_of(path: str | os.PathLike[str]) -> FileFormat:
    extension = Path(path).suffix.lower()
    formats: tuple[FileFormat, ...] = get_args(FileFormat)
    for file_format in formats:
        if extension == f".{file_format}":
            return file_format
    raise InvalidInputError(
        "unknown_format",
        f"The name {os.fspath(path)!r} must end in .csv, .jsonl, .parquet or .xlsx.",
    )


def check_not_url(path: str | os.PathLike[str]) -> None:
    """Before an error quotes it as a file's name, with any password that it holds."""
    if _DATABASE_URL.match(os.fspath(path)) and not os.path.lexists(path):
        raise InvalidInputError(
            "invalid_input",
            "A URL was given in place of a file. A database's goes in --database or `database=`.",
        )


def check_writable(path: str | os.PathLike[str]) -> None:
    check_not_url(path)
    format_of(path)
    target = _target(path)
    if target.is_dir():
        problem = "is a folder"
    elif not target.parent.is_dir():
        problem = "is in a folder that does not exist"
    elif not os.access(target.parent, os.W_OK):
        problem = "is in a folder that you may not write to"
    else:
        return
    raise InvalidInputError("cannot_write", f"{os.fspath(path)!r} {problem}. Choose another name.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends well."""
    check_writable(path)
    target = _target(path)
    draft = target.with_name(f".graphlabel-{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _target(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
