"""Reviewers' labels: sending them, and their history and conflicts."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel import ingest
from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.conventions.sent_labels import SENT_LABEL_PARTS, read_sent_labels
from graphlabel.api.middleware.access import key_name
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.projects.common import CurrentProject, project_router
from graphlabel.api.schemas.projects import StoredLabels
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import receive_upload
from graphlabel.store.projects.log import Conflict, HistoryRow, ReviewerRow, SentLabel

router = project_router()

_ANY_OF = Query(max_length=1000, description="Repeat it to keep any of several.")


@router.post(
    "/labels",
    openapi_extra=request_body(
        ingest.ReviewerLabelsBody, examples.REVIEWER_LABELS, SENT_LABEL_PARTS
    ),
)
async def add_labels(
    project: CurrentProject,
    request: Request,
    service: CurrentService,
    repeat_check: CurrentRepeatCheck,
) -> StoredLabels:
    """Append a reviewer's labels: all of them, or none. A node's latest label stands."""
    async with receive_upload(request, SENT_LABEL_PARTS) as received:
        # The store finds a repeat itself, under the project's lock.
        await repeat_check.earlier_id(received.digest)
        sent, reviewer = await read_sent_labels(
            service,
            received,
            lambda: service.store.projects.nodes.of(project).all_ids,
            project.label_separator,
        )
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
    hidden = () if project.label_separator else ("labels",)
    return page_or_file.answer_pages(history, HistoryRow, f"history-{project.name}", hidden)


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
