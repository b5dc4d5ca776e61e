"""A job, as the service describes it."""

from pydantic import Field

from graphlabel.api.schemas.rows import LabelRow
from graphlabel.store.queue.shown_job import Job, job_path

__all__ = ["MAX_INLINE_LABELS", "Job", "JobWithLabels", "job_path"]

MAX_INLINE_LABELS = 10_000


class JobWithLabels(Job):
    labels: list[LabelRow] | None = Field(
        description=f"Every row of a succeeded job of up to {MAX_INLINE_LABELS:,} nodes."
    )
