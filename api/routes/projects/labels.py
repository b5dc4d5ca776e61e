"""Reviewers' labels: sending them, and their history and conflicts."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel import ingest
from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.projects.common import CurrentProject, project_router
from graphlabel.api.schemas.projects import StoredLabels
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import ReceivedUpload, receive_upload
from graphlabel.core.errors import InvalidInputError
from graphlabel.store import ProjectRecord
from graphlabel.store.projects.log import Conflict, HistoryRow, ReviewerRow, SentLabel

router = project_router()

_PARTS = ("labels", "reviewer", "options")
# A few labels are read in this process, so that they never wait behind an upload.
_MOST_LIGHT_BYTES = 64 << 10
_ANY_OF = Query(max_length=1000, description="Repeat it to keep any of several.")


@router.post(
    "/labels",
    openapi_extra=request_body(ingest.ReviewerLabelsBody, examples.REVIEWER_LABELS, _PARTS),
)
async def add_labels(
    project: CurrentProject,
    request: Request,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
) -> StoredLabels:
    """Append a reviewer's labels: all of them, or none. A node's latest label stands."""
    async with receive_upload(request, _PARTS) as received:
        # The store finds a repeat itself, under the project's lock.
        await repeat_check.earlier_id(received.digest)
        sent, reviewer = await _read(service, project, received)
    reviewer = reviewer or key_name(request)

    def append() -> None:
        labels = [SentLabel(**row) for row in sent.rows.to_pylist()]
        service.store.projects.labels.append(project, labels, reviewer, repeat_check.idempotency)

    await run_in_threadpool(append)
    service.rounds.labels_came(project, len(sent.rows))
    return StoredLabels(stored=len(sent.rows), reviewer=reviewer, warnings=sent.warnings)


@router.get("/history", responses=documented_rows(HistoryRow))
def get_history(
    project: CurrentProject,
    service: CurrentService,
    page_or_file: PageOrFileQuery,
    node_id: Annotated[list[str] | None, _ANY_OF] = None,
    reviewer: Annotated[list[str] | None, _ANY_OF] = None,
    sort: Literal["created_at", "-created_at"] = "created_at",
) -> Response:
    """Every label that was ever sent, as it was sent, the oldest first."""
    history = partial(
        service.store.projects.labels.history,
        project,
        node_ids=node_id or (),
        reviewers=reviewer or (),
        newest_first=sort == "-created_at",
    )
    return page_or_file.answer_pages(history, HistoryRow, f"history-{project.name}")


@router.get("/conflicts", responses=documented_rows(Conflict))
def get_conflicts(
    project: CurrentProject, service: CurrentService, page_or_file: PageOrFileQuery
) -> Response:
    """The nodes whose reviewers' latest labels differ. A label that `resolves` settles one."""
    conflicts = partial(service.store.projects.labels.conflicts, project)
    return page_or_file.answer_pages(conflicts, Conflict, f"conflicts-{project.name}")


@router.get("/reviewers", responses=documented_rows(ReviewerRow))
def get_reviewers(
    project: CurrentProject, service: CurrentService, page_or_file: PageOrFileQuery
) -> Response:
    """Who has labelled how much, the busiest first."""
    reviewers = partial(service.store.projects.labels.reviewers, project)
    return page_or_file.answer_pages(reviewers, ReviewerRow, f"reviewers-{project.name}")


async def _read(
    service: Service, project: ProjectRecord, received: ReceivedUpload
) -> tuple[ingest.SentLabels, str | None]:
    """The labels, and their reviewer if one was named."""
    if received.document:
        is_light = received.document.stat().st_size <= _MOST_LIGHT_BYTES
        read = partial(parsing.read_sent_labels_json, received.document, service.limits)
        return await (run_in_threadpool(read) if is_light else service.parsers.run(read))
    if len(received.files) != 1:
        raise InvalidInputError("invalid_request", "Send one file, as the part `labels`.")
    reviewer, options = received.reviewer(), received.options()
    nodes = await run_in_threadpool(service.store.projects.nodes.of, project)
    sent = await service.parsers.run(
        parsing.read_sent_labels_file, received.files[0], nodes.all_ids, options, service.limits
    )
    return sent, reviewer
