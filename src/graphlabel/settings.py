"""Settings, each read from the environment variable GRAPHLABEL_ plus its name in capitals."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

ENV_PREFIX = "GRAPHLABEL_"


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _parse_json(value: object) -> object:
    """Done while validating, so that an error names its setting."""
    return json.loads(value) if isinstance(value, str) else value


def _check_hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]+)?", host) for host in hosts):
        raise ValueError("give hosts such as example.org, 10.0.0.7:8080 or [::1], and no URL or *")
    return hosts


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
Seconds = Annotated[float, Field(gt=0, le=1e8)]
Bytes = Annotated[ByteSize, Field(gt=0)]


class Settings(BaseSettings):
    """docs/operations.md describes each one."""

    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("graphlabel-data")
    # A URL may hold a password, so none is ever printed.
    database_url: str | None = Field(None, repr=False)
    broker_url: str | None = Field(None, repr=False)
    storage_url: str | None = Field(None, repr=False)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    allowed_hosts: CommaSeparated = ()
    cors_origins: CommaSeparated = ()
    webhook_hosts: Annotated[CommaSeparated, AfterValidator(_check_hosts)] = ()
    max_upload_bytes: Bytes = ByteSize(4 * 2**30)
    max_predict_bytes: Bytes = ByteSize(32 * 2**20)
    max_json_bytes: Bytes = ByteSize(2**20)
    max_header_bytes: Bytes = ByteSize(128 * 2**10)
    max_wait_seconds: Seconds = 60
    request_timeout_seconds: Seconds = 30 * 60
    upload_concurrency: PositiveInt = 4
    upload_limits: Annotated[dict[str, PositiveInt], NoDecode, BeforeValidator(_parse_json)] = {}
    max_queued_jobs: PositiveInt = 1000
    model_cache_bytes: Bytes = ByteSize(2 * 2**30)

    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    text_encoders: CommaSeparated = ()
    concurrency: PositiveInt = 1
    memory_limit_bytes: Bytes | None = None
    split_nodes: PositiveInt = 20_000
    job_timeout_seconds: Seconds = 6 * 3600
    lease_seconds: Seconds = 30
    sweep_seconds: Seconds = 2
    orphan_seconds: Seconds = 3600

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    @property
    def embedded(self) -> bool:
        """Without a broker, the API's process is also the worker."""
        return self.broker_url is None

    @property
    def names_a_gpu(self) -> bool:
        """What `auto` comes to is known only to a process that has loaded torch."""
        return self.device.startswith("cuda")

    @property
    def offered_text_encoders(self) -> tuple[str, ...]:
        """Those that a job's spec may name."""
        return (self.text_encoder, *self.text_encoders)

    def memory_per_job(self, usable_memory: int) -> int:
        """The bytes that one job may take on a machine that has `usable_memory`."""
        return self.memory_limit_bytes or usable_memory // self.concurrency
