"""What a person needs to check a job's labels, and to choose the next ones to give."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.routes.jobs import AwaitedJob
from graphlabel.api.schemas.rows import (
    EmbeddingRow,
    NodeDetail,
    Pending,
    SuggestionRow,
    SuspectRow,
)
from graphlabel.api.service import CurrentService
from graphlabel.api.serving.neighborhood import describe_node
from graphlabel.store import Rows, Space

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Review"])

_PENDING: dict[int | str, dict[str, Any]] = {
    202: {"model": Pending, "description": "A worker is still computing the rows."}
}


async def _no_probabilities(
    probabilities: Annotated[Literal["false"], Query(include_in_schema=False)] = "false",
) -> None:
    """The first release's client sends this with every download."""


@router.get(
    "/suspects",
    dependencies=[Depends(_no_probabilities)],
    responses=documented_rows(SuspectRow) | _PENDING,
)
async def get_suspects(
    job: AwaitedJob, service: CurrentService, wait: Wait, page_or_file: PageOrFileQuery
) -> Response:
    """Every given label, the most doubtful first."""
    read = service.store.analyses.suspects
    return await _when_computed(
        lambda: read(job), f"suspects-{job.id}", service, wait, page_or_file
    )


@router.get(
    "/suggestions",
    dependencies=[Depends(_no_probabilities)],
    responses=documented_rows(SuggestionRow) | _PENDING,
)
async def get_suggestions(
    job: AwaitedJob, service: CurrentService, wait: Wait, page_or_file: PageOrFileQuery
) -> Response:
    """The unlabelled nodes that are most worth labelling next."""
    read = service.store.analyses.suggestions
    return await _when_computed(
        lambda: read(job), f"suggestions-{job.id}", service, wait, page_or_file
    )


@router.get("/embedding", responses=documented_rows(EmbeddingRow) | _PENDING)
async def get_embedding(
    job: AwaitedJob,
    service: CurrentService,
    wait: Wait,
    page_or_file: PageOrFileQuery,
    space: Annotated[Space, Query(description="The features, or a stage's answers.")] = "output",
) -> Response:
    """The nodes laid out in two dimensions by t-SNE. A large graph is sampled."""
    read, name = service.store.analyses.embedding, f"embedding-{space}-{job.id}"
    return await _when_computed(lambda: read(job, space), name, service, wait, page_or_file)


@router.get("/nodes")
def get_node(
    job: AwaitedJob,
    service: CurrentService,
    node_id: str,
    limit: Annotated[int, Query(ge=0, le=1000, description="The most neighbours to list.")] = 50,
) -> NodeDetail:
    """One node's attributes and labels, and its neighbours' labels."""
    return describe_node(service.store, service.cache, job, node_id, limit)


async def _when_computed(
    read: Callable[[], Rows | None],
    file_name: str,
    service: CurrentService,
    wait: Wait,
    page_or_file: PageOrFileQuery,
) -> Response:
    rows = await run_in_threadpool(read)
    if rows is None:
        service.wake()
        rows = await wait.until(read, lambda rows: rows is not None)
    if rows is None:
        return JSONResponse(Pending().model_dump(), 202, {"Retry-After": "1"})
    return await run_in_threadpool(page_or_file.answer, rows, file_name)
