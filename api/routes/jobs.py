"""Jobs: submit, follow, cancel, delete."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck, spec_fingerprint
from graphlabel.api.conventions.paging import Cursor, Limit
from graphlabel.api.conventions.waiting import Prefer, Wait, waiter
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.schemas.jobs import Job, job_path
from graphlabel.api.schemas.requests import JobRequest
from graphlabel.api.schemas.rows import Page
from graphlabel.api.service import CurrentService, service_of
from graphlabel.api.uploads.bodies import read_json
from graphlabel.core.specs.methods import parse_spec
from graphlabel.store import JobRecord, Status
from graphlabel.store.sql.paging import DEFAULT_LIMIT

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])


async def await_job(job_id: str, service: CurrentService, wait: Wait) -> JobRecord:
    """The job once it has ended, or as it stands when the request will wait no longer."""
    return await wait.until(lambda: service.store.jobs.get(job_id), lambda job: job.status.finished)


AwaitedJob = Annotated[JobRecord, Depends(await_job)]


@router.post("", status_code=202, openapi_extra=request_body(JobRequest, examples.JOB))
async def create_job(
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    wait: Wait,
) -> Job:
    """Queue a job that labels a stored dataset."""
    body = await read_json(request, JobRequest)
    spec = await run_in_threadpool(parse_spec, body.spec)

    def submit() -> str:
        dataset = service.store.datasets.get(body.dataset_id)
        service.admit(dataset.shape, spec, dataset.classes)
        job = service.store.jobs.submit(body.dataset_id, spec, repeat_check.idempotency)
        service.wake()
        return job.id

    earlier = await repeat_check.earlier_id(lambda: body.dataset_id + spec_fingerprint(spec))
    job = await await_job(earlier or await run_in_threadpool(submit), service, wait)
    response.headers["Location"] = job_path(job)
    return Job.of(job)


@router.get("")
def list_jobs(
    service: CurrentService,
    status: Status | None = None,
    dataset_id: str | None = None,
    method: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[Job]:
    """The newest first."""
    page = service.store.jobs.list(
        status=status, dataset_id=dataset_id, method=method, limit=limit, cursor=cursor or None
    )
    return Page(items=[Job.of(each) for each in page.items], next_cursor=page.next_cursor)


@router.get("/{job_id}")
async def get_job(job_id: str, request: Request, prefer: Prefer = None) -> Job:
    """Its status and progress."""
    # Clients poll this route, and resolving its dependencies would be a fifth of its cost.
    service = await service_of(request)
    return Job.of(await await_job(job_id, service, await waiter(request, prefer)))


@router.post("/{job_id}/cancel")
def cancel_job(job_id: str, service: CurrentService) -> Job:
    """Stop a queued or running job. One that has succeeded or failed answers 409."""
    return Job.of(service.store.jobs.cancel(job_id))


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: str, service: CurrentService) -> None:
    """Delete a job that has ended, with its results and its model."""
    service.store.jobs.delete(job_id)
