"""A job, as the API shows it. It is here because events carry it, and the store writes those."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from graphlabel.core.errors import Notice
from graphlabel.core.results.result import TextEncoding
from graphlabel.core.specs.methods import Spec
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.sql.tables import Status


class Progress(BaseModel):
    stage: str
    fraction: float = Field(description="The share of the job that is done, from 0 to 1.")


class JobError(BaseModel):
    code: str = Field(description="A stable name for the reason that the job failed.")
    detail: str


class Job(BaseModel):
    id: str
    dataset_id: str
    dataset_name: str | None
    status: Status
    spec: Spec = Field(description="With every default filled in. It can be sent again.")
    progress: Progress
    attempt: int = Field(description="How many times a worker has started on it.")
    device: str | None
    text_encoder: TextEncoding | None = Field(
        description="What encoded its text columns, once it has succeeded. Null if nothing did."
    )
    warnings: list[Notice]
    error: JobError | None
    labels_url: str = Field(description="The path of its labels, which exist once it succeeds.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, record: JobRecord, **more: object) -> Self:
        error = {"code": record.error_code, "detail": record.error_detail}
        derived = {
            "progress": {"stage": record.stage, "fraction": record.fraction},
            "error": error if record.error_code else None,
            "labels_url": f"{job_path(record)}/labels",
        }
        return cls.model_validate(dict(record) | derived | more)


def job_path(record: JobRecord) -> str:
    return f"/v1/jobs/{record.id}"
