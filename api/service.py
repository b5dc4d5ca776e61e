"""What the routes share: the store, the settings, and this process's parsers and caches."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated

from fastapi import Depends, Request

from graphlabel.api.growth.answers import NewNodeAnswers
from graphlabel.api.growth.intake import Intake
from graphlabel.api.growth.rounds import RoundGraphs
from graphlabel.api.serving.cache import MemoryCache
from graphlabel.api.serving.model_hosts import ModelHosts
from graphlabel.api.serving.rounds import RoundStarter
from graphlabel.api.uploads.parser_pool import ParserPool
from graphlabel.core.admission.checks import check_job, check_memory
from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.resources import usable_memory
from graphlabel.core.specs.methods import Spec
from graphlabel.core.text.choice import check_offered, with_default_encoder
from graphlabel.ingest import Limits
from graphlabel.settings import Settings
from graphlabel.store import Store

Probes = Mapping[str, Callable[[], object]]


class Service:
    def __init__(
        self, settings: Settings, store: Store, wake: Callable[[], object], probes: Probes
    ) -> None:
        self._settings = settings
        self.store = store
        self.wake = wake
        self.probes = {"database": store.database.check, "storage": store.files.check, **probes}
        self.limits = Limits(**settings.upload_limits)
        self.parsers = ParserPool(settings.upload_concurrency, settings.request_timeout_seconds)
        self.models = ModelHosts(settings)
        self._memory_per_job = settings.memory_per_job(usable_memory())
        self.cache = MemoryCache(store, settings.model_cache_bytes)
        self.intake = Intake(store, self.parsers)
        self.new_node_answers = NewNodeAnswers(store, self.models)
        graph = RoundGraphs(settings, store, self.limits).with_all_rows
        self.rounds = RoundStarter(store, graph, self.admit, wake, settings.sweep_seconds)

    @property
    def text_encoders(self) -> list[str]:
        """The default first, which may be `none`."""
        return list(dict.fromkeys((*self._settings.offered_text_encoders, "none")))

    def offered(self, spec: Spec) -> Spec:
        """The spec, unless it names a text encoder that this service does not offer."""
        check_offered(spec, self._settings.offered_text_encoders)
        return spec

    def admit(self, shape: DatasetShape, spec: Spec, classes: Collection[str]) -> None:
        spec = with_default_encoder(self.offered(spec), self._settings.text_encoder)
        check_job(shape, spec, classes)
        # This machine's memory says nothing of a worker elsewhere, for which the job can wait.
        if self._settings.embedded or self._settings.memory_limit_bytes:
            check_memory(shape, spec, self._memory_per_job, on_gpu=self._settings.names_a_gpu)


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(service_of)]
