"""Stored files, in a folder or on S3. Each is written once, under a name never used again."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO, Any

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
        protocol = fsspec.utils.get_protocol(url)
        self._is_local = protocol == "file"
        self._outages: tuple[type[Exception], ...] = (OSError,)
        if self._is_local:
            self._fs = LocalFileSystem(auto_mkdir=True)
        # Keys in the URL would be taken for the bucket's name, and quoted in errors.
        elif re.fullmatch(r"s3://[\w.-]+(/.*)?", url):
            self._fs, self._outages = _connect_to_s3()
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
        with self._faults_explained(), self._fs.open(self._locate(path), "wb") as file:
            yield file
            if self._is_local:
                # The database is about to promise that this file exists.
                file.flush()
                os.fsync(file.fileno())

    def rename(self, path: str, new_path: str) -> None:
        """A reader of `new_path` sees all of the file or none of it."""
        with self._faults_explained():
            self._fs.mv(self._locate(path), self._locate(new_path))

    def names_in(self, folder: str) -> list[str]:
        with self._faults_explained(), suppress(FileNotFoundError):
            return [PurePosixPath(path).name for path in self._fs.ls(self._locate(folder), False)]
        return []

    def remove(self, folder: str) -> None:
        with self._faults_explained(), suppress(FileNotFoundError):
            self._fs.rm(self._locate(folder), recursive=True)

    def check(self) -> None:
        """Raise unless a file can be written."""
        probe = self._locate(f"probe-{uuid.uuid4().hex}")
        with self._faults_explained():
            try:
                self._fs.pipe_file(probe, b"?")
            finally:
                with suppress(FileNotFoundError):
                    self._fs.rm_file(probe)

    def _locate(self, path: str) -> str:
        return f"{self._root}/{path}"

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        try:
            yield
        except self._outages as error:
            raise _explain(error) from error


def _explain(error: Exception) -> GraphLabelError:
    if is_out_of_room(error):
        return storage_full("file storage")
    return UnavailableError(
        "storage_unavailable", "The file storage cannot be used. Try again shortly."
    )


def _connect_to_s3() -> tuple[Any, tuple[type[Exception], ...]]:
    try:
        from botocore.exceptions import BotoCoreError, ClientError
        from s3fs import S3FileSystem
    except ImportError:
        raise SetupError(
            "missing_dependency", "Storage on S3 needs an extra: pip install 'graphlabel[s3]'."
        ) from None
    filesystem = S3FileSystem(
        # Other machines write to the bucket too.
        use_listings_cache=False,
        skip_instance_cache=True,
        config_kwargs={"connect_timeout": 3, "retries": {"total_max_attempts": 1}},
    )
    filesystem.retries = 3
    return filesystem, (OSError, BotoCoreError, ClientError)
