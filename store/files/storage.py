"""Stored files, in a folder or on S3. Each is written once, under a name never used again."""

import errno
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from types import ModuleType
from typing import IO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from graphlabel.core.errors import GraphLabelError
from graphlabel.store.errors import (
    NotFoundError,
    SetupError,
    UnavailableError,
    is_out_of_room,
    storage_full,
)


class Files:
    def __init__(self, url: str) -> None:
        self._faults: tuple[type[Exception], ...] = (OSError,)
        self._refusal_in: Callable[[Exception], tuple[int, str] | None] = lambda error: None
        if fsspec.utils.get_protocol(url) == "file":
            self._fs = _Disk(auto_mkdir=True)
        # Keys in the URL would be taken for the bucket's name, and quoted in errors.
        elif re.fullmatch(r"s3://[\w.-]+(/.*)?", url):
            s3 = _import_s3()
            self._fs = s3.Bucket(skip_instance_cache=True)
            self._faults, self._refusal_in = s3.FAULTS, s3.refusal_in
        else:
            raise SetupError(
                "invalid_setting",
                "GRAPHLABEL_STORAGE_URL must be a folder or s3://bucket/prefix. S3's keys go in "
                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
            )
        self._root = self._fs._strip_protocol(url)

    @contextmanager
    def read(self, path: str, *, whole: bool = False) -> Iterator[IO[bytes]]:
        """On S3, reading ahead pays only if the `whole` file is wanted."""
        cache = "readahead" if whole else "none"
        with self._faults_explained():
            try:
                file = self._fs.open(self._locate(path), "rb", cache_type=cache)
            except FileNotFoundError as error:
                raise NotFoundError(
                    "file_not_found",
                    f"The stored file {path} is gone: it was just deleted, or this process has "
                    "another GRAPHLABEL_STORAGE_URL than the one that wrote it.",
                ) from error
            with file:
                yield file

    @contextmanager
    def write(self, path: str) -> Iterator[IO[bytes]]:
        with self._faults_explained(writing=True), self._fs.create(self._locate(path)) as file:
            yield file

    def rename(self, path: str, new_path: str) -> None:
        """A reader of `new_path` sees all of the file or none of it."""
        with self._faults_explained(writing=True):
            self._fs.mv(self._locate(path), self._locate(new_path))

    def names_in(self, folder: str) -> list[str]:
        with self._faults_explained(), suppress(FileNotFoundError):
            return [PurePosixPath(path).name for path in self._fs.ls(self._locate(folder), False)]
        return []

    def remove(self, folder: str) -> None:
        with self._faults_explained(writing=True), suppress(FileNotFoundError):
            self._fs.remove_all(self._locate(folder))

    def check(self) -> None:
        """Raise unless a file can be written."""
        probe = self._locate(f"probe-{uuid.uuid4().hex}")
        with self._faults_explained(writing=True):
            try:
                self._fs.pipe_file(probe, b"?")
            except self._faults as error:
                # A full disk takes the file's name and refuses its content.
                if is_out_of_room(error):
                    with suppress(OSError):
                        self._fs.rm_file(probe)
                raise
            self._fs.rm_file(probe)

    def _locate(self, path: str) -> str:
        return f"{self._root}/{path}"

    @contextmanager
    def _faults_explained(self, *, writing: bool = False) -> Iterator[None]:
        try:
            yield
        except self._faults as error:
            raise self._explain(error, writing) from error

    def _explain(self, error: Exception, writing: bool) -> GraphLabelError:
        """Callers see this, so it names the cause but no path or address."""
        status, code = self._refusal_in(error) or (None, "")
        if is_out_of_room(error) or status == 507 or "Quota" in code:
            return storage_full("file storage")
        number = getattr(error, "errno", None)
        cause = f"S3 answered {code}" if code else os.strerror(number) if number else None
        is_forbidden = number == errno.EROFS or isinstance(error, PermissionError)
        state = "is read-only for the service" if writing and is_forbidden else "cannot be used"
        return UnavailableError(
            "storage_unavailable", f"The file storage {state} ({cause or type(error).__name__})."
        )


class _Disk(LocalFileSystem):  # type: ignore[misc]
    """A folder, with the same two additions as `s3.Bucket`."""

    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        with self.open(path, "wb") as file:
            yield file
            # The database is about to promise that this file exists.
            file.flush()
            os.fsync(file.fileno())

    def remove_all(self, path: str) -> None:
        self.rm(path, recursive=True)


def _import_s3() -> ModuleType:
    try:
        from graphlabel.store.files import s3
    except ImportError:
        raise SetupError(
            "missing_dependency", "Storage on S3 needs an extra: pip install 'graphlabel[s3]'."
        ) from None
    return s3
