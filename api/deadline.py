"""A time limit on calls that are quick whenever all is well."""

from collections.abc import Callable

import anyio
import anyio.to_thread

from graphlabel.store import UnavailableError

PATIENCE_SECONDS = 4


async def run_promptly(dependency: str, call: Callable[[], object]) -> None:
    """A frozen server keeps its connections open, so no driver's time-out would end the call."""
    # A limiter of its own, so that waiting for a busy thread pool is not taken for an outage.
    unshared = anyio.CapacityLimiter(1)
    with anyio.move_on_after(PATIENCE_SECONDS):
        await anyio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=unshared)
        return
    raise UnavailableError(
        f"{dependency}_unavailable", f"The {dependency} does not answer. Try again shortly."
    )
