"""Scores across jobs, flat, for dashboards."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import AfterValidator, BeforeValidator

from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.service import CurrentService
from graphlabel.core.results.metrics import SplitName, Stage
from graphlabel.store import MetricRow

router = APIRouter(tags=["Results"])


def _with_plus_sign(time: object) -> object:
    """The `+` of an offset arrives as a space unless the client escaped it."""
    return re.sub(r"(T\S+) (\d\d:?\d\d)$", r"\1+\2", time) if isinstance(time, str) else time


def _in_utc(time: datetime) -> datetime:
    try:
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise ValueError("the year is out of range") from None


Time = Annotated[datetime, BeforeValidator(_with_plus_sign), AfterValidator(_in_utc)]


@router.get("/v1/metrics", responses=documented_rows(MetricRow))
def list_metrics(
    service: CurrentService,
    page_or_file: PageOrFileQuery,
    job_id: str | None = None,
    dataset_id: str | None = None,
    method: str | None = None,
    stage: Stage | None = None,
    split: SplitName | None = None,
    since: Annotated[Time | None, Query(description="Jobs that ended then or later.")] = None,
) -> Response:
    """A row for each stage, model and split of every succeeded job, the oldest first."""
    scores = partial(
        service.store.results.scores,
        job_id=job_id,
        dataset_id=dataset_id,
        method=method,
        stage=stage,
        split=split,
        since=since,
    )
    return page_or_file.answer_pages(scores, MetricRow, "metrics")
