"""A project's present answers, at addresses that stay the same from round to round."""

from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.label_queries import CurrentLabelQuery
from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.predictions import (
    WithProbabilities,
    answer_prediction,
    read_prediction_request,
)
from graphlabel.api.routes.projects.common import (
    AwaitedProject,
    CurrentProject,
    added_answers,
    await_round,
    project_router,
)
from graphlabel.api.schemas.projects import ProjectLabelRow, ProjectPredictions
from graphlabel.api.service import CurrentService
from graphlabel.ingest import NewNodesBody

router = project_router()


@router.get("/labels", responses=documented_rows(ProjectLabelRow))
async def get_project_labels(
    project: AwaitedProject,
    service: CurrentService,
    query: CurrentLabelQuery,
    page_or_file: PageOrFileQuery,
    changed_since: Annotated[
        str | None, Query(description="A job's id. Keep the rows whose label differs from its.")
    ] = None,
) -> Response:
    """A row for every node. A reviewer's label wins at once, and other nodes have the model's."""
    added, select = await added_answers(service, project), service.store.projects.rows.select
    rows = await run_in_threadpool(select, project, query, changed_since=changed_since, added=added)
    return await run_in_threadpool(page_or_file.answer, rows, f"labels-{project.name}")


@router.post(
    "/predict",
    response_model=ProjectPredictions,
    openapi_extra=request_body(NewNodesBody, examples.NEW_NODES),
)
async def predict_with_project(
    project: CurrentProject,
    request: Request,
    service: CurrentService,
    wait: Wait,
    probabilities: WithProbabilities = False,
) -> Response:
    """Label new nodes with the current model. Nothing is stored, so a `read` key will do."""
    document = await read_prediction_request(request, service)
    project = await await_round(project, service, wait)
    current = await run_in_threadpool(service.store.projects.rounds.current_job, project)
    return await answer_prediction(service, current.job, document, probabilities, current)
