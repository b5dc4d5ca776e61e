"""What S3, and the services that imitate it, need beyond s3fs's defaults."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from botocore.exceptions import BotoCoreError, ClientError
from s3fs import S3FileSystem

FAULTS: tuple[type[Exception], ...] = (OSError, BotoCoreError, ClientError)


class Bucket(S3FileSystem):  # type: ignore[misc]
    # botocore repeats requests, those answered with a 5xx included. This repeats a broken read.
    retries = 2

    def __init__(self) -> None:
        super().__init__(
            # Other machines write to the bucket too.
            use_listings_cache=False,
            # Cloudflare R2 refuses an upload whose parts differ in size.
            fixed_upload_size=True,
            config_kwargs={
                "connect_timeout": 3,
                "retries": {"mode": "standard", "total_max_attempts": 4},
            },
        )

    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        """A failed upload leaves neither a short file nor its parts, which are billed."""
        file = self.open(path, "wb")
        try:
            yield file
            file.close()
        except BaseException:
            file.closed = True
            with suppress(*FAULTS):
                file.discard()
            raise

    def remove_all(self, path: str) -> None:
        self.rm(path, recursive=True)
        # s3fs ignores the keys that a bulk delete refuses. One by one, they raise their cause.
        for survivor in self.find(path):
            self.rm_file(survivor)


def refusal_in(error: Exception) -> tuple[int, str] | None:
    """The status and the code with which the server answered, if it did."""
    answer = error if isinstance(error, ClientError) else error.__cause__
    if not isinstance(answer, ClientError):
        return None
    status = answer.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    return status, answer.response.get("Error", {}).get("Code") or str(status)
