"""Runs functions against jobs' models, in child processes that keep the models loaded.

In the API's own process they would hold the interpreter lock, and memory that is never given back.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

import anyio
import anyio.to_thread

from graphlabel.api.serving import prediction
from graphlabel.api.serving.loaded_model import LoadedModel, call_with_model
from graphlabel.core.errors import InvalidInputError
from graphlabel.processes import ChildDiedError, SharedChild
from graphlabel.settings import Settings
from graphlabel.store import JobRecord, UnavailableError

_LIGHT_CALLS_AT_ONCE = 16
_HEAVY_IDLE_SECONDS = 60
# That of training, so that neither starves the other.
_HEAVY_NICENESS = 5

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class ModelHosts:
    """One child stays for light calls. Heavy ones take turns in another, which ends when idle."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._light = SharedChild(prediction.__name__)
        self._light_slots = anyio.CapacityLimiter(_LIGHT_CALLS_AT_ONCE)
        self._heavy = SharedChild(prediction.__name__, _HEAVY_IDLE_SECONDS, _HEAVY_NICENESS)
        self._heavy_turn = anyio.Lock()

    async def run(
        self,
        job: JobRecord,
        function: Callable[[LoadedModel, *Arguments], T],
        *arguments: *Arguments,
        heavy: bool = False,
    ) -> T:
        """`function` must be importable by its name, and should return little."""
        job.published()
        call = partial(call_with_model, self._settings, job.id, function, *arguments)
        try:
            if heavy:
                return await self._run_heavy(call)
            return await anyio.to_thread.run_sync(
                self._light.call, call, abandon_on_cancel=True, limiter=self._light_slots
            )
        except ChildDiedError as error:
            cause = "ran out of memory" if error.out_of_memory else "ended"
            raise UnavailableError(
                "model_unavailable",
                f"The process that holds the model {cause}. Try again, with less if you can.",
            ) from error
        except (MemoryError, TimeoutError) as error:
            raise InvalidInputError(
                "limit_exceeded",
                "This takes more memory than the server has, or more time than "
                "GRAPHLABEL_REQUEST_TIMEOUT_SECONDS allows. Send less at a time.",
            ) from error

    def close(self) -> None:
        self._light.stop()
        self._heavy.stop()

    async def _run_heavy(self, call: Callable[[], T]) -> T:
        async with self._heavy_turn:
            with anyio.fail_after(self._settings.request_timeout_seconds):
                try:
                    return await anyio.to_thread.run_sync(
                        self._heavy.call, call, abandon_on_cancel=True
                    )
                except anyio.get_cancelled_exc_class():
                    self._heavy.stop()
                    raise
