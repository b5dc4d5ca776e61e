"""A project's rounds of training, and which of them gives its answers."""

from functools import partial

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck, spec_fingerprint
from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import await_job
from graphlabel.api.routes.projects.common import CurrentProject, project_router
from graphlabel.api.schemas.jobs import Job, job_path
from graphlabel.api.schemas.projects import CurrentRequest, RoundRequest
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import read_json, read_optional_json
from graphlabel.core.specs.methods import parse_spec
from graphlabel.store.projects.figures import Round
from graphlabel.store.projects.summary import Project

router = project_router()


@router.post("/rounds", status_code=202, openapi_extra=request_body(RoundRequest, {}))
async def start_round(
    project: CurrentProject,
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    wait: Wait,
) -> Job:
    """Train on all that is stored now. A `spec` replaces the project's for this round alone.

    On success the job becomes current, unless a later round's already is.
    """
    body = await read_optional_json(request, RoundRequest)
    spec = None if body.spec is None else await run_in_threadpool(parse_spec, body.spec)
    job_id = await repeat_check.earlier_id(
        lambda: project.id + (spec_fingerprint(spec) if spec else "")
    )
    job_id = job_id or (await service.rounds.start(project, spec, repeat_check.idempotency)).id
    job = await await_job(job_id, service, wait)
    response.headers["Location"] = job_path(job)
    return Job.of(job)


@router.get("/rounds", responses=documented_rows(Round))
def list_rounds(
    project: CurrentProject, service: CurrentService, page_or_file: PageOrFileQuery
) -> Response:
    """The oldest first. A round's figures stay when its job is deleted."""
    rounds = partial(service.store.projects.rounds.list, project)
    return page_or_file.answer_pages(rounds, Round, f"rounds-{project.name}")


@router.put("/current", openapi_extra=request_body(CurrentRequest, examples.CURRENT))
async def set_current_job(
    project: CurrentProject, request: Request, service: CurrentService
) -> Project:
    """Take the answers from another round that succeeded. Reviewers' labels stay as they are."""
    body, projects = await read_json(request, CurrentRequest), service.store.projects
    await run_in_threadpool(projects.rounds.go_back, project, body.job_id)
    return await run_in_threadpool(projects.describe, project.id)
