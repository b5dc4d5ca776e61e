"""Projects as a whole: create, list, look, change, delete."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck, spec_fingerprint
from graphlabel.api.conventions.paging import Cursor, Limit
from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.projects.common import PREFIX, AwaitedProject, CurrentProject
from graphlabel.api.schemas.projects import ProjectChanges, ProjectRequest, RenameRequest
from graphlabel.api.schemas.rows import Page
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.uploads.bodies import read_json
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Spec, parse_spec
from graphlabel.store import Idempotency
from graphlabel.store.projects.summary import Project
from graphlabel.store.sql.paging import DEFAULT_LIMIT

router = APIRouter(prefix=PREFIX, tags=["Projects"])

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


@router.post("", status_code=201, openapi_extra=request_body(ProjectRequest, examples.PROJECT))
async def create_project(
    request: Request, response: Response, service: CurrentService, repeat_check: CurrentRepeatCheck
) -> Project:
    """Start a project from a dataset, or from a job, which is then its first round."""
    body = await read_json(request, ProjectRequest)
    if not _NAME.fullmatch(body.name):
        raise InvalidInputError(
            "invalid_name",
            "A project's name is its address. Give up to 100 of the characters a-z, A-Z, 0-9, "
            "`.`, `-` and `_`, beginning with a letter or a digit.",
        )
    spec = None if body.spec is None else await run_in_threadpool(parse_spec, body.spec)
    earlier = await repeat_check.earlier_id(
        lambda: body.model_dump_json(exclude={"spec"}) + (spec_fingerprint(spec) if spec else "")
    )
    project_id = earlier or await run_in_threadpool(
        _create, service, body, spec, repeat_check.idempotency
    )
    response.headers["Location"] = f"{PREFIX}/{body.name}"
    return await run_in_threadpool(service.store.projects.describe, project_id)


@router.get("")
def list_projects(
    service: CurrentService,
    job_id: str | None = None,
    dataset_id: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[Project]:
    """The newest first. `job_id` keeps those that have that job as a round."""
    page = service.store.projects.list(
        job_id=job_id, dataset_id=dataset_id, limit=limit, cursor=cursor or None
    )
    return Page(items=page.items, next_cursor=page.next_cursor)


@router.get("/{name}")
def get_project(project: AwaitedProject, service: CurrentService) -> Project:
    return service.store.projects.describe(project.id)


@router.patch("/{name}", openapi_extra=request_body(ProjectChanges, examples.PROJECT_CHANGES))
async def change_project(
    project: CurrentProject, request: Request, service: CurrentService
) -> Project:
    """Change the spec or `retrain_after`, for the rounds to come."""
    body, projects = await read_json(request, ProjectChanges), service.store.projects
    settings = {name: getattr(body, name) for name in body.model_fields_set}
    if "spec" in settings:
        settings["spec"] = service.offered(await run_in_threadpool(parse_spec, body.spec))
    await run_in_threadpool(projects.change, project, **settings)
    return await run_in_threadpool(projects.describe, project.id)


@router.delete("/{name}", status_code=204)
def delete_project(project: CurrentProject, service: CurrentService) -> None:
    """Delete a project with its history of labels. Its datasets and jobs stay."""
    service.store.projects.delete(project)


@router.post("/{name}/renames", openapi_extra=request_body(RenameRequest, examples.RENAME))
async def rename_class(
    project: CurrentProject,
    request: Request,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
) -> Project:
    """Rename a class, or merge it into another. The history keeps each label as it was sent."""
    body, projects = await read_json(request, RenameRequest), service.store.projects
    if body.old == body.new:
        raise InvalidInputError("invalid_request", "`old` and `new` are the same. Change one.")
    service.limits.check("id_bytes", len(body.new.encode()), "`new`")
    if not await repeat_check.earlier_id(body.model_dump_json):
        reviewer = body.reviewer or key_name(request)
        await run_in_threadpool(
            projects.rename_class, project, body.old, body.new, reviewer, repeat_check.idempotency
        )
    return await run_in_threadpool(projects.describe, project.id)


def _create(
    service: Service, body: ProjectRequest, spec: Spec | None, idempotency: Idempotency | None
) -> str:
    store = service.store
    job = None if body.job_id is None else store.jobs.get(body.job_id)
    dataset_id = job.dataset_id if job else body.dataset_id
    if dataset_id is None:
        raise InvalidInputError("invalid_request", "Give a `dataset_id`, or a `job_id`.")
    if body.dataset_id not in (None, dataset_id):
        raise InvalidInputError(
            "invalid_request",
            f"That job ran on the dataset {dataset_id!r}. Give that `dataset_id`, or none.",
        )
    return store.projects.create(
        body.name,
        store.datasets.get(dataset_id),
        service.offered(spec or (job.spec if job else parse_spec(None))),
        retrain_after=body.retrain_after,
        first_round=job,
        idempotency=idempotency,
    ).id
