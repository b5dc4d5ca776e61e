"""A dataset and a job in one request."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import await_job
from graphlabel.api.schemas.datasets import Dataset
from graphlabel.api.schemas.jobs import MAX_INLINE_LABELS, JobWithLabels, job_path
from graphlabel.api.schemas.requests import LabelRequest
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.uploads.bodies import receive_upload
from graphlabel.api.uploads.preparation import DATASET_PARTS, DryRun, read_dataset
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.specs.methods import Spec
from graphlabel.store import JobRecord, NewDataset, Status

router = APIRouter(tags=["Label"])

_PARTS = (*DATASET_PARTS, "spec")


@router.post(
    "/v1/label",
    response_description="The job has ended: see its `status`. In a dry run, the dataset.",
    responses={202: {"model": JobWithLabels, "description": "The job is queued or running."}},
    openapi_extra=request_body(LabelRequest, examples.LABEL, _PARTS),
)
async def label(
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    wait: Wait,
    dry_run: DryRun = False,
) -> JobWithLabels | Dataset:
    """Upload a dataset and label it. If either step is refused, nothing is stored."""
    if dry_run:
        async with receive_upload(request, _PARTS) as received:
            new, spec = await read_dataset(service.parsers, service.limits, received, LabelRequest)
        return Dataset.unsaved(new, await run_in_threadpool(_admitted, service, new, spec))
    job = await await_job(await _submit(request, service, repeat_check), service, wait)
    response.status_code = 200 if job.status.finished else 202
    response.headers["Location"] = job_path(job)
    return await run_in_threadpool(_with_labels, service, job)


async def _submit(request: Request, service: Service, repeat_check: CurrentRepeatCheck) -> str:
    jobs = service.store.jobs
    # A full queue is no reason to refuse a repeat, which only its body can show to be one.
    if repeat_check.key is None:
        await run_in_threadpool(jobs.check_room)
    async with receive_upload(request, _PARTS) as received:
        if earlier := await repeat_check.earlier_id(received.digest):
            return earlier
        new, spec = await read_dataset(service.parsers, service.limits, received, LabelRequest)
    await run_in_threadpool(_admitted, service, new, spec)
    job = await run_in_threadpool(jobs.submit_with_dataset, new, spec, repeat_check.idempotency)
    service.wake()
    return job.id


def _admitted(service: Service, new: NewDataset, spec: Spec) -> DatasetShape:
    shape = new.dataset.shape()
    service.admit(shape, spec, new.dataset.labels.vocabulary())
    return shape


def _with_labels(service: Service, job: JobRecord) -> JobWithLabels:
    inline = job.status is Status.SUCCEEDED and job.nodes <= MAX_INLINE_LABELS
    rows = service.store.results.labels(job).page(MAX_INLINE_LABELS).items if inline else None
    return JobWithLabels.of(job, labels=rows)
