"""What the routes of a project share."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.service import CurrentService, Service
from graphlabel.store import ProjectRecord
from graphlabel.store.projects.answers import AddedAnswers

PREFIX = "/v1/projects"


def project_router() -> APIRouter:
    return APIRouter(prefix=f"{PREFIX}/{{name}}", tags=["Projects"])


def _named_project(name: str, service: CurrentService) -> ProjectRecord:
    return service.store.projects.get(name)


CurrentProject = Annotated[ProjectRecord, Depends(_named_project)]


async def await_round(
    project: CurrentProject, service: CurrentService, wait: Wait
) -> ProjectRecord:
    """The project once its rounds so far have ended, or when the request will wait no longer."""
    if not wait.seconds:
        return project
    projects = service.store.projects
    await wait.until(lambda: projects.rounds.are_under_way(project), lambda busy: not busy)
    return await run_in_threadpool(projects.reread, project)


AwaitedProject = Annotated[ProjectRecord, Depends(await_round)]


async def added_answers(
    service: Service, project: ProjectRecord, patience: float | None = None
) -> AddedAnswers | None:
    """The current model's answers for nodes that its job did not have, if there are any."""
    return await service.new_node_answers.of(project, project.current_job_id, patience)
