"""Why a job gave a node its label."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.routes.jobs import AwaitedJob
from graphlabel.api.schemas.explanations import Explanation
from graphlabel.api.service import CurrentService
from graphlabel.api.serving.explanation import explain
from graphlabel.api.serving.neighborhood import find_node

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Review"])


@router.get("/explanation")
async def get_explanation(
    job: AwaitedJob,
    service: CurrentService,
    node_id: str,
    limit: Annotated[int, Query(ge=1, le=40, description="The most entries in each list.")] = 5,
    label: Annotated[
        str | None, Query(description="One class or tag to explain, in place of the job's answer.")
    ] = None,
) -> Explanation:
    """The examples, words or columns, neighbours and shared rows behind one node's label."""
    node = await run_in_threadpool(find_node, service.store, job, node_id)
    return await service.models.run(job, explain, node, limit, label)
