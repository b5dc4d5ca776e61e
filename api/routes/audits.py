"""Audits: people check a random sample, which proves a precision for many more labels."""

from typing import Annotated

import pyarrow as pa
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel import ingest
from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.label_queries import CurrentLabelQuery
from graphlabel.api.conventions.paging import Cursor, Limit, PageOrFileQuery, documented_rows
from graphlabel.api.conventions.sent_labels import SENT_LABEL_PARTS, read_sent_labels
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import await_job
from graphlabel.api.routes.projects.common import CurrentProject
from graphlabel.api.schemas.audits import AuditRequest, SampleRow
from graphlabel.api.schemas.rows import LabelRow, Page
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import read_json, receive_upload
from graphlabel.store.audits.drawing import AuditTerms
from graphlabel.store.audits.records import Audit
from graphlabel.store.projects.log import SentLabel
from graphlabel.store.sql.paging import DEFAULT_LIMIT

router = APIRouter(prefix="/v1", tags=["Audits"])


@router.post(
    "/jobs/{job_id}/audits",
    status_code=201,
    openapi_extra=request_body(AuditRequest, examples.AUDIT),
)
async def create_audit(
    job_id: str,
    request: Request,
    response: Response,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
    wait: Wait,
) -> Audit:
    """Draw a uniform sample of the job's surest nodes that have no real label."""
    body, audits = await read_json(request, AuditRequest), service.store.audits
    if earlier := await repeat_check.earlier_id(body.model_dump_json):
        audit = await run_in_threadpool(audits.get, earlier)
    else:
        job = await await_job(job_id, service, wait)
        terms = AuditTerms(body.min_confidence, body.size, body.target_precision)
        audit = await run_in_threadpool(
            audits.create, job, terms, body.project, repeat_check.idempotency
        )
    response.headers["Location"] = f"/v1/audits/{audit.id}"
    return audit


@router.get("/jobs/{job_id}/audits")
def list_job_audits(
    job_id: str, service: CurrentService, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[Audit]:
    """The newest first."""
    job = service.store.jobs.get(job_id)
    page = service.store.audits.list(job_id=job.id, limit=limit, cursor=cursor or None)
    return Page(items=page.items, next_cursor=page.next_cursor)


@router.get("/projects/{name}/audits")
def list_project_audits(
    project: CurrentProject,
    service: CurrentService,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[Audit]:
    """Those of all its rounds, the newest first. They outlive their jobs."""
    page = service.store.audits.list(project_id=project.id, limit=limit, cursor=cursor or None)
    return Page(items=page.items, next_cursor=page.next_cursor)


@router.get("/audits/{audit_id}")
def get_audit(audit_id: str, service: CurrentService) -> Audit:
    """Its sample, and what the answers prove."""
    return service.store.audits.get(audit_id)


@router.get("/audits/{audit_id}/sample", responses=documented_rows(SampleRow))
def get_sample(audit_id: str, service: CurrentService, page_or_file: PageOrFileQuery) -> Response:
    """The nodes to check, without the model's labels. Fill in a download, and send it back."""
    return page_or_file.answer(service.store.audits.rows.sample(audit_id), f"sample-{audit_id}")


@router.post(
    "/audits/{audit_id}/answers",
    openapi_extra=request_body(
        ingest.ReviewerLabelsBody, examples.REVIEWER_LABELS, SENT_LABEL_PARTS
    ),
)
async def answer_audit(
    audit: Annotated[Audit, Depends(get_audit)],
    request: Request,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
) -> Audit:
    """Store the true labels of sampled nodes. A row with an empty label is left out.

    With tags, an answer is the node's whole list, and `[]` says that it has none.
    """
    async with receive_upload(request, SENT_LABEL_PARTS) as received:
        # The store finds a repeat itself, under the audit's lock.
        await repeat_check.earlier_id(received.digest)
        sent, reviewer = await read_sent_labels(
            service, received, lambda: pa.chunked_array([audit.node_ids]), audit.label_separator
        )
    reviewer = reviewer or key_name(request)

    def store_answers() -> Audit:
        answers = [SentLabel(**row) for row in sent.rows.to_pylist() if row["label"] is not None]
        return service.store.audits.answer(audit, answers, reviewer, repeat_check.idempotency)

    name = audit.project
    project = await run_in_threadpool(service.store.projects.get, name) if name else None
    answered = await run_in_threadpool(store_answers)
    if project:
        service.rounds.labels_came(project, len(sent.rows))
    return answered.model_copy(update={"warnings": answered.warnings + sent.warnings})


@router.get("/audits/{audit_id}/labels", responses=documented_rows(LabelRow))
def get_proven_labels(
    audit_id: str, service: CurrentService, query: CurrentLabelQuery, page_or_file: PageOrFileQuery
) -> Response:
    """Exactly the rows that `low` holds for, with people's answers in the sampled ones."""
    rows = service.store.audits.rows.proven(audit_id, query)
    return page_or_file.answer(rows, f"proven-{audit_id}")
