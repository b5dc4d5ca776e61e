"""Labels for nodes that a job has not seen."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from graphlabel.api.conventions.waiting import Wait
from graphlabel.api.errors.validation import check_json
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.routes.jobs import await_job
from graphlabel.api.schemas.predictions import Predictions
from graphlabel.api.service import CurrentService, Service
from graphlabel.api.serving import prediction
from graphlabel.api.uploads.bodies import MIB, read_bytes
from graphlabel.api.uploads.scratch import scratch_file
from graphlabel.ingest import NewNodesBody
from graphlabel.store import JobRecord
from graphlabel.store.projects.answers import RoundJob

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

_MOST_LIGHT_BYTES = 256 << 10

WithProbabilities = Annotated[bool, Query(description="Add the probability of every class.")]


@router.post(
    "/predict",
    response_model=Predictions,
    openapi_extra=request_body(NewNodesBody, examples.NEW_NODES),
)
async def predict(
    job_id: str,
    request: Request,
    service: CurrentService,
    wait: Wait,
    probabilities: WithProbabilities = False,
) -> Response:
    """Label new nodes with this job's model. Nothing is stored, so a `read` key will do."""
    # Waiting listens for the client to leave, which would swallow a body that is still unread.
    document = await read_prediction_request(request, service)
    job = await await_job(job_id, service, wait)
    return await answer_prediction(service, job, document, probabilities)


async def read_prediction_request(request: Request, service: Service) -> bytes:
    """The body, checked so that a fault is refused before any model is waited for or loaded."""
    document = await read_bytes(request, "max_predict_bytes")
    check = partial(check_json, NewNodesBody, document, service.limits)
    if len(document) > _MOST_LIGHT_BYTES:
        await service.parsers.run(check, light=True)
    else:
        await run_in_threadpool(check)
    return document


async def answer_prediction(
    service: Service,
    job: JobRecord,
    document: bytes,
    probabilities: bool,
    as_round: RoundJob | None = None,
) -> Response:
    """The job's `Predictions`, or its project's if it answers as a round."""
    async with scratch_file() as overflow:

        async def attempt(heavy: bool) -> bytes | None:
            arguments = document, service.limits, probabilities, as_round, overflow, heavy
            return await service.models.run(job, prediction.predict, *arguments, heavy=heavy)

        try:
            answer = await attempt(heavy=len(document) > _MOST_LIGHT_BYTES)
        except prediction.TooHeavyError:
            answer = await attempt(heavy=True)
        if answer is not None:
            return Response(answer, media_type="application/json")
        # An open file can be read to its end after it has been deleted.
        length = {"Content-Length": str(overflow.stat().st_size)}
        return StreamingResponse(_blocks(overflow.open("rb")), 200, length, "application/json")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, MIB), b"")
