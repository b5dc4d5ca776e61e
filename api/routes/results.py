"""What a job found. Each route answers 409 until the job has succeeded."""

from typing import Annotated

import anyio.to_thread
from fastapi import APIRouter, Depends, Query, Request, Response

from graphlabel.api.conventions.paging import PageOrFileQuery, documented_rows
from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import AwaitedJob, await_job
from graphlabel.api.schemas.rows import ExpandedRow, LabelRow, Predictions, SourceName
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import MIB, read_json
from graphlabel.core.results.metrics import Metrics
from graphlabel.ingest import LimitExceededError, NewNodesBody
from graphlabel.store import LabelFilter

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

MAX_PREDICT_BYTES = 32 * MIB
MAX_NEW_NODES = 100_000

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


@router.post("/predict", openapi_extra=request_body(NewNodesBody, examples.NEW_NODES))
async def predict(
    job_id: str,
    request: Request,
    service: CurrentService,
    wait: Wait,
    probabilities: WithProbabilities = False,
) -> Predictions:
    """Label new nodes with this job's model. Nothing is stored, so a `read` key will do."""
    # Waiting listens for the client to leave, which would swallow a body that is still unread.
    body = await read_json(request, NewNodesBody, MAX_PREDICT_BYTES)
    if len(body.nodes) > MAX_NEW_NODES:
        raise LimitExceededError("limit_exceeded", f"Send up to {MAX_NEW_NODES:,} nodes at a time.")
    job = await await_job(job_id, service, wait)
    return await anyio.to_thread.run_sync(
        lambda: service.cache.model(job.id).predict(body, service.limits, probabilities),
        limiter=service.prediction_slots,
    )
