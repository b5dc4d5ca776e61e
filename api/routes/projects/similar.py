"""Nodes that are like a given one, so that a reviewer can label them together."""

from typing import Annotated

from fastapi import Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from graphlabel.api.routes.projects.common import CurrentProject, added_answers, project_router
from graphlabel.api.schemas.projects import ProjectLabelRow
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.serving.neighborhood import unlabeled_like
from graphlabel.store import LabelFilter, LabelQuery, NotFoundError, ProjectRecord

router = project_router()

# For those that reviewers have labelled since the last round.
_SPARE = 500


class SimilarNodes(BaseModel):
    items: list[ProjectLabelRow] = Field(description="The most similar first.")


@router.get("/similar")
async def get_similar_nodes(
    project: CurrentProject,
    service: CurrentService,
    node_id: str,
    limit: Annotated[int, Query(ge=1, le=100, description="The most nodes to list.")] = 10,
) -> SimilarNodes:
    """The nodes without a real label that are most like this one, with their attributes."""
    added = await added_answers(service, project)

    def find() -> SimilarNodes:
        if not (ids := _ids_like(service, project, node_id, limit + _SPARE)):
            return SimilarNodes(items=[])
        query = LabelQuery(LabelFilter(ids, unlabeled=True))
        select = service.store.projects.rows.select
        still_open = select(project, query, added=added).page(len(ids)).items
        best = sorted((row["node_id"] for row in still_open), key=ids.index)[:limit]
        query = LabelQuery(LabelFilter(best), attributes=True)
        rows = select(project, query, added=added).page(limit).items if best else []
        items = map(ProjectLabelRow.model_validate, rows)
        return SimilarNodes(items=sorted(items, key=lambda row: best.index(row.node_id)))

    return await run_in_threadpool(find)


def _ids_like(service: Service, project: ProjectRecord, node_id: str, count: int) -> list[str]:
    """Among the nodes of the current round, or before the first round of the starting dataset."""
    store, job_id = service.store, project.current_job_id
    nodes = store.projects.nodes.of(project)
    (node,) = nodes.find([node_id])
    if node < 0:
        raise NotFoundError("node_not_found", f"The project has no node {node_id!r}.")
    dataset = store.datasets.get(
        store.jobs.get(job_id).dataset_id if job_id else project.dataset_id
    )
    if node >= dataset.shape.nodes:
        return []
    return nodes.ids(unlabeled_like(store, service.cache, dataset, int(node), count))
