"""Figures about all jobs, for monitoring."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from sqlalchemy import Connection, func, select, update

from graphlabel.store.sql.tables import Status, job_durations, jobs
from graphlabel.store.sql.types import now

DURATION_BOUNDS = (1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, math.inf)
"""Of the rows of `job_durations`, so a change needs a migration."""


@dataclass(frozen=True)
class JobStatistics:
    by_status: dict[Status, int]
    oldest_queued_seconds: float
    duration_buckets: list[tuple[float, int]]
    """For each bound in seconds, the jobs that ever succeeded and ran for no longer."""
    duration_sum: float


def count_duration(connection: Connection, seconds: float) -> None:
    totals = job_durations.c
    its_bucket = update(job_durations).where(totals.bucket == bisect_left(DURATION_BOUNDS, seconds))
    connection.execute(its_bucket.values(jobs=totals.jobs + 1, seconds=totals.seconds + seconds))


def read_statistics(connection: Connection) -> JobStatistics:
    by_status = select(jobs.c.status, func.count()).group_by(jobs.c.status)
    waiting = select(func.min(jobs.c.created_at), now()).where(jobs.c.status == Status.QUEUED)
    counts = {status: count for status, count in connection.execute(by_status)}  # noqa: C416
    oldest, present = connection.execute(waiting).one()
    buckets = connection.execute(select(job_durations).order_by(job_durations.c.bucket)).all()
    return JobStatistics(
        {status: counts.get(status, 0) for status in Status},
        (present - (oldest or present)).total_seconds(),
        list(zip(DURATION_BOUNDS, accumulate(each.jobs for each in buckets), strict=True)),
        sum(each.seconds for each in buckets),
    )
