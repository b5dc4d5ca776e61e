"""For load balancers and monitoring."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import structlog
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field

from graphlabel.api.conventions.deadline import Deadline
from graphlabel.api.errors.problems import HttpError
from graphlabel.api.service import CurrentService
from graphlabel.store import Store

router = APIRouter(tags=["Operations"])
log = structlog.get_logger(__name__)


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    checked: list[str] = Field(description="The dependencies that answered.")


@router.get("/healthz")
@router.head("/healthz", include_in_schema=False)
async def check_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz")
@router.head("/readyz", include_in_schema=False)
async def check_readiness(service: CurrentService) -> Readiness:
    """Every dependency answers. If one does not, the 503 names it."""
    probes = service.probes
    answered = await asyncio.gather(*(_answers(name, probe) for name, probe in probes.items()))
    if down := [name for name, is_up in zip(probes, answered, strict=True) if not is_up]:
        raise HttpError(503, "not_ready", f"Not answering: {', '.join(down)}.")
    return Readiness(checked=list(probes))


@router.get("/metrics", response_class=PlainTextResponse)
def get_prometheus_metrics(request: Request) -> Response:
    """This process's requests, and the whole service's jobs, in Prometheus's text format."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


async def _answers(name: str, probe: Callable[[], object]) -> bool:
    try:
        await Deadline(name).run(probe)
    except Exception as error:
        # A driver's own message can quote a URL with its password.
        log.warning("not ready", dependency=name, error=type(error.__cause__ or error).__name__)
        return False
    return True


@dataclass(eq=False)
class JobCollector(Collector):
    """Reads the database at each scrape, so every API process reports the same figures."""

    store: Store

    def collect(self) -> Iterator[Metric]:
        statistics = self.store.jobs.statistics()
        jobs = GaugeMetricFamily("graphlabel_jobs", "Stored jobs.", labels=["status"])
        for status, count in statistics.by_status.items():
            jobs.add_metric([status], count)
        yield jobs
        yield GaugeMetricFamily(
            "graphlabel_oldest_queued_job_age_seconds",
            "How long the oldest queued job has waited.",
            statistics.oldest_queued_seconds,
        )
        yield GaugeMetricFamily(
            "graphlabel_workers", "Workers that are alive.", self.store.workers.count_alive()
        )
        yield HistogramMetricFamily(
            "graphlabel_job_duration_seconds",
            "How long succeeded jobs ran, deleted ones included.",
            [
                (str(bound).replace("inf", "+Inf"), count)
                for bound, count in statistics.duration_buckets
            ],
            statistics.duration_sum,
        )
