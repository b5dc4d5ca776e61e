"""What a job found. Each route answers 409 until the job has succeeded."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.routes.jobs import AwaitedJob
from graphlabel.api.schemas.rows import ExpandedRow, LabelRow, SourceName
from graphlabel.api.service import CurrentService
from graphlabel.core.results.metrics import Metrics
from graphlabel.store import LabelFilter

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

WithProbabilities = Annotated[bool, Query(description="Add the probability of every class.")]
_ANY_OF = Query(description="Repeat it to keep the rows that have any of several values.")


async def _label_filter(
    node_id: Annotated[list[str] | None, _ANY_OF] = None,
    label: Annotated[list[str] | None, _ANY_OF] = None,
    source: Annotated[list[SourceName] | None, _ANY_OF] = None,
    min_confidence: Annotated[
        float | None, Query(ge=0, le=1, description="Keep labels at least this probable.")
    ] = None,
    q: Annotated[
        str | None,
        Query(max_length=1000, description="Text to find in the id or the label, in any case."),
    ] = None,
) -> LabelFilter:
    return LabelFilter(
        node_id or (), label or (), source or (), min_confidence=min_confidence, search=q
    )


Filter = Annotated[LabelFilter, Depends(_label_filter)]


@router.get("/labels", responses=documented_rows(LabelRow))
def get_labels(
    job: AwaitedJob,
    service: CurrentService,
    only: Filter,
    page_or_file: PageOrFileQuery,
    probabilities: WithProbabilities = False,
) -> Response:
    """A row for every node. Nodes with a `val` or `test` label show the model's own answer."""
    rows = service.store.results.labels(job, only, probabilities)
    return page_or_file.answer(rows, f"labels-{job.id}")


@router.get("/expanded", responses=documented_rows(ExpandedRow))
def get_expanded_set(
    job: AwaitedJob, service: CurrentService, only: Filter, page_or_file: PageOrFileQuery
) -> Response:
    """The given labels, then the pseudo-labels by rank. A download can be uploaded as `labels`."""
    return page_or_file.answer(service.store.results.expanded(job, only), f"expanded-{job.id}")


@router.get("/metrics")
def get_job_metrics(job: AwaitedJob, service: CurrentService) -> Metrics:
    """Accuracy and F1 by stage, split and class, confusion matrices and training curves."""
    return service.store.results.metrics(job)
