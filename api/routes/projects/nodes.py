"""More rows and edges for a project."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.projects.common import CurrentProject, added_answers, project_router
from graphlabel.api.schemas.additions import AddedRows, AdditionBody
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import FILE_PARTS, receive_upload

router = project_router()

_PARTS = (*FILE_PARTS, "reviewer", "options")


@router.post("/nodes", openapi_extra=request_body(AdditionBody, examples.NEW_NODES, _PARTS))
async def add_nodes(
    project: CurrentProject,
    request: Request,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    dry_run: Annotated[bool, Query(description="Check the upload, and store nothing.")] = False,
) -> AddedRows:
    """Add rows, edges, tables and labels, in any form that a dataset takes: all, or none.

    A known id's row is replaced. New nodes have the current model's answer until the next round.
    """
    async with receive_upload(request, _PARTS) as received:
        if not dry_run:
            await repeat_check.earlier_id(received.digest)
        added = await service.intake.add(
            project, received, key_name(request), repeat_check.idempotency, dry_run=dry_run
        )
    if not dry_run:
        service.rounds.labels_came(project, added.labels)
        # The model starts on them now, so that the queue need not wait for it.
        grown = await run_in_threadpool(service.store.projects.reread, project)
        await added_answers(service, grown, patience=0)
    return added
