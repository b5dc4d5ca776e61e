"""Puts the routes and the middleware together."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry, ProcessCollector
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from graphlabel.api.conventions.parameters import refuse_ignored_parameters
from graphlabel.api.middleware.access import AccessControl
from graphlabel.api.middleware.errors import ProblemAnswers, answer_with_problem
from graphlabel.api.middleware.limits import RequestLimits
from graphlabel.api.middleware.monitoring import Monitoring
from graphlabel.api.openapi.document import DESCRIPTION, PROBLEM_RESPONSES, TAGS, complete_document
from graphlabel.api.routes import (
    audits,
    datasets,
    explanations,
    jobs,
    key,
    label,
    metrics,
    operations,
    predictions,
    projects,
    results,
    review,
    webhooks,
)
from graphlabel.api.service import Probes, Service
from graphlabel.api.uploads.scratch import sweep_abandoned_uploads
from graphlabel.api.web import add_web_page
from graphlabel.settings import Settings
from graphlabel.store import Store


def create_app(
    settings: Settings,
    store: Store,
    *,
    wake: Callable[[], object],
    probes: Probes,
    host: str,
    is_stopping: Callable[[], bool] = lambda: False,
) -> FastAPI:
    """The ASGI application, to be served on the address `host`.

    `wake` tells the workers that there is work, and must neither block nor raise. Each of the
    `probes` raises while the dependency that it is named after is down. The store's own are added.
    Once `is_stopping`, requests that wait for a job are answered with the job as it stands.
    """
    registry = CollectorRegistry()
    registry.register(operations.JobCollector(store))
    ProcessCollector(registry=registry)
    app = FastAPIOffline(
        title="graphlabel",
        version=version("graphlabel"),
        description=DESCRIPTION,
        openapi_tags=TAGS,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"defaultModelsExpandDepth": -1, "validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        responses=PROBLEM_RESPONSES,
        dependencies=[Depends(refuse_ignored_parameters)],
        middleware=_middleware(settings, store, registry, host),
        # FastAPI would otherwise answer these two itself, in a form of its own.
        exception_handlers=dict.fromkeys(
            [HTTPException, RequestValidationError], answer_with_problem
        ),
        lifespan=_lifespan,
    )
    app.state.service = Service(settings, store, wake, probes)
    app.state.settings = settings
    app.state.registry = registry
    app.state.is_stopping = is_stopping
    # Routes are tried in order, and jobs are polled.
    for routes in (
        jobs,
        label,
        datasets,
        results,
        predictions,
        review,
        explanations,
        projects,
        audits,
        webhooks,
        metrics,
        key,
        operations,
    ):
        app.include_router(routes.router)
    add_web_page(app)
    complete_document(app)
    return app


def _middleware(
    settings: Settings, store: Store, registry: CollectorRegistry, host: str
) -> list[Middleware]:
    """The outermost first. Problems pass out through CORS, so that a page can read them."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
        allow_headers=["*"],
        expose_headers=["Content-Disposition", "Location", "Retry-After", "X-Request-ID"],
    )
    return [
        Middleware(Monitoring, registry),
        *([cors] if settings.cors_origins else []),
        Middleware(ProblemAnswers),
        Middleware(AccessControl, settings, store, host),
        Middleware(RequestLimits, settings.max_upload_bytes),
    ]


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Otherwise each full collection walks every imported module, and stalls all requests.
    gc.freeze()
    warming = asyncio.create_task(app.state.service.parsers.warm_up())
    sweeping = asyncio.create_task(sweep_abandoned_uploads())
    retraining = asyncio.create_task(app.state.service.rounds.keep_starting_due_rounds())
    yield
    retraining.cancel()
    warming.cancel()
    sweeping.cancel()
    app.state.service.models.close()
