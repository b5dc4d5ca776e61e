"""Labels for nodes that a job has not seen."""

from typing import Annotated

import anyio.to_thread
from fastapi import APIRouter, Query, Request

from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import await_job
from graphlabel.api.schemas.predictions import Predictions
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import MIB, read_json
from graphlabel.ingest import LimitExceededError, NewNodesBody

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

MAX_PREDICT_BYTES = 32 * MIB
MAX_NEW_NODES = 100_000

WithProbabilities = Annotated[bool, Query(description="Add the probability of every class.")]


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
