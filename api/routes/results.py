"""What a job found. Each route answers 409 until the job has succeeded."""

from fastapi import APIRouter, Response

from graphlabel.api.conventions.label_queries import CurrentLabelQuery
from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.routes.jobs import AwaitedJob
from graphlabel.api.schemas.rows import ExpandedRow, LabelRow
from graphlabel.api.service import CurrentService
from graphlabel.core.results.metrics import Metrics

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])


@router.get("/labels", responses=documented_rows(LabelRow))
def get_labels(
    job: AwaitedJob,
    service: CurrentService,
    query: CurrentLabelQuery,
    page_or_file: PageOrFileQuery,
) -> Response:
    """A row for every node. To write labels back, ask for `keep_given=true`.

    Otherwise a node with a `val` or `test` label shows the model's own answer.
    """
    rows = service.store.results.node_rows(job).select(query)
    return page_or_file.answer(rows, f"labels-{job.id}")


@router.get("/expanded", responses=documented_rows(ExpandedRow))
def get_expanded_set(
    job: AwaitedJob,
    service: CurrentService,
    query: CurrentLabelQuery,
    page_or_file: PageOrFileQuery,
) -> Response:
    """The given labels, then the pseudo-labels by rank. A download can be uploaded as `labels`."""
    return page_or_file.answer(service.store.results.expanded(job, query), f"expanded-{job.id}")


@router.get("/metrics")
def get_job_metrics(job: AwaitedJob, service: CurrentService) -> Metrics:
    """Accuracy and F1 by stage, split and class or tag, confusion matrices and training curves."""
    return service.store.results.metrics(job)
