"""The nodes to label next, each leased to one reviewer."""

from typing import cast

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.projects.common import CurrentProject, added_answers, project_router
from graphlabel.api.schemas.projects import QueueRequest, Released, ReleaseRequest
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import read_optional_json
from graphlabel.store.projects.leases import QueueItem

router = project_router()

# A larger model takes seconds to open. Until it has answered for new nodes, others go first.
_MOST_NODES_WORTH_WAITING_FOR = 50_000


class LeasedNodes(BaseModel):
    items: list[QueueItem] = Field(description="Fewer than `count` only if no more are free.")
    reviewer: str
    job_id: str | None = Field(description="The job that chose them and gave the answers.")


@router.post("/queue", openapi_extra=request_body(QueueRequest, examples.QUEUE))
async def lease_nodes(
    project: CurrentProject, request: Request, service: CurrentService
) -> LeasedNodes:
    """The reviewer's own leases, and then the free nodes that are most worth labelling."""
    body = await read_optional_json(request, QueueRequest)
    patience = None if project.nodes <= _MOST_NODES_WORTH_WAITING_FOR else 0
    added = await added_answers(service, project, patience)
    reviewer = body.reviewer or key_name(request)
    items = await run_in_threadpool(
        service.store.projects.leases.take, project, reviewer, body.count, body.lease_seconds, added
    )
    return LeasedNodes(items=items, reviewer=reviewer, job_id=project.current_job_id)


@router.post("/queue/release", openapi_extra=request_body(ReleaseRequest, examples.RELEASE))
async def release_nodes(
    project: CurrentProject, request: Request, service: CurrentService
) -> Released:
    """Hand leased nodes back unlabelled, so that other reviewers can have them."""
    body = await read_optional_json(request, ReleaseRequest)
    released = await run_in_threadpool(
        service.store.projects.leases.release,
        project,
        body.reviewer or key_name(request),
        cast(list[str] | None, body.node_ids),
        skip=body.skip,
    )
    return Released(released=released)
