"""`Idempotency-Key`: a repeated POST finds what the first one created."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.service import CurrentService
from graphlabel.core.specs.methods import Spec
from graphlabel.store import Idempotency, Store
from graphlabel.store.idempotency import digest

_FIRST_SPEC_FIELDS = {
    *("method", "seed", "alpha", "normalize", "neighbors", "metric", "sigma"),
    *("effort", "target_precision", "model", "models", "final_model", "runs"),
}


def spec_fingerprint(spec: Spec) -> str:
    """A newer field counts only off its default, so that stored keys outlive an upgrade."""
    chosen = spec.model_dump(exclude_defaults=True)
    return spec.model_dump_json(include=_FIRST_SPEC_FIELDS | set(chosen))


@dataclass
class RepeatCheck:
    store: Store
    path: str
    key: str | None
    caller: str
    idempotency: Idempotency | None = None
    """For the creating call, which settles a race between repeats. `earlier_id` sets it."""

    async def earlier_id(self, content: Callable[[], str]) -> str | None:
        """The id of what this key has already created. Without a key, `content` is not read."""
        if self.key is None:
            return None
        request = f"{self.path} {await run_in_threadpool(content)}"
        self.idempotency = Idempotency(self.key, digest(request), self.caller)
        return await run_in_threadpool(self.store.recall, self.idempotency)


async def _repeat_check(
    request: Request,
    service: CurrentService,
    idempotency_key: Annotated[
        str | None,
        Header(
            max_length=255,
            description="Any text that is unique to this request. Sending it again with the "
            "same API key gives the same resource, in its current state, and creates nothing.",
        ),
    ] = None,
) -> RepeatCheck:
    caller = request.state.api_key.id if request.state.api_key else ""
    return RepeatCheck(service.store, request.scope["path"], idempotency_key or None, caller)


CurrentRepeatCheck = Annotated[RepeatCheck, Depends(_repeat_check)]
