"""Datasets: upload, look, change the labels, delete."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel import ingest
from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.paging import Cursor, Limit
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import form_body, request_body
from graphlabel.api.schemas.datasets import Dataset, Preview, stored_report
from graphlabel.api.schemas.rows import Page
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import ReceivedUpload, receive_upload
from graphlabel.api.uploads.preparation import DATASET_PARTS, DryRun, new_dataset, read_dataset
from graphlabel.core.errors import InvalidInputError
from graphlabel.store import DatasetRecord, NewDataset
from graphlabel.store.datasets.catalog import relabeled_shape
from graphlabel.store.sql.paging import DEFAULT_LIMIT

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

_LABEL_PARTS = ("labels", "name", "options")
_DRY_RUN: dict[int | str, dict[str, Any]] = {200: {"model": Dataset, "description": "A dry run."}}


@router.post(
    "",
    status_code=201,
    responses=_DRY_RUN,
    openapi_extra=request_body(ingest.DatasetBody, examples.DATASET, DATASET_PARTS),
)
async def create_dataset(
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    dry_run: DryRun = False,
) -> Dataset:
    """Store a graph, its features and the labels that you have. A dataset never changes."""
    datasets = service.store.datasets
    async with receive_upload(request, DATASET_PARTS) as received:
        if not dry_run and (earlier := await repeat_check.earlier_id(received.digest)):
            return _created(await run_in_threadpool(datasets.get, earlier), response)
        new, _ = await read_dataset(service.parsers, service.limits, received, ingest.DatasetBody)
    if dry_run:
        response.status_code = 200
        return Dataset.unsaved(new, await run_in_threadpool(new.dataset.shape))
    return _created(
        await run_in_threadpool(datasets.create, new, repeat_check.idempotency), response
    )


@router.post("/preview", openapi_extra=form_body(DATASET_PARTS))
async def preview_dataset(request: Request, service: CurrentService) -> Preview:
    """How files would be read, with every column and examples of its values. Nothing is stored.

    A file that cannot be read has a `problem` and is left out, where a dry run would be refused.
    """
    async with receive_upload(request, DATASET_PARTS) as received:
        if not received.files:
            raise InvalidInputError("empty_dataset", "Send a form, with files in the part `files`.")
        name, options = received.name(), await received.options()
        read = await service.parsers.run(
            parsing.preview_files, received.files, options, service.limits, light=received.is_light
        )
    dataset = None
    if read.ingested:
        new = new_dataset(read.ingested, name)
        dataset = Dataset.unsaved(new, await run_in_threadpool(new.dataset.shape))
    return Preview(
        files=read.files,
        dataset=dataset,
        problem=read.problem,
        tables=read.tables,
        links=read.links,
        target_candidates=read.target_candidates,
        text_encoders=service.text_encoders,
    )


@router.get("")
def list_datasets(
    service: CurrentService, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[Dataset]:
    """The newest first."""
    page = service.store.datasets.list(limit=limit, cursor=cursor or None)
    return Page(items=[Dataset.stored(each) for each in page.items], next_cursor=page.next_cursor)


@router.get("/{dataset_id}")
def get_dataset(dataset_id: str, service: CurrentService) -> Dataset:
    return Dataset.stored(service.store.datasets.get(dataset_id))


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(
    dataset_id: str,
    service: CurrentService,
    cascade: Annotated[bool, Query(description="Delete its succeeded jobs too.")] = False,
) -> None:
    """Refused with 409 while one of its jobs is queued or running, or has results."""
    service.store.datasets.delete(dataset_id, with_jobs=cascade)


@router.post(
    "/{dataset_id}/labels",
    status_code=201,
    responses=_DRY_RUN,
    openapi_extra=request_body(ingest.LabelsBody, examples.LABEL_CHANGES, _LABEL_PARTS),
)
async def change_labels(
    dataset_id: str,
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    dry_run: DryRun = False,
) -> Dataset:
    """Add, correct or remove labels. The result is a new dataset that shares this one's graph.

    Rows merge by id. An empty label removes one, and a row without a split keeps the one it had.
    """
    datasets = service.store.datasets
    async with receive_upload(request, _LABEL_PARTS) as received:
        if not dry_run and (earlier := await repeat_check.earlier_id(received.digest)):
            return _created(await run_in_threadpool(datasets.get, earlier), response)
        parent = await run_in_threadpool(datasets.get, dataset_id)
        new = await _with_changed_labels(service, parent, received)
    if dry_run:
        response.status_code = 200
        return Dataset.unsaved(new, relabeled_shape(parent.shape, new.dataset.labels), parent.id)
    record = await run_in_threadpool(
        datasets.relabel,
        parent,
        new.dataset.labels,
        name=new.name,
        warnings=new.warnings,
        report=new.report,
        idempotency=repeat_check.idempotency,
    )
    return _created(record, response)


async def _with_changed_labels(
    service: Service, parent: DatasetRecord, received: ReceivedUpload
) -> NewDataset:
    if not received.document and len(received.files) != 1:
        raise InvalidInputError("invalid_request", "Send one file, as the part `labels`.")
    name, options = received.name() or parent.name, await received.options()
    graph = await run_in_threadpool(service.cache.graph, parent.id)
    changes = received.document or received.files[0]
    merged = await service.parsers.run(
        parsing.read_label_changes, graph, changes, options, service.limits
    )
    still_true = [each for each in parent.warnings if each.code not in ingest.LABEL_WARNINGS]
    described = Dataset.stored(parent)
    graph_files = [each for each in described.files if each.part != "labels"]
    return NewDataset(
        replace(graph, labels=merged.labels),
        name,
        still_true + merged.warnings,
        stored_report(graph_files + merged.report, described.tables, described.links),
    )


def _created(record: DatasetRecord, response: Response) -> Dataset:
    response.headers["Location"] = f"{router.prefix}/{record.id}"
    return Dataset.stored(record)
